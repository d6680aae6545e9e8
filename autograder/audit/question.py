"""The audit of one question."""

import random

from autograder.audit.bench import Bench
from autograder.audit.changes import changes_to
from autograder.audit.findings import Findings
from autograder.audit.guesses import audit_guesses
from autograder.audit.mistakes import audit_mistakes
from autograder.audit.model import draw_checks, under_chance, under_ids, under_seeds
from autograder.audit.samples import sample_problems
from autograder.audit.variants import audit_variants
from autograder.course.samples import Samples
from autograder.grading.rubrics import describe_fault
from autograder.sandbox.client import SandboxError

MAX_CHANGES, MAX_CHANGES_IN_A_KERNEL = 200, 5  # a real kernel cannot fork, and starts afresh
LEAST_SECONDS, PATIENCE = 0.5, 5  # a change gets this many times as long as the model took


def audit_question(bench: Bench, samples: Samples) -> Findings:
    findings = Findings(bench.exercise.name, is_ordinary=not bench.exercise.rubric)
    try:
        _audit(bench, samples, findings)
    except SandboxError, OSError:
        raise
    except Exception as error:
        findings.problems.append(f"The rubric fails with {describe_fault(error)}.")
    return findings


def _audit(bench: Bench, samples: Samples, findings: Findings) -> None:
    exercise, rubric = bench.exercise, bench.exercise.rubric
    if not exercise.points:
        findings.notes.append("It carries no points, so nothing was tried.")
        return
    if exercise.has_own_numbers and not under_ids(bench, findings):
        return
    model = bench.mark({}, self_check=True)
    if not model.is_full:
        findings.problems.append(f"The model answer {model.earns}. {model.why}")
        return
    if rubric and model.self_check:
        findings.problems.append(f"The model answer fails its self-check with {model.self_check}.")
    if not rubric:
        findings.shown.append("model")
    elif exercise.has_own_numbers:
        audit_variants(rubric.scoring, findings)
    else:
        checks = draw_checks(rubric, findings)
        under_seeds(bench, checks, findings)
        audit_mistakes(checks, findings)
    under_chance(bench, findings)
    seconds = LEAST_SECONDS + PATIENCE * model.seconds
    audit_guesses(bench, seconds, findings)
    if count := len(samples.right + samples.wrong):
        problems = list(sample_problems(exercise, samples, bench.mark))
        findings.record(f"{count} sample{'s' * (count > 1)}", problems)
    if exercise.master.is_python:
        _try_changes(bench, seconds, findings)


def _try_changes(bench: Bench, seconds: float, findings: Findings) -> None:
    cells, places = bench.exercise.master.cells, bench.exercise.answers
    changes = [
        (place, change)
        for place in places
        for change in changes_to(cells[place].model, cells[place].released)
    ]
    most = MAX_CHANGES_IN_A_KERNEL if bench.trunk.kernel else MAX_CHANGES
    if len(changes) > most:
        findings.notes.append(f"Only {most} of {len(changes)} changes were tried.")
        changes = [changes[at] for at in sorted(random.Random(0).sample(range(len(changes)), most))]
    findings.changes = len(changes)
    for place, change in changes:
        if bench.passes({place: change.source}, seconds):
            findings.survivors.append(f"{cells[place].name} " * (len(places) > 1) + str(change))
