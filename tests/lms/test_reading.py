import csv
import io
import random
import re
from datetime import datetime

import pytest
from babel.dates import format_datetime

from autograder.course.enrolment import Enrolment
from autograder.course.standings import Student
from autograder.errors import UserError
from autograder.lms import canvas
from autograder.lms.dates import LANGUAGES, read_time
from autograder.lms.detection import read_roster
from autograder.lms.matching import match, new_ids
from autograder.lms.roster import Person
from autograder.lms.sheets import as_csv
from tests.lms.classroom import CANVAS, GERMAN, MOODLE

AFTERNOON = datetime(2025, 1, 20, 14, 5)


def read(tmp_path, content):
    (path := tmp_path / "roster.csv").write_bytes(content)
    roster = read_roster(path)
    return roster.people, roster.column("hw1", None).maximum


@pytest.mark.parametrize("text", [CANVAS, MOODLE[1:]], ids=["canvas", "moodle"])
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    header, *rows = csv.reader(io.StringIO(text))
    expected = read(tmp_path, text.encode())
    assert expected[1] == 10 and len(expected[0]) >= 3
    for saved in (
        as_csv([header, *rows], ";", marked=True).replace(".00", ",00"),
        as_csv([header, *rows], "\t").replace(".00", ""),
        as_csv([["Autumn term"], [], header, [""] * 8, *rows, []]),
        as_csv([[f" {cell.upper()} " for cell in header], *([*row, ""] for row in rows)]),
        as_csv([row[::-1] for row in [header, *rows]]),
    ):
        assert read(tmp_path, saved.encode()) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CANVAS.encode("cp1252"), "CSV UTF-8"),
        (b"", "neither"),
        (CANVAS.partition("\n")[0].encode(), "no students"),
        (CANVAS.replace("4712", "4711").encode(), "line 5: 4711 is also"),
        (CANVAS.replace("4712", "4.7E+03").encode(), "line 5: the ID is '4.7E"),
        (CANVAS.replace("10.00", "1.000").encode(), "line 3: the maximum grade is '1.000'"),
        (GERMAN.replace("100,00", "gut").encode(), "cannot be found"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Monday, January 20, 2025, 2:05\u202fPM", AFTERNOON),
        ("Monday, 20 January 2025, 12:05 PM", AFTERNOON.replace(hour=12)),
        ("lunes, 20 de enero de 2025, 2:05 p. m.", AFTERNOON),
        ("2025年 01月 20日(月曜日) 14:05", AFTERNOON),
        ("Montag, 20. Ma\u0308rz 2025, 14:05", AFTERNOON.replace(month=3)),
        ("2025-01-20T14:05:00", AFTERNOON),
        ("1/20/2025 14:05", AFTERNOON),
        ("20.01.2025 14:05", AFTERNOON),
        ("1/2/2025 14:05", None),
        ("20/1/25 14:05", None),
        ("2025년 1월 20일 오후 2:05", None),
        ("2025-01-20 14:05 +01:00", None),
        ("Monday, 20 January 2025", None),
    ],
)
def test_times_are_read_only_when_certain(text, expected):
    assert read_time(text) == expected


def test_every_month_is_read_in_every_language():
    for language in LANGUAGES:
        for month in range(1, 13):
            time = AFTERNOON.replace(month=month, day=month + 1)
            assert (
                read_time(format_datetime(time, "EEEE, d MMMM y, HH:mm", locale=language)) == time
            )


def test_canvas_finds_the_student_in_a_feedback_name():
    upload = canvas.read_name("de_la_cruzana_LATE_4711_900_7_8_link.ipynb")
    words = canvas.feedback_name({upload.name: upload.prefix}, "7_8_link.html").split("_")
    assert [word for word in words if word.isdigit()] == ["4711", "900"]
    assert not words[-1].startswith("link")


def matched(people, *students):
    known = Enrolment({each.id: each for each in students}, {}, {}, None, 0)
    return match(people, known, "Canvas")


def test_likely_ids_count_only_when_the_rest_fits():
    jane = Person("4711", "Jane", "Doe", {"canvas": "4711", "email": "JDoe@example.edu"})
    for own in (Student("jdoe"), Student("4711"), Student("x", email="jdoe@example.edu")):
        assert matched([jane], own).students == {"4711": own.id}
    for other in (
        Student("jdoe", email="jdoe@elsewhere.example"),
        Student("4711", "Ann", "Roe"),
        Student("x", "Jane", "Doe", lms_user_id="9"),
    ):
        assert not matched([jane], other).students


def test_two_people_of_one_name_never_share_a_student():
    matches = matched([Person(n, "Jane", "Doe") for n in "12"], Student("x", "Jane", "Doe"))
    assert not matches.students and matches.doubts.keys() == {"1", "2"}


def test_new_ids_are_safe_and_distinct():
    rng = random.Random(0)
    logins = [
        "".join(rng.choices("aA./\\ +*\0é-@", k=rng.choice([0, 1, 2, 300]))) for _ in range(500)
    ]
    people = [Person(str(number), ids={"login": login}) for number, login in enumerate(logins)]
    ids = new_ids(people, ["a"]).values()
    assert len({each.casefold() for each in ids} - {"a"}) == len(people)
    assert all(re.fullmatch(r"\w[\w.@-]*", each) and len(each.encode()) <= 128 for each in ids)
