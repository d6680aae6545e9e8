"""However a run ends, nothing is lost, and the same command finishes the job."""

import copy
import errno
import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count

import psutil
import pytest
from sqlalchemy import Engine, event

from autograder.cli import common, main
from autograder.cli.common import warm_parent as own_warm_parent
from autograder.course import session
from autograder.course.course import Course
from autograder.errors import UserError
from autograder.grading.pool import grade_locally
from tests.course.support import CELLS, DOUBLE, WRONG, files_in, mark_by_hand, recorded, totals
from tests.courses import SmallCourse, scored

FORK = multiprocessing.get_context("fork")
WRITES = ("os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.chmod")
PATIENCE = 120


@contextmanager
def in_another_process(work, *arguments):
    process = FORK.Process(target=work, args=arguments)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def status_of(process):
    """`join` would wait for the process's children too, which hold its pipe."""
    wait_until(lambda: process.exitcode is not None)
    return process.exitcode


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def state(root):
    return recorded(root), totals(root), files_in(root / "autograded")


def assert_sound(root):
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
        marks = "select manual_score from grade where manual_score is not null"
        assert database.execute(marks).fetchall() == [(2.5,), (2.5,)]
    for folder in root.glob("autograded/*/ps"):
        assert json.loads((folder / "ps.ipynb").read_text())["cells"]
        assert (folder / "timestamp.txt").read_text()


class Regrade:
    """A marked class with a new question, a resubmission and a newcomer, graded once for real.

    Its results are replayed, so that a run can be cut short at many points in little time.
    """

    def __init__(self, root, parent):
        course = SmallCourse(root / "start", CELLS)
        for student in ("same", "edited"):
            course.submit(student, {"double": WRONG, "why": "It is linear."})
        course.grade(parent)
        for student in ("same", "edited"):
            mark_by_hand(course.root, student)
        course.submit("edited", {"double": DOUBLE, "why": "It is not."}, {"big.txt": "x" * 10**6})
        course.submit("new", {"double": DOUBLE})
        course.set_source([*CELLS, scored("added", 4, "assert double(0) == 0")])
        self.start, self.root, self.results = course.root, root / "run", {}
        self.reset()
        self.course = Course.load(self.root)
        self.run(partial(self._remembering, parent))
        self.finished = state(self.root)

    def _remembering(self, parent, *work):
        for graded in grade_locally(parent, 1, *work):
            self.results[graded.student] = copy.deepcopy(graded)
            yield graded

    def replay(self, _plan, submissions, _count):
        return (copy.deepcopy(self.results[each.student]) for each in submissions)

    def reset(self):
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(self.start, self.root)

    def run(self, scheduler=None):
        return session.grade_assignment(self.course, "ps", scheduler or self.replay)

    def assert_can_finish(self):
        assert_sound(self.root)
        self.run()
        assert state(self.root) == self.finished


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory, parent):
    return Regrade(tmp_path_factory.mktemp("regrade"), parent)


@pytest.fixture
def regrade(graded_once, monkeypatch):
    monkeypatch.setattr(session, "COMMIT_SIZE", 2)
    monkeypatch.setattr(session, "COMMIT_SECONDS", float("inf"))
    graded_once.reset()
    return graded_once


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def run_until(regrade, moment, mishap, writes):
    """The mishap comes just before that write to a file or to the gradebook."""

    def before_a_write(*_):
        writes.value += 1
        if writes.value == moment:
            mishap()

    sys.addaudithook(lambda name, _: name in WRITES and before_a_write())
    event.listen(Engine, "commit", before_a_write)
    with suppress(KeyboardInterrupt, OSError, UserError):
        regrade.run()


def moments(writes, seed):
    return random.Random(seed).sample(range(1, writes + 1), 3)


