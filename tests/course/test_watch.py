import os
import shutil
import signal
import subprocess
import sys
from datetime import timedelta

import pytest

from autograder.course.watch import loop
from autograder.course.watch.background import Background
from autograder.errors import UserError
from autograder.grading.rubrics import RubricError
from tests.course.support import RUBRIC, WRONG, gradebook, totals
from tests.course.watched import WatchedCourse

FOREVER = "import time\ntime.sleep(10_000)"


@pytest.fixture(autouse=True)
def _review_at_every_step(monkeypatch):
    monkeypatch.setattr(loop, "REVIEW_SECONDS", 0)


def test_the_command_returns_feedback_and_stops_cleanly(tmp_path, parent):
    course = WatchedCourse(tmp_path, "c.ExecutePreprocessor.timeout = 500")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "autograder", "watch", "ps", "--course-dir", course.root],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # as after a script's `&`
    ) as watch:
        try:
            assert "Watching" in watch.stdout.readline()
            course.hand_in("slow", FOREVER)
            course.hand_in("ada")
            assert "ada: 4 of 4; feedback 1 of 5 released" in watch.stdout.readline()
            with pytest.raises(UserError, match="already being watched"), course.watched(parent):
                pass
            assert course.grade(parent, students=["ada"]).unchanged == 1
        finally:
            os.killpg(watch.pid, signal.SIGINT)
            try:
                last_words = watch.communicate(timeout=60)[0]
            finally:
                watch.kill()
    assert last_words.split(".")[0].strip() == "Stopped"
    assert watch.returncode == 0
    assert len(course.fetched("ada")) == 1
    assert not list(scratch.iterdir())


def test_the_limit_outlasts_a_restart_and_the_latest_attempt_counts(tmp_path, parent):
    course = WatchedCourse(tmp_path, "c.Autograder.feedback_attempts = 2")
    with course.watched(parent):
        first = course.hand_in("ada", WRONG)
        assert course.news("ada") == "0 of 4; feedback 1 of 2 released."
        course.hand_in("ada", "'overtaken'")
        course.hand_in("ada", f"{WRONG}  # second")
        assert course.news("ada") == "0 of 4; feedback 2 of 2 released."
    for folder in set(course.inbound.iterdir()) - {first}:
        shutil.rmtree(folder)
    course.hand_in("ada")
    with course.watched(parent):
        assert course.news("ada") == "4 of 4; no feedback, as the limit of 2 is reached."
    (first / "timestamp.txt").write_text("2999-01-01 00:00:00 UTC")
    with course.watched(parent) as watch:
        watch.step()
    assert not course.lines
    assert totals(course.root) == {"ada": 4}
    assert ["# second" in page for page in course.fetched("ada")] == [False, True]


def backdate(folder):
    student, assignment, _, ending = folder.name.split("+")
    stamp = "2001-01-01 00:00:00.000000 UTC"
    (folder / "timestamp.txt").write_text(stamp)
    os.utime(folder, (0, 0))
    folder.rename(folder.with_name("+".join([student, assignment, stamp, ending])))


def test_nothing_goes_out_after_the_due_date_until_an_extension(tmp_path, parent):
    course = WatchedCourse(tmp_path)
    course.set_due(-timedelta(hours=1))
    backdate(course.hand_in("unseen"))
    with course.watched(parent):
        course.hand_in("ada")
        backdate(course.hand_in("seen"))
        assert "and is flagged" in course.news("unseen")
        assert "the time that counts" in course.news("seen")
        for student in ("ada", "seen", "unseen"):
            assert "no feedback, as the due date has passed" in course.news(student)
        assert not list((course.exchange / "small/feedback").iterdir())
        with gradebook(course.root) as book:
            book.grant_extension("ps", "ada", hours=2)
        assert "feedback 1 of 5" in course.news("ada")
    assert [len(course.fetched(student)) for student in ("ada", "seen")] == [1, 0]
    standings = course.standings()
    assert standings["seen"].timestamp > standings["seen"].due
    assert standings["unseen"].timestamp.year == 2001
    assert "changed after the due date" in standings["unseen"].concerns[0]


def test_before_duedate_keeps_the_attempt_that_was_on_time(tmp_path, parent):
    course = WatchedCourse(tmp_path, "c.ExchangeCollect.before_duedate = True")
    course.hand_in("ada")
    course.set_due(timedelta())
    with course.watched(parent) as watch:
        assert course.news("ada").startswith("4 of 4")
        course.hand_in("ada", WRONG)
        watch.step()
    assert "x + 2" not in (course.root / "submitted/ada/ps/ps.ipynb").read_text()


def test_a_burst_loses_none_whatever_else_is_in_it(tmp_path, parent):
    course = WatchedCourse(tmp_path, "c.ExecutePreprocessor.timeout = 500")
    students = [f"[s] {number}" for number in range(20)]
    course.write("autograded/blocked", "a file, where a folder must go")
    course.write("submitted/renamed/ps/from_the_lms.ipynb", "{}")
    with course.watched(parent, jobs=1):
        course.hand_in("slow", FOREVER)
        course.hand_in("blocked")
        course.hand_in("crash", "import os\nos._exit(1)")
        (course.hand_in("garbled") / "ps.ipynb").write_text("{")
        course.hand_in("renamed", name="ps (1).ipynb")
        for student in students:
            course.hand_in(student)
        assert course.news("blocked").startswith("held")
        for student in (*students, "renamed"):
            assert course.news(student).startswith("4 of 4; feedback 1 of 5")
        for student in ("crash", "garbled"):
            assert course.news(student).startswith("0 of 4; feedback 1 of 5")
        course.hand_in("slow")
        assert course.news("slow").startswith("4 of 4; feedback 1 of 5")
    assert len(course.fetched("renamed")) == 1
    assert len(list((course.exchange / "small/feedback").iterdir())) == len(students) + 5
    assert (course.root / "earlier_attempts/ps/renamed/1/submitted/from_the_lms.ipynb").exists()


def test_corrections_are_picked_up_and_a_fault_costs_no_attempt(tmp_path, parent, monkeypatch):
    course = WatchedCourse(tmp_path)
    with course.watched(parent):
        course.write("solutions/rubrics/ps.py", "half an edit")
        course.hand_in("ada")
        assert "failed to load" in course.news("ada")
        course.write("solutions/factor.txt", "3")
        course.write(
            "solutions/solver.py",
            "factor = int(open(__file__.replace('solver.py', 'factor.txt')).read())\n"
            "def double(x):\n    return factor * x\n",
        )
        course.write("solutions/rubrics/ps.py", RUBRIC)
        assert course.news("ada") == "0 of 4; feedback 1 of 5 released."

        course.hand_in("bob")
        course.watch.background.places = 0  # queued with the old rubric, but not started
        monkeypatch.setattr(Background, "room", 1)
        course.until(lambda: "bob" in course.watch.background)
        course.write("solutions/factor.txt", "2")
        source = course.root / "source/ps/ps.ipynb"
        source.write_text(source.read_text().replace('"points": 4', '"points": 6'))
        course.watch.background.places = 1
        assert course.news("bob") == "6 of 6; feedback 1 of 5 released."


def test_a_fault_at_the_start_is_an_error(tmp_path, parent):
    course = WatchedCourse(tmp_path)
    course.write("solutions/rubrics/ps.py", "half an edit")
    with pytest.raises(RubricError), course.watched(parent):
        pass
    shutil.rmtree(course.inbound)
    with pytest.raises(UserError, match="nbgrader release_assignment ps"), course.watched(parent):
        pass
