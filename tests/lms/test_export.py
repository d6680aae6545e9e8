import csv
import io
import random
from datetime import timedelta
from zipfile import ZipFile

from sqlalchemy import text

from autograder.course import records
from autograder.course.standings import standings
from autograder.course.totals import read_term
from autograder.grading.result import NotebookResult
from tests.lms.classroom import CANVAS, CANVAS_ZIP, GERMAN, MOODLE, MOODLE_ZIP

JANE, OTHER_JANE, JOSE = "jdoe@example.edu", "jd2@example.edu", "jose@example.edu"


def zipped(room, name):
    with ZipFile(room.root / "exports" / name) as archive:
        return {each: archive.read(each).decode() for each in archive.namelist()}


def plain(room, name="hw1.csv"):
    header, *rows = room.rows(name)
    return {row[1]: dict(zip(header, row, strict=True)) for row in rows}


def test_the_plain_csv_says_what_is_final(room):
    assert "Nothing is handed in" in room.run("export", status=1)
    room.take(CANVAS_ZIP, CANVAS)
    room.enrol(absent={})
    room.grade("jdoe", 7.5, 2, penalty=1)
    room.grade("jdoe2", 4, None)
    said = room.run("export")
    assert {
        who: (row["score"], row["status"]) for who, row in plain(room, "grades.csv").items()
    } == {
        "absent": ("", "missing"),
        "jdoe": ("8.5", "final"),
        "jdoe2": ("4", "provisional"),
        JOSE: ("", "ungraded"),
    }
    assert "Jane Doe (jdoe2): waits for a marker in essay" in said
    assert f"José Núñez ({JOSE}): not graded" in said


def test_flags_and_newer_attempts_are_not_final(room):
    room.take(CANVAS_ZIP, CANVAS)
    room.grade(JOSE, 8, 2)
    with room.course.gradebook() as gradebook:
        key = gradebook.db.scalar(text("select id from submitted_notebook"))
        result = NotebookResult("hw1", flags=["=Holds another student's id."])
        records.store(gradebook, records.results, [(key, "", result)])
        gradebook.db.commit()
    room.grade("jdoe", 8, 2)
    room.grade("jdoe2", 8, 2)
    room.take({"doejane_4711_990_hw1-1.ipynb": "newer"})
    (room.root / "submitted/jdoe2/hw1/timestamp.txt").write_text("2025-01-12 00:00:00 UTC")
    assert "Holds another student's id" in room.export()
    assert {who: (row["score"], row["reason"]) for who, row in plain(room).items()} == {
        "jdoe": ("", "the latest attempt is not graded"),
        "jdoe2": ("", "the latest attempt is not graded"),
        JOSE: ("10", "'=Holds another student's id"),
    }


def test_work_graded_before_a_question_was_added_is_not_final(room):
    room.grade("jdoe", 8, 2)
    with room.course.gradebook() as gradebook:
        gradebook.add_grade_cell("added", "hw1", "hw1", max_score=5, cell_type="code")
    assert "jdoe: has no mark for 1 question" in room.export()
    assert plain(room)["jdoe"]["status"] == "provisional"


def test_canvas_gets_one_column_and_no_blank(room):
    room.take(CANVAS_ZIP, CANVAS)
    room.grade("jdoe", 7.5, 2, penalty=1)
    room.grade("jdoe2", 4, None)
    room.grade("visitor", 1, 1)
    said = room.export(CANVAS)
    assert room.rows("hw1-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 1 (5501)"],
        ["Points Possible", "", "", "", "", "10.00"],
        ["Doe, Jane", "4711", "S001", "jdoe", "Sec A", "8.50"],
    ]
    assert all(name in said for name in ("Jane Doe (jdoe2): waits", "visitor", JOSE))
    assert zipped(room, "hw1-canvas-feedback.zip") == {
        "doejane_4711_900_feedback-hw1.html": "for jdoe"
    }

    said = room.export(CANVAS, "--provisional")
    assert [row[-1] for row in room.rows("hw1-canvas.csv")[2:]] == ["8.50", "4.00"]
    assert "though not final:\n  Jane Doe (jdoe2)" in said and "(4712): 6.00 becomes 4.00" in said


def test_canvas_columns_maximums_and_excuses(room):
    room.take(CANVAS_ZIP, CANVAS)
    room.grade("jdoe", 7, 2)
    room.grade("jdoe2", 7, 2)
    sheet = CANVAS.replace("HW 1", "Homework 1").replace("3.00,6.00", "EX,6.00")
    assert '"Homework 1 (5501)"' in room.export(sheet, status=1)
    said = room.export(sheet, "--column", "quiz")
    assert [row[-1] for row in room.rows("hw1-canvas.csv")] == ["Quiz (5500)", "5.00", "4.50"]
    assert "out of 10 here and 5 in Canvas" in said and "excused" in said
    roster = room.root.parent / "roster.csv"
    assert "roster itself" in room.export(CANVAS, "--output", roster, status=1)
    assert roster.read_text() == CANVAS


