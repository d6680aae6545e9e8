import stat
import struct
from datetime import datetime
from zipfile import ZipInfo

import pytest

from autograder.course import enrolment
from autograder.course.standings import Student
from autograder.lms import archive
from tests.lms.classroom import CANVAS, CANVAS_ZIP, GERMAN, MOODLE, MOODLE_ZIP

NEW_YORK = "--timezone", "America/New_York"
LINK = ZipInfo("doejane_4711_950_data.csv")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


def snapshot(room):
    paths = [path for path in room.root.rglob("*") if path.name != ".autograder.lock"]
    return {path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


def test_canvas_students_are_enrolled_and_late_work_is_flagged(room):
    extra = {
        "studenttest_4999_903_hw1.ipynb": "trial",
        "goneaway_4800_904_hw1.ipynb": "dropped the course",
        "typist_4801_text.html": "typed",
        "notes\x1b[2J.txt": "stray",
    }
    said = room.take(CANVAS_ZIP | extra, CANVAS)
    assert room.files("submitted") == {
        "jdoe/hw1/hw1.ipynb": "first",
        "jdoe2/hw1/hw1-2.ipynb": "second",
        "jdoe2/hw1/late_without_time.txt": "",
        "jose@example.edu/hw1/my_1_2_work.ipynb": "third",
    }
    for part in ("3 new", "goneaway (4800): not in roster.csv", "typist (4801)", r"notes\x1b[2J"):
        assert part in said
    known = enrolment.load(room.course, "hw1")
    assert list(known.students.values()) == [
        Student("jdoe", "Jane", "Doe", None, "4711"),
        Student("jdoe2", "Jane", "Doe", None, "4712"),
        Student("jose@example.edu", "José", "Núñez", "jose@example.edu", "4713"),
    ]
    assert known.aliases["jdoe"]["sis"] == "S001"


@pytest.mark.parametrize(("files", "roster"), [(CANVAS_ZIP, CANVAS), (MOODLE_ZIP, MOODLE)])
def test_importing_again_changes_nothing_with_or_without_the_roster(room, files, roster):
    room.take(files, roster, *NEW_YORK)
    before = snapshot(room)
    for again in ([roster, *NEW_YORK], [roster], []):
        assert f"0 new, 0 replaced, {len(files)} unchanged" in room.take(files, *again)
        assert snapshot(room) == before


def test_a_newer_attempt_replaces_and_an_older_does_not(room):
    room.take(CANVAS_ZIP, CANVAS)
    room.grade("jdoe", 8, 2)
    room.take({"doejane_4711_990_hw1-1.ipynb": "better"})
    assert "later attempt is here already:\n  jdoe\n" in room.take(CANVAS_ZIP)
    assert room.files("submitted/jdoe") == {"hw1/hw1-1.ipynb": "better"}
    assert room.files("earlier_attempts/hw1/jdoe/1/submitted") == {"hw1.ipynb": "first"}
    assert not room.files("autograded") and not room.files("feedback")


def test_the_last_upload_of_each_file_counts(room):
    names = {99: "hw1-3.ipynb", 100: "hw1-1.ipynb", 101: "data-1.csv", 102: "tools-2.py"}
    names |= {103: "run-1.csv", 104: "run-2.csv"}
    room.take({f"doejane_4711_{n}_{name}": str(n) for n, name in names.items()}, CANVAS)
    assert room.files("submitted/jdoe/hw1") == {
        **{"hw1-1.ipynb": "100", "data.csv": "101", "tools.py": "102"},
        **{"run-1.csv": "103", "run-2.csv": "104"},
    }


def test_moodle_layouts_and_times(room):
    files = {
        "Jane Doe_31_assignsubmission_file_/hw1.ipynb": "first",
        "Jane Doe_31_assignsubmission_file_/lib/tools.py": "tools",
        "Jane Doe_31_assignsubmission_onlinetext_/onlinetext.html": "typed",
        "wrapped/Jane Doe_32_assignsubmission_file_my_hw1.ipynb": "second",
        "__MACOSX/wrapped/._Jane Doe_32_assignsubmission_file_my_hw1.ipynb": "clutter",
        "Team Red_33_assignsubmission_file/hw1.ipynb": "a group's number, not José's",
    }
    assert "Team Red (33): in the worksheet, that number is José" in room.take(
        files, MOODLE, *NEW_YORK
    )
    assert room.files("submitted") == {
        "jdoe@example.edu/hw1/hw1.ipynb": "first",
        "jdoe@example.edu/hw1/lib/tools.py": "tools",
        "jdoe@example.edu/hw1/timestamp.txt": "2025-01-10 19:05:00.000000 UTC",
        "jd2@example.edu/hw1/my_hw1.ipynb": "second",
        "jd2@example.edu/hw1/timestamp.txt": "2025-01-11 05:30:00.000000 UTC",
    }
    folder = str(room.root / "submitted/jd2@example.edu/hw1")
    assert room.course.directory.get_existing_timestamp(folder) == datetime(2025, 1, 11, 5, 30)


def test_no_time_is_invented_and_a_wrong_zone_can_be_corrected(room):
    assert "--timezone" in room.take(MOODLE_ZIP, MOODLE)
    late = "submitted/jd2@example.edu/hw1"
    assert room.files(late).keys() == {"hw1.ipynb", "late_without_time.txt"}
    assert "disagree on lateness" in room.take(MOODLE_ZIP, MOODLE, "--Exchange.timezone=UTC")
    room.take(MOODLE_ZIP, MOODLE, "--timezone", "Asia/Tokyo")
    assert room.files(late) == {
        "hw1.ipynb": "second",
        "timestamp.txt": "2025-01-10 15:30:00.000000 UTC",
    }
    assert "no time zone 'Mars'" in room.take(MOODLE_ZIP, MOODLE, "--timezone", "Mars", status=1)


def test_a_translated_worksheet_with_an_ambiguous_date(room):
    assert "03.04.2025 10:00" in room.take(MOODLE_ZIP, GERMAN, "--timezone", "Europe/Berlin")
    files = room.files("submitted")
    assert files["jdoe@example.edu/hw1/timestamp.txt"] == "2025-03-10 13:05:00.000000 UTC"
    assert "jd2@example.edu/hw1/timestamp.txt" not in files
    assert "jd2@example.edu/hw1/late_without_time.txt" in files


def test_later_work_from_the_exchange_stays(room):
    (folder := room.root / "submitted/jdoe@example.edu/hw1").mkdir(parents=True)
    (folder / "timestamp.txt").write_text("2025-01-10 20:00:00.000000 UTC")
    assert "later attempt" in room.take(MOODLE_ZIP, MOODLE, *NEW_YORK)
    assert room.files(folder).keys() == {"timestamp.txt"}


def test_students_cannot_set_their_own_time(room):
    names = [
        "timestamp.txt",
        "submission_secret.txt",
        "hw1/Timestamp.txt",
        "./late_without_time.txt",
    ]
    room.take({f"Jane Doe_31_assignsubmission_file/{name}": "2001" for name in names}, MOODLE)
    assert room.files("submitted/jdoe@example.edu/hw1").keys() == {
        *("uploaded-timestamp.txt", "uploaded-submission_secret.txt"),
        *("hw1/uploaded-Timestamp.txt", "uploaded-late_without_time.txt"),
    }


def test_a_name_that_cannot_be_stored_holds_up_only_its_owner(room):
    said = room.take(CANVAS_ZIP | {f"doejane_4711_950_{'x' * 300}.csv": ""}, CANVAS)
    assert "jdoe: File name too long" in said
    assert room.course.students_in("submitted", "hw1") == ["jdoe2", "jose@example.edu"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../doejane_4711_950_x.py", "leads out"),
        ("/doejane_4711_950_x.py", "leads out"),
        ("doejane_4711_950_a\\..\\..\\x.py", "leads out"),
        ("doejane_4711_950_..", "leads out"),
        (LINK, "is a link"),
        ("doejane_4711_950_big.csv", "max_submission_mb"),
    ],
)
def test_a_bad_entry_refuses_the_archive(room, name, cause):
    before = snapshot(room)
    files = CANVAS_ZIP | {name: "0" * 20_000}
    assert cause in room.take(files, CANVAS, "--Autograder.max_submission_mb=0.01", status=1)
    assert snapshot(room) == before


