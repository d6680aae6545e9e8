"""Courses with nbgrader's own assert cells, and with nothing to audit."""

from tests.courses import SmallCourse, answer, cell, judged, notebook_text, scored, written

SQUARE = answer("square", "def square(x):\n    return x * x")
SQUARE_TEST = scored("square_test", 2, "assert square(3) == 9", "assert square(-2) == 4")


def test_sound_asserts_pass_and_nothing_is_written(tmp_path, audited):
    course = SmallCourse(tmp_path, [SQUARE, SQUARE_TEST, written("why", 1)])
    (tmp_path / "gradebook.db").unlink()
    before = set(tmp_path.rglob("*"))
    run = audited(course)
    assert run.status == 0
    assert run.about == {
        "square": "ok   square (no rubric): model, blank, guesses, 1 of 1 change caught\n"
    }
    assert "It has no rubric" in run.out
    assert set(tmp_path.rglob("*")) == before


def test_weak_asserts_fail_in_the_notebooks_order(tmp_path, audited):
    cells = [
        scored("free", 1, "assert True"),
        SQUARE,
        scored("square_test", 2, "assert square(1) == 1"),
        answer("total", "total = 5"),
        scored("total_test", 1, "assert total == 6"),
        answer("spare", "spare = 1 + 1"),
        scored("spare_test", 0, "assert spare"),
    ]
    run = audited(SmallCourse(tmp_path, cells))
    assert run.status == 1
    assert list(run.about) == ["free", "square", "total", "spare"]
    assert "mend: A blank earns 1 of 1" in run.about["free"]
    assert "mend: The constant 1 from square earns 2 of 2" in run.about["square"]
    assert "mend: An echo of `x` from square earns 2 of 2" in run.about["square"]
    assert "survives: line 2, `*` to `/`" in run.about["square"]
    assert "mend: The model answer earns 0 of 1. AssertionError" in run.about["total"]
    assert "note: It carries no points" in run.about["spare"]


def test_a_test_of_an_edge_or_of_earlier_work_is_only_noted(tmp_path, audited):
    cells = [
        *(SQUARE, SQUARE_TEST, scored("zero", 1, "assert square(0) == 0")),
        answer("nine", "nine = square(3)"),
        *(scored("again", 1, "assert square(5) == 25"), scored("nine_test", 1, "assert nine == 9")),
    ]
    run = audited(SmallCourse(tmp_path, cells))
    assert run.status == 0
    assert "note: The constant 0 from square earns 1 of 3" in run.about["square"]
    assert "note: A blank earns 1 of 2 when the other answers are right" in run.about["nine"]


def test_a_file_that_students_complete_is_tried_finished_and_blank(tmp_path, audited):
    cells = [cell("import work"), scored("work_test", 1, "assert work.SIX == 6")]
    course = SmallCourse(
        tmp_path, cells, config="c.Autograde.exclude_overwriting = {'ps': ['work.py']}"
    )
    course.write("solutions/ps/work.py", "SIX = 6")
    course.write("source/ps/work.py", "SIX = None")
    assert audited(course).status == 0
    course.write("source/ps/work.py", "SIX = 6")
    assert "A blank earns 1 of 1" in audited(course).about["work_test"]


def test_no_trial_sees_anothers_files_but_the_next_notebook_sees_the_models(tmp_path, audited):
    cells = [
        answer("save", "open('n.txt', 'x').write(str(2 + 3));"),
        scored("save_test", 1, "assert open('n.txt').read() == '5'"),
    ]
    later = [answer("n", "n = open('n.txt').read()"), scored("n_test", 1, "assert n == '5'")]
    course = SmallCourse(tmp_path, cells)
    course.write("source/ps/qs.ipynb", notebook_text(later))
    run = audited(course)
    assert run.status == 0
    assert list(run.about) == ["save", "n"]


def test_one_broken_assignment_does_not_hold_back_the_rest(tmp_path, audited):
    course = SmallCourse(tmp_path, [written("why", 1)])
    course.write("source/lost/lost.ipynb", notebook_text([SQUARE, judged("square", 1)]))
    run = audited(course)
    assert run.status == 1
    assert "solutions/rubrics/lost.py has none for it" in run.err
    assert "ps has no question that is marked automatically." in run.out
    assert "To mend: lost." in run.out
    assert audited(course, "ps").status == 0
