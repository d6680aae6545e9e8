"""A plain run regrades what has changed, and keeps the marker's work."""

import os
import random

import pytest

from autograder.course import records
from autograder.errors import UserError
from tests.course.support import (
    CELLS,
    DOUBLE,
    JUDGED,
    RUBRIC,
    SOLVER,
    WRONG,
    files_in,
    gradebook,
    mark_by_hand,
    totals,
)
from tests.courses import SmallCourse, locked, notebook_text, scored, written


@pytest.fixture
def marked(tmp_path, parent):
    course = SmallCourse(tmp_path, [locked("given", "n = 1"), *CELLS])
    course.submit("a", {"double": DOUBLE, "why": "It is linear."})
    course.submit("b", {"double": WRONG})
    course.grade(parent)
    mark_by_hand(tmp_path, "a")
    return course


def test_exactly_what_changed_is_regraded(tmp_path, parent):
    course = SmallCourse(tmp_path, JUDGED, RUBRIC)
    course.write("solutions/solver.py", SOLVER)
    for student in "ab":
        course.submit(student, model=True)

    def regraded_after(path, content):
        course.write(path, content)
        return "".join(sorted(course.grade(parent).graded))

    assert course.grade(parent).totals == {"a": 4, "b": 4}
    for path in tmp_path.rglob("*"):
        os.utime(path, (1, 1))
    assert regraded_after("solutions/rubrics/other.py", "x = 1") == ""
    assert regraded_after("solutions/samples/ps.toml", "") == ""
    assert regraded_after("source/other/other.ipynb", notebook_text(CELLS)) == ""
    assert regraded_after("source/ps/ps.ipynb", notebook_text(JUDGED) + "\n") == ""
    assert regraded_after("submitted/a/ps/.ipynb_checkpoints/x.txt", "") == ""
    assert regraded_after("submitted/a/ps/data.txt", "1") == "a"
    assert regraded_after("autograded/b/ps/ps.ipynb", "") == "b"
    assert regraded_after("source/ps/data.txt", "2") == "ab"
    assert regraded_after("solutions/rubrics/ps.py", RUBRIC.replace("9, 5", "9, 6")) == "ab"
    assert regraded_after("solutions/table.csv", "1,2") == "ab"
    assert regraded_after("nbgrader_config.py", "c.Execute.timeout = 60") == "ab"
    assert regraded_after("solutions/solver.py", SOLVER.replace("2", "3")) == "ab"
    assert totals(tmp_path) == {"a": 0, "b": 0}


def test_a_corrected_test_moves_scores_and_spares_the_markers_work(marked, command):
    with gradebook(marked.root) as book:
        book.find_grade("visible", "ps", "ps", "a").extra_credit = 0.25
        book.find_submission_notebook("ps", "ps", "a").flagged = True
        book.db.commit()
    submitted = files_in(marked.root / "submitted")
    marked.set_source([*CELLS[:2], scored("hidden", 2, hidden="assert double(2) > 3"), CELLS[3]])
    assert "Scores moved:\n  b: 1 -> 3\nGraded 2" in command(marked.root, "grade", "ps").out
    standing = marked.standings()["a"]
    assert (standing.total, standing.waiting) == (5.75, [])
    assert standing.notebooks[0].comments == {"why": "Good."}
    assert standing.notebooks[0].flagged_by_marker
    assert files_in(marked.root / "submitted") == submitted


def test_a_question_can_be_added_or_reweighted_after_grading(marked, parent):
    marked.set_source([*CELLS[:2], scored("hidden", 0), scored("new", 10, "double(1);"), CELLS[3]])
    assert marked.grade(parent).totals == {"a": 13.5, "b": 11}


def test_a_marked_answer_is_queued_when_its_points_change(marked, parent):
    marked.set_source([*CELLS[:3], written("why", 0)])
    marked.grade(parent)
    assert (marked.standings()["a"].total, marked.standings()["a"].waiting) == (5.5, ["why"])


def test_a_removed_student_leaves_no_result_behind(marked, parent):
    with gradebook(marked.root) as book:
        book.remove_student("b")
    marked.grade(parent, students=["a"], force=True)
    with gradebook(marked.root) as book:
        assert len(records.load(book, records.results)) == 1


def test_a_question_or_notebook_that_has_marks_cannot_be_removed(marked, parent):
    before = marked.standings()
    marked.set_source([*CELLS[:3], scored("new", 1)])
    with pytest.raises(UserError, match=r"lost .* why"):
        marked.grade(parent)
    (marked.root / "source/ps/ps.ipynb").rename(marked.root / "source/ps/other.ipynb")
    with pytest.raises(UserError, match=r"lost ps\.ipynb"):
        marked.grade(parent)
    assert marked.standings() == before


def test_a_notebook_renamed_before_grading_leaves_no_points_behind(tmp_path, command):
    course = SmallCourse(tmp_path, CELLS)
    command(tmp_path, "release")
    course.submit("a", model=True)
    (tmp_path / "source/ps/ps.ipynb").rename(tmp_path / "source/ps/other.ipynb")
    command(tmp_path, "grade", "ps")
    assert (course.standings()["a"].total, course.standings()["a"].points) == (3, 6)


def test_an_overridden_test_is_queued_when_its_automatic_score_moves(marked, parent):
    mark_by_hand(marked.root, "b", "hidden", 1, comment=None)
    marked.grade(parent, force=True)
    assert marked.standings()["b"].waiting == []
    marked.set_source([*CELLS[:2], scored("hidden", 2, hidden="pass"), CELLS[3]])
    marked.grade(parent)
    assert marked.standings()["b"].waiting == ["hidden"]


def test_an_answer_waits_exactly_when_it_has_changed_since_it_was_marked(marked, parent):
    rng, answers, waits = random.Random(1), {"double": DOUBLE, "why": "It is linear."}, False
    for step in range(12):
        action = rng.choice(["mark", "rewrite", "recode", "force"])
        if action == "mark":
            mark_by_hand(marked.root, "a")
        elif action == "rewrite":
            answers["why"] = f"Reason {step}."
        elif action == "recode":
            answers["double"] = f"{DOUBLE}  # {step}"
        waits = {"mark": False, "rewrite": True}.get(action, waits)
        marked.submit("a", answers)
        marked.grade(parent, students=["a"], force=action == "force")
        standing = marked.standings()["a"]
        assert (standing.total, standing.waiting) == (5.5, ["why"] * waits), (step, action)


def test_a_newer_format_is_refused(marked, parent):
    with gradebook(marked.root) as book, book.engine.begin() as connection:
        connection.exec_driver_sql("update autograder_result set format = 2")
    with pytest.raises(UserError, match="newer autograder"):
        marked.grade(parent)