def test_the_total_size_is_limited(room, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_MB", 1)
    assert "limits are 1 MB" in room.take({"a_4711_1_x.csv": "0" * 2**21}, CANVAS, status=1)


def test_a_size_that_lies_imports_nothing(room):
    path = room.zip(CANVAS_ZIP | {"núñezjosé_4713_950_big.csv": "0" * 1_234_567})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 1_234_567), struct.pack("<I", 9)))
    assert "damaged" in room.run("import", "hw1", path, *room.roster(CANVAS), status=1)
    assert not (room.root / "submitted").exists() and not list(room.root.glob(".import*"))
    assert not enrolment.load(room.course, "hw1").students


def test_the_wrong_files_are_named(room):
    assert "is from Canvas, but" in room.take(CANVAS_ZIP, MOODLE, status=1)
    assert "--roster" in room.take(CANVAS_ZIP, status=1)
    assert "anonymous" in room.take({"anon_12345_900_hw1.ipynb": ""}, CANVAS, status=1)
    room.take(MOODLE_ZIP, MOODLE)
    other = {"Jane Doe_71_assignsubmission_file/hw2.ipynb": ""}
    assert "another assignment" in room.take(other, MOODLE.replace("t 3", "t 7"), status=1)


def test_students_in_the_gradebook_need_no_roster_but_namesakes_do(room):
    jane = {"first_name": "Jane", "last_name": "Doe"}
    room.enrol(a=jane, b=jane, c={"first_name": "Jose", "last_name": "Nunez"})
    room.enrol(d={"lms_user_id": "4714"})
    said = room.take(CANVAS_ZIP | {"anyname_4714_905_hw1.ipynb": ""})
    assert room.course.students_in("submitted", "hw1") == ["c", "d"]
    assert "doejane (4711): could be a or b" in said and "núñezjosé (4713) is c" in said


def test_anonymous_marking_finds_its_way_back(room):
    blind = MOODLE.replace("Full name,Email address,", "")
    for who in ("Jane Doe,jdoe", "Jane Doe,jd2", "José Núñez,jose"):
        blind = blind.replace(f"{who}@example.edu,", "")
    for _ in range(2):
        room.take({"Participant_31_assignsubmission_file/hw1.ipynb": ""}, blind)
    assert list(enrolment.load(room.course, "hw1").students) == ["student-31"]
    room.enrol(jdoe={"email": "jdoe@example.edu"})
    room.grade("student-31", 5, 1)
    room.export(MOODLE)
    assert room.rows("hw1-moodle.csv")[1][4] == "6.00"
