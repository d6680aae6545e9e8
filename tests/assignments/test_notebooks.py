import json

import pytest

from autograder.course.plans import source_files
from autograder.grading.master import Role
from autograder.grading.rubrics import TRIPWIRE, load_rubrics
from autograder.rubric.expressions import Equivalent
from tests.assignments.bundled import ASSIGNMENTS, course, plan_of
from tests.courses import REPOSITORY

RELEASE = REPOSITORY / "release"


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def plan(request):
    return plan_of(request.param)


def test_the_ten_are_released_and_nothing_else():
    assert len(ASSIGNMENTS) == 10
    assert sorted(path.name for path in RELEASE.iterdir()) == ASSIGNMENTS


def test_the_release_is_up_to_date(plan):
    folder, (master,) = RELEASE / plan.assignment, plan.masters
    files = {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".ipynb_checkpoints" not in path.parts
    }
    released = json.loads(files.pop(f"{master.name}.ipynb"))
    stale = f"Run `autograder release {plan.assignment}`."
    assert files == source_files(course(), plan.assignment), stale
    assert released["metadata"] == master.metadata, stale
    assert [
        (cell["cell_type"], cell["id"], "".join(cell["source"]), cell["metadata"])
        for cell in released["cells"]
    ] == [(cell.kind, cell.id, cell.released, cell.metadata) for cell in master.cells], stale
    assert not any(cell.get("outputs") for cell in released["cells"])


def test_each_kind_of_question_is_set(plan):
    checks = [rubric.scoring for rubric in load_rubrics(plan).by_cell.values()]
    assert len(checks) >= 5
    assert any(isinstance(check.standard, Equivalent) for check in checks)
    assert sum(bool(check.numbers) for check in checks) == 1
    (written,) = [cell for cell in plan.masters[0].cells if cell.role is Role.MANUAL]
    assert written.kind == "markdown"
    assert written.points > 0


def test_each_question_has_a_rubric_a_tripwire_and_a_self_check(plan):
    rubrics, cells = load_rubrics(plan), plan.masters[0].cells
    tests = [cell for cell in cells if cell.role is Role.TEST]
    answers = [cell.name for cell in cells if cell.role is Role.ANSWER]
    assert [cell.name for cell in tests] == [f"{name}_test" for name in answers]
    for cell in tests:
        assert rubrics.for_cell(cell).question.title, cell.name
        assert cell.points > 0, cell.name
        assert cell.graded.startswith(TRIPWIRE), cell.name
        assert cell.released.strip() == cell.graded.removeprefix(TRIPWIRE).strip() != "", cell.name


def test_a_rubric_uses_only_earlier_questions(plan):
    rubrics, earlier = load_rubrics(plan), set()
    for rubric in filter(None, map(rubrics.for_cell, plan.masters[0].cells)):
        assert rubric.question.uses.keys() <= earlier, rubric.question.name
        earlier.add(rubric.question.name)
