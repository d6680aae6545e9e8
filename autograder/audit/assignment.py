"""The audit of an assignment."""

from collections.abc import Iterator, Mapping

from autograder.audit.bench import Bench
from autograder.audit.exercises import exercises_of
from autograder.audit.findings import Findings
from autograder.audit.question import QuestionAudit
from autograder.audit.trunk import Trunk
from autograder.grading.rubrics import load_rubrics
from autograder.grading.submission import Plan
from autograder.sandbox.client import Sandboxes
from autograder.sandbox.files import overlay
from autograder.simulation.samples import Samples


def benches(plan: Plan, sandboxes: Sandboxes) -> Iterator[Bench]:
    """One for each question, in order. Each serves until the next is asked for."""
    rubrics, files = load_rubrics(plan), plan.files
    for master in plan.masters:
        with Trunk(plan, rubrics, sandboxes, master, files) as trunk:
            for exercise in exercises_of(master, rubrics):
                trunk.advance_to(exercise.start)
                yield Bench(trunk, exercise)
            if master is not plan.masters[-1]:  # the next finds the files that this one wrote
                trunk.advance_to(len(master.cells))
                files = overlay(files, trunk.files_now())


def audit(plan: Plan, samples: Mapping[str, Samples], sandboxes: Sandboxes) -> Iterator[Findings]:
    names = set()
    for bench in benches(plan, sandboxes):
        names.add(bench.exercise.name)
        yield QuestionAudit(bench, samples.get(bench.exercise.name, Samples())).run()
    for name in sorted(samples.keys() - names):
        yield Findings(name, problems=["There are samples for it, but no such question."])
