"""Every sample answer of an assignment, put before the real judge in the real sandbox.

The tests that call this lie in several files, so that they spread over the cores.
"""

import ast
from functools import partial

from autograder.audit.assignment import benches
from autograder.audit.samples import sample_problems
from autograder.grading.pool import open_sandboxes
from tests.assignments.bundled import plan_of, samples_of

SAVE = "_before = dict(globals())"
RESTORE = "(lambda now, then: (now.clear(), now.update(then, _before=then)))(globals(), _before);"


def faults_in(assignment, parent):
    plan, samples = plan_of(assignment), samples_of(assignment)
    with open_sandboxes(parent, plan) as sandboxes:
        for bench in benches(plan, {}, sandboxes):
            yield from _faults(bench, samples.pop(bench.exercise.name))
    yield from (f"{name} has samples, but is no question." for name in samples)


def _faults(bench, samples):
    name, trials = bench.exercise.name, []
    with bench.branch() as run:
        run.execute(SAVE)
        yield from sample_problems(bench.exercise, samples, partial(_mark, bench, run, trials))
    if len({ast.dump(ast.parse(sample.code)) for sample in samples.right}) < 3:
        yield f"{name} needs three differently written right samples."
    for hint in bench.exercise.rubric.scoring.mistakes:
        if not any(trial.mistakes == [hint] and not trial.is_full for trial in trials):
            yield f"{name} needs a wrong sample that gets this hint alone: {hint}"


def _mark(bench, run, trials, answers, self_check):
    """Putting the names back costs far less than the audit's fork for each answer."""
    run.execute(RESTORE)
    trials.append(bench.mark_in(run, answers, self_check))
    return trials[-1]