@pytest.mark.parametrize("mishap", [kill, interrupt, fill_the_disk])
def test_a_run_can_end_before_any_write(regrade, mishap):
    writes = FORK.RawValue("i")
    with in_another_process(run_until, regrade, 0, mishap, writes) as process:
        assert status_of(process) == 0
    for moment in moments(writes.value, mishap.__name__):
        regrade.reset()
        writes.value = 0
        with in_another_process(run_until, regrade, moment, mishap, writes) as process:
            assert status_of(process) == (-signal.SIGKILL if mishap is kill else 0)
        assert writes.value >= moment
        regrade.assert_can_finish()


@pytest.mark.parametrize(("most", "cause"), [(10_000, "gradebook"), (900_000, "too large")])
def test_a_write_that_the_system_refuses_is_named(regrade, most, cause):
    def run_with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        with pytest.raises((UserError, OSError), match=cause):
            regrade.run()

    with in_another_process(run_with_little_room) as process:
        assert status_of(process) == 0
    regrade.assert_can_finish()


def test_work_that_met_a_full_disk_is_graded_again(tmp_path, parent):
    course = SmallCourse(tmp_path, CELLS)
    fails = f"raise OSError({errno.ENOSPC}, {os.strerror(errno.ENOSPC)!r})"
    course.submit("in a cell", {"double": fails})
    course.submit("in a test", {"double": f"def double(x):\n    if x == 2: return 4\n    {fails}"})
    course.submit("wrong", {"double": WRONG})
    course.grade(parent)
    again = course.grade(parent).graded
    assert again.keys() == {"in a cell", "in a test"}
    assert "disk was full" in again["in a cell"][0].flags[0]


def test_a_second_run_waits_and_finds_nothing_to_do(regrade, capfd):
    go, heard = FORK.Event(), []

    def second_run():
        go.wait()
        sys.stderr = sys.__stderr__
        assert regrade.run().unchanged == 3

    def once_it_waits(*work):
        go.set()
        wait_until(lambda: heard.append(capfd.readouterr().err) or "Waiting" in "".join(heard))
        return regrade.replay(*work)

    with in_another_process(second_run) as process:
        assert len(regrade.run(once_it_waits).graded) == 3
        assert status_of(process) == 0
    assert state(regrade.root) == regrade.finished


def test_a_marker_can_work_throughout_a_run(regrade):
    scores = count(1)

    def with_a_marker(*work):
        for graded in regrade.replay(*work):
            mark_by_hand(regrade.root, "same", score=next(scores), comment=graded.student)
            yield graded

    regrade.run(with_a_marker)
    assert totals(regrade.root) == regrade.finished[1] | {"same": 1 + 3}
    assert recorded(regrade.root) == regrade.finished[0]


STALLS = """
import os, subprocess, time
def double(x):
    return 2 * x
if os.environ["MOOD"] == "stall":
    subprocess.Popen(["sleep", "987"], start_new_session=True)
    time.sleep(600)
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def sleepers(processes):
    found = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += process.name() == "sleep"
    return found


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.kill, signal.SIGKILL, -9),
        (os.killpg, signal.SIGKILL, -9),
    ],
    ids=["ctrl-c", "kill", "kill-group"],
)
def test_no_sandbox_outlives_the_grader(tmp_path, command, send, number, status):
    course = SmallCourse(tmp_path / "course", CELLS, config="c.Execute.timeout = 500")
    for student, code in {"a": DOUBLE, "b": STALLS, "c": STALLS}.items():
        course.submit(student, {"double": code})
    words = ["grade", "ps", "--jobs", "2"]

    def grade():
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        common.warm_parent = own_warm_parent
        sys.exit(
            main([*words, f"--course-dir={course.root}", "--Autograder.environment=MOOD=stall"])
        )

    with in_another_process(grade) as process:
        grader = psutil.Process(process.pid)
        wait_until(lambda: sleepers(grader.children(recursive=True)) == 2)
        descendants = grader.children(recursive=True)
        send(process.pid, number)
        assert status_of(process) == status
    wait_until(lambda: not any(map(is_alive, descendants)))
    assert command(course.root, *words, "--Autograder.environment=MOOD=calm").status == 0
    assert totals(course.root) == dict.fromkeys("abc", 3)
