"""The audit of an assignment, with its questions shared among the cores."""

from collections.abc import Iterator, Mapping

from autograder.audit.bench import Bench
from autograder.audit.exercises import exercises_of
from autograder.audit.findings import Findings
from autograder.audit.question import audit_question
from autograder.audit.trunk import Trunk
from autograder.course.samples import Samples
from autograder.grading.pool import in_forks, open_sandboxes, usable_cores
from autograder.grading.rubrics import load_rubrics
from autograder.grading.submission import Plan
from autograder.sandbox.client import Sandboxes
from autograder.sandbox.files import overlay
from autograder.sandbox.launch import WarmParent


def audit(
    plan: Plan, stubs: Mapping[str, bytes], samples: Mapping[str, Samples], parent: WarmParent
) -> Iterator[Findings]:
    """In the notebooks' order. `stubs` are the files as students get them, not the model's."""
    rubrics = load_rubrics(plan)
    names = [each.name for master in plan.masters for each in exercises_of(master, rubrics)]
    open_sandboxes(parent, plan).close()
    # Each worker starts its own copy of this, and is given its questions in rising order.
    ahead = enumerate(benches(plan, stubs, Sandboxes(parent, plan.policy)))

    def work(number: int) -> tuple[int, Findings]:
        bench = next(bench for at, bench in ahead if at == number)
        return number, audit_question(bench, samples.get(names[number], Samples()))

    early: dict[int, Findings] = {}
    due = 0
    for number, findings in in_forks(work, range(len(names)), min(usable_cores(), len(names) or 1)):
        early[number] = findings
        while due in early:
            yield early.pop(due)
            due += 1
    for name in sorted(samples.keys() - set(names)):
        yield Findings(name, problems=["There are samples for it, but no such question."])


def benches(plan: Plan, stubs: Mapping[str, bytes], sandboxes: Sandboxes) -> Iterator[Bench]:
    """One for each question, in order. Each serves until the next is asked for."""
    rubrics, files = load_rubrics(plan), plan.files
    for master in plan.masters:
        with Trunk(plan, rubrics, sandboxes, master, files) as trunk:
            for exercise in exercises_of(master, rubrics):
                trunk.advance_to(exercise.start)
                yield Bench(trunk, exercise, stubs)
            if master is not plan.masters[-1]:  # the next finds the files that this one wrote
                trunk.advance_to(len(master.cells))
                files = overlay(files, trunk.files_now())