def test_moodle_keeps_every_other_cell(room):
    room.take(MOODLE_ZIP, MOODLE)
    room.grade(JANE, 7.25, 2)
    room.grade(OTHER_JANE, 8, 3)
    room.grade(JOSE, 1, 0)  # through the exchange
    assert "Jane Doe (32): 11.00" in room.export(MOODLE)
    expected = list(csv.reader(io.StringIO(MOODLE[1:])))
    expected[1][4], expected[2][4], expected[3][4] = "9.25", "10.00", "1.00"
    assert room.rows("hw1-moodle.csv") == expected
    assert zipped(room, "hw1-moodle-feedback.zip") == {
        "Jane Doe_31_assignsubmission_file/hw1.html": f"for {JANE}",
        "Jane Doe_32_assignsubmission_file/hw1.html": f"for {OTHER_JANE}",
        "José Núñez_33_assignsubmission_file/hw1.html": f"for {JOSE}",
    }

    assert "out of 10 here and 20" in room.export(
        MOODLE.replace("10.00", "", 1).replace("10.00", "20")
    )
    assert "gives no maximum" in room.export(MOODLE.replace("10.00", ""))
    room.export(GERMAN)
    assert [row[4] for row in room.rows("hw1-moodle.csv", ";")[1:]] == ["92,50", "100,00"]
    assert "locked the grade:\n  Jane Doe (31)" in room.export(MOODLE.replace("Yes", "No", 1))
    assert "Download the right one" in room.export(MOODLE.replace("t 3", "t 7"), status=1)
    assert "not on a scale" in room.export(MOODLE.replace("Maximum Grade", "Scale"), status=1)


def test_names_stay_text_in_every_sheet(room):
    canvas, moodle = CANVAS.replace("Núñez", "=1+1"), MOODLE.replace("José", "@SUM(1)")
    room.take(CANVAS_ZIP, canvas)
    room.grade(JOSE, 1, 1)
    for roster in (None, canvas, moodle):
        room.export(roster)
    assert plain(room)[JOSE]["last_name"] == "'=1+1"
    assert room.rows("hw1-canvas.csv")[2][0] == "'=1+1, José"
    assert room.rows("hw1-moodle.csv")[3][1] == "'@SUM(1) Núñez"


def test_a_page_from_before_the_marking_is_not_returned(room):
    room.take(CANVAS_ZIP, CANVAS)
    room.grade("jdoe", 7, None)
    room.grade("jdoe2", 7, 2)
    for student in ("jdoe", "jdoe2"):
        (room.root / f"autograded/{student}/hw1/hw1.ipynb").write_text('{"cells": []}')
    room.run("feedback", "hw1")
    with room.course.gradebook() as gradebook:
        essay = gradebook.find_grade("essay", "hw1", "hw1", "jdoe")
        essay.manual_score, essay.needs_manual_grade = 0, False
        gradebook.db.commit()
    assert "then export again:\n  jdoe\n" in room.export(CANVAS)
    assert list(zipped(room, "hw1-canvas-feedback.zip")) == [
        "doejane_LATE_4712_901_feedback-hw1.html"
    ]
    room.run("feedback", "hw1")
    assert "export again" not in room.export(CANVAS)
    assert len(zipped(room, "hw1-canvas-feedback.zip")) == 2


def test_the_databases_totals_are_those_of_the_feedback(room):
    rng = random.Random(0)
    with room.course.gradebook() as gradebook, gradebook.db.no_autoflush:
        gradebook.add_notebook("second", "hw1")
        gradebook.add_task_cell("task", "second", "hw1", max_score=3, cell_type="markdown")
        for student in "abcdefgh":
            gradebook.add_student(student)
            submission = gradebook.add_submission("hw1", student)
            submission.extension = rng.choice([None, timedelta(days=2)])
            for notebook in sorted(submission.notebooks, key=lambda each: each.name):
                notebook.late_submission_penalty = rng.choice([None, 1, 50])
                for grade in sorted(notebook.grades, key=lambda each: each.name):
                    marks = rng.choices([None, 0, 0.5, 2], k=3)
                    grade.auto_score, grade.manual_score, grade.extra_credit = marks
                    grade.needs_manual_grade = rng.random() < 0.3
                trouble = {rng.choice(["flags", "faults", "repairs"]): [notebook.name]}
                result = NotebookResult(notebook.name, **trouble)
                records.store(gradebook, records.results, [(notebook.id, "", result)])
            gradebook.db.commit()
    term = read_term(room.course, ["hw1"])
    assert term.points["hw1"] == 13
    assert {
        who: (each.score, each.due, set(each.waiting), set(each.concerns), each.unscored)
        for who, each in term.totals["hw1"].items()
    } == {
        each.student.id: (each.total, each.due, set(each.waiting), set(each.concerns), 0)
        for each in standings(room.course, "hw1")
    }


def test_only_staff_can_read_the_grades(room):
    room.grade("jdoe", 8, 2)
    room.export()
    assert (room.root / "exports/hw1.csv").stat().st_mode & 0o777 == 0o600
    assert "is not a file" in room.export(None, "-o", room.root / "exports", status=1)
