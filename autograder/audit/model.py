"""Whether the model answer earns full marks however chance falls."""

import re
from collections.abc import Iterable, Mapping

from autograder.audit.bench import IDS, Bench, Trial
from autograder.audit.findings import Findings
from autograder.grading.judge import ID_NAME
from autograder.grading.rubrics import SCORING_SEED, Rubric, describe_fault
from autograder.rubric.check import Check
from autograder.rubric.questions import RubricError

SEEDS = range(SCORING_SEED, SCORING_SEED + 20)
RESEED = "for _ in 'random', 'numpy.random': __import__('importlib').import_module(_).seed({})"


def named_seeds(seeds: Iterable[int]) -> str:
    if (listed := list(seeds)) == list(SEEDS):
        return "every seed"
    return f"seed{'s' * (len(listed) > 1)} {', '.join(map(str, listed))}"


def draw_checks(rubric: Rubric, findings: Findings) -> dict[int, Check]:
    checks, faults = {SCORING_SEED: rubric.scoring}, {}
    for seed in SEEDS[1:]:
        try:
            checks[seed] = rubric.question.check(seed)
        except RubricError as error:
            faults[seed] = describe_fault(error.__cause__ or error)
    if faults:
        fault = faults[min(faults)]
        findings.problems.append(f"Under {named_seeds(faults)}, the rubric fails with {fault}.")
    if rubric.scoring.is_function and not rubric.practice.groups:
        findings.notes.append("No input comes from `rng`, so feedback can show no failing example.")
    return checks


def under_seeds(bench: Bench, checks: Mapping[int, Check], findings: Findings) -> None:
    if missed := bench.model_misses(checks):
        findings.problems.append(
            f"The model answer loses points under {named_seeds(missed)}. "
            f"{missed[min(missed)].shortfall} Mend the model, the solver or the inputs."
        )
    else:
        findings.shown.append(f"model under {len(checks)} seeds")


def under_ids(bench: Bench, findings: Findings) -> bool:
    """Whether the notebook and the rubric agree on each student's own numbers."""
    if bench.id_cell is None:
        findings.problems.append(f'Add a cell above it that says {ID_NAME} = "".')
        return False
    for student in IDS:
        with bench.branch(student) as run:
            trial = bench.mark_in(run, {}, student=student)
        if not trial.is_full:
            findings.problems.append(
                f"The model answer {trial.earns} for the id {student!r}. {trial.why} The notebook "
                "and the rubric must pick by the same names, from the same options."
            )
            return False
    findings.shown.append(f"model under {len(IDS)} ids")
    return True


def under_chance(bench: Bench, findings: Findings) -> None:
    """A value or an ordinary test may draw random numbers of its own, which no rubric seeds."""
    exercise = bench.exercise
    if bench.trunk.kernel or (exercise.rubric and exercise.rubric.scoring.is_function):
        return
    code = [(cell.kind == "code") * (cell.model + cell.graded) for cell in exercise.master.cells]
    if not re.search(r"\brandom\b", "\n".join(code[exercise.start : exercise.tests[-1] + 1])):
        return
    is_fixed_above = ".seed(" in "\n".join(code[: exercise.start])

    def attempt(seed: int) -> Trial:
        with bench.branch() as run:
            run.execute("" if is_fixed_above else RESEED.format(seed))
            return bench.mark_in(run, {})

    missed = [trial for trial in map(attempt, SEEDS) if not trial.is_full]
    problems = [
        f"By chance, the model answer loses points in {len(missed)} of {len(SEEDS)} runs. "
        f"{trial.why} Fix the seed, or widen the tolerance."
        for trial in missed[:1]
    ]
    findings.record(f"{len(SEEDS)} random runs", problems)
