"""A small course with nbgrader's real exchange, and students who use it."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default

from autograder.course.masters import prepare
from autograder.course.watch.loop import watching
from autograder.grading.handed_in import notebook_files
from tests.course.support import DOUBLE, JUDGED, RUBRIC, SOLVER, gradebook
from tests.courses import SmallCourse

PATIENCE_SECONDS = 300


class WatchedCourse(SmallCourse):
    def __init__(self, folder, config=""):
        self.homes, self.exchange = folder / "homes", folder / "exchange"
        self.inbound = self.exchange / "small/inbound"
        self.exchange.mkdir()
        config = f"c.Exchange.root = '{self.exchange}'\n{config}"
        super().__init__(folder / "course", JUDGED, RUBRIC, config)
        self.write("solutions/solver.py", SOLVER)
        self.master = prepare(self.load(), "ps", self.root / "source/ps/ps.ipynb").master
        self.write("release/ps/ps.ipynb", self.notebook(""))
        self._nbgrader(default.ExchangeReleaseAssignment, "*")
        self.lines = []

    def notebook(self, code):
        files = notebook_files([self.master], lambda c: code if c.is_answer else c.released)
        return files["ps.ipynb"]

    def _nbgrader(self, step, student):
        names = {"course_id": "small", "assignment_id": "ps", "student_id": student}
        home = self.homes / student
        exchange = step(
            CourseDirectory(root=str(self.root), **names),
            Authenticator(),
            root=str(self.exchange),
            assignment_dir=str(home),
            cache=str(home / "cache"),
        )
        exchange.start()
        return exchange

    def hand_in(self, student, code=DOUBLE, name="ps.ipynb"):
        """Gives its folder in the exchange."""
        work = self.homes / student / "ps"
        work.mkdir(parents=True, exist_ok=True)
        (work / name).write_bytes(self.notebook(code))
        return self.inbound / self._nbgrader(default.ExchangeSubmit, student).assignment_filename

    def fetched(self, student):
        """The pages that the student can get, oldest first."""
        self._nbgrader(default.ExchangeFetchFeedback, student)
        pages = (self.homes / student).glob("ps/feedback/*/*.html")
        return [page.read_text() for page in sorted(pages)]

    def set_due(self, from_now):
        with gradebook(self.root) as book:
            due = datetime.now(UTC).replace(tzinfo=None) + from_now
            book.update_or_create_assignment("ps", duedate=due)

    @contextmanager
    def watched(self, parent, jobs=2):
        say = lambda *line: self.lines.append(line)  # noqa: E731
        with watching(self.load(), "ps", parent, say, jobs) as self.watch:
            yield self.watch

    def until(self, condition):
        end = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < end, self.lines
            self.watch.step()

    def news(self, subject):
        """Watch until something is said of a student or a folder."""
        self.until(lambda: subject in dict(self.lines))
        line = next(line for line in self.lines if line[0] == subject)
        self.lines.remove(line)
        return line[1]
