"""The audit of one question."""

import random

import numpy as np

from autograder.audit.bench import Bench, Trial, why
from autograder.audit.changes import changes_to
from autograder.audit.exercises import Answers
from autograder.audit.findings import Findings
from autograder.audit.guesses import CONSTANTS, guesses_at, shaped_constants
from autograder.audit.mistakes import confusions, quoted
from autograder.audit.samples import sample_problems
from autograder.audit.variants import audit_variants
from autograder.grading.judge import ID_NAME
from autograder.grading.rubrics import SCORING_SEED, Rubric, describe_fault
from autograder.rubric.check import Check
from autograder.rubric.expressions import Equivalent
from autograder.rubric.questions import RubricError
from autograder.sandbox.client import SandboxError
from autograder.simulation.samples import Samples

SEEDS = range(SCORING_SEED, SCORING_SEED + 20)
IDS = [f"Student {number}" for number in range(1, 21)]
MAX_CHANGES, MAX_CHANGES_IN_A_KERNEL = 200, 5  # a real kernel cannot fork, and starts afresh
LEAST_SECONDS, PATIENCE = 0.3, 5  # a change gets this many times as long as the model took


class QuestionAudit:
    def __init__(self, bench: Bench, samples: Samples) -> None:
        self.bench, self.samples = bench, samples
        self.exercise, self.rubric = bench.exercise, bench.exercise.rubric
        self.findings = Findings(self.exercise.name)

    def run(self) -> Findings:
        try:
            self._audit()
        except (SandboxError, OSError):
            raise
        except Exception as error:
            cause = error.__cause__ if isinstance(error, RubricError) else None
            self.findings.problems.append(
                f"The rubric fails with {describe_fault(cause or error)}."
            )
        return self.findings

    def _audit(self) -> None:
        model = self.bench.mark({})
        if not model.is_full:
            self.findings.problems.append(f"The model answer {model.earns}. {model.why}")
            return
        if not self.rubric:
            self.findings.shown.append("model")
        elif self.rubric.scoring.numbers:
            self._under_ids()
            audit_variants(self.rubric.scoring, self.findings)
        else:
            self._under_seeds(self.rubric)
        if self.rubric and model.self_check:
            self.findings.problems.append(
                f"The model answer fails its own self-check with {model.self_check}."
            )
        if not self.exercise.answers:
            self.findings.problems += ["No answer cell comes before this test."] * bool(model.score)
            return
        seconds = LEAST_SECONDS + PATIENCE * model.seconds
        self._guesses(seconds)
        self._samples()
        self._changes(seconds)

    def _under_seeds(self, rubric: Rubric) -> None:
        checks = {seed: self._check(rubric, seed) for seed in SEEDS}
        drawn = {seed: check for seed, check in checks.items() if check}
        missed = self.bench.model_misses(drawn)
        problems = [
            f"The model answer loses points under {_seeds(list(missed))}. {why(mark)} "
            "Mend the model or the solver, or keep such inputs out."
            for mark in list(missed.values())[:1]
        ]
        self.findings.record(f"model under {len(drawn)} seeds", problems)
        self._mistakes(drawn)
        if rubric.scoring.is_function and not rubric.practice.groups:
            self.findings.notes.append(
                "No input comes from `rng`, so feedback can show no failing example."
            )

    def _check(self, rubric: Rubric, seed: int) -> Check | None:
        try:
            return rubric.scoring if seed == SCORING_SEED else rubric.question.check(seed)
        except RubricError as error:
            fault = describe_fault(error.__cause__ or error)
            if not self.findings.problems:
                self.findings.problems.append(f"Under seed {seed}, the rubric fails with {fault}.")
            return None

    def _mistakes(self, checks: dict[int, Check]) -> None:
        seeds: dict[tuple[str, str], list[int]] = {}
        for seed, check in checks.items():
            for confusion in confusions(check):
                seeds.setdefault(confusion, []).append(seed)
        problems = [
            f"The mistake {quoted(hint)} {outcome} under {_seeds(where)}. "
            "Add an input that tells them apart."
            for (hint, outcome), where in seeds.items()
        ]
        count = len(checks[SCORING_SEED].mistakes)
        self.findings.record(f"{count} mistake{'s' * (count > 1)}" if count else "", problems)

    def _under_ids(self) -> None:
        if self.bench.id_cell is None:
            self.findings.problems.append(f'Add a cell above it that says {ID_NAME} = "".')
            return
        trials = ((student, self.bench.mark({}, student)) for student in IDS)
        problems = [
            f"The model answer {trial.earns} for the id {student!r}. {trial.why} The notebook and "
            "the rubric must pick by the same names, from the same options."
            for student, trial in trials
            if not trial.is_full
        ]
        self.findings.record(f"model under {len(IDS)} ids", problems[:1])

    def _guesses(self, seconds: float) -> None:
        blank = self.bench.mark(self.exercise.blank)
        problems = [f"A blank {blank.earns}. Each test must fail on the stub."] * (blank.score > 0)
        guesses = [] if self.rubric and self.rubric.scoring.numbers else guesses_at(self.exercise)
        for guess in guesses:
            trial = self.bench.mark(guess.answers, seconds=seconds)
            if trial.score and self._is_forgivable(trial):
                self.findings.notes.append(f"{guess.name} {trial.earns}.")
            elif trial.score:
                problems.append(f"{guess.name} {trial.earns}. {self._remedy}")
        if self.rubric and (check := self.rubric.scoring).is_function and not problems:
            for name, results in shaped_constants(check):
                if score := check.mark(results).credit * self.exercise.points:
                    problems = [
                        f"{name} earns {score:g} of {self.exercise.points:g}. {self._remedy}"
                    ]
        self.findings.record("guesses" if guesses else "blank", problems)

    def _is_forgivable(self, trial: Trial) -> bool:
        """A plain test of one edge case may pass a guess, and a value may truly be 0 or 1."""
        if not self.rubric:
            return not trial.is_full
        if (check := self.rubric.scoring).is_function or not trial.is_full:
            return False
        right = check.groups[0].cases[0].expected
        return isinstance(check.standard, Equivalent) or (np.isscalar(right) and right in CONSTANTS)

    @property
    def _remedy(self) -> str:
        if not self.rubric:
            return "Add an assert that it fails."
        if self.rubric.scoring.is_function:
            return "Give each group in `on` an input on which it is wrong."
        return "Tighten the tolerance or the requirement, or choose other numbers."

    def _samples(self) -> None:
        count = len(self.samples.right + self.samples.wrong)
        problems = list(sample_problems(self.bench, self.samples, IDS[0] * self._has_own_numbers))
        self.findings.record(f"{count} sample{'s' * (count > 1)}" if count else "", problems)

    @property
    def _has_own_numbers(self) -> bool:
        return bool(self.rubric and self.rubric.scoring.numbers)

    def _changes(self, seconds: float) -> None:
        cells = self.exercise.master.cells
        changes = [
            (place, change)
            for place in self.exercise.answers * self.exercise.master.is_python
            for change in changes_to(cells[place].model, cells[place].released)
        ]
        most = MAX_CHANGES_IN_A_KERNEL if self.bench.trunk.kernel else MAX_CHANGES
        if len(changes) > most:
            self.findings.notes.append(f"Only {most} of {len(changes)} changes were tried.")
            changes = [
                changes[at] for at in sorted(random.Random(0).sample(range(len(changes)), most))
            ]
        self.findings.changes = len(changes)
        for place, change in changes:
            if self._survives({place: change.source}, seconds):
                where = f"{cells[place].name} " * (len(self.exercise.answers) > 1)
                self.findings.survivors.append(f"{where}{change}")

    def _survives(self, answers: Answers, seconds: float) -> bool:
        if not self.rubric or self._has_own_numbers:
            return self.bench.mark(answers, seconds=seconds).is_full
        return self.bench.passes(answers, self.rubric.scoring, seconds)


def _seeds(seeds: list[int]) -> str:
    if len(seeds) == len(SEEDS):
        return "every seed"
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
