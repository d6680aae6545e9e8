"""Taking an attempt out of nbgrader's exchange, and putting its feedback in."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from autograder.course.collect import Collect
from autograder.course.course import Course
from autograder.course.earlier import put_away
from autograder.course.watch.history import History
from autograder.course.watch.inbox import Attempt, read_stamps, stamped_time
from autograder.errors import UserError
from autograder.grading.submission import LATE_ARRIVAL, SECRET, TIMESTAMP
from autograder.reports.files import write_whole


class Exchange:
    def __init__(self, course: Course, assignment: str, say: Callable[[str, str], None]) -> None:
        self.course, self.assignment, self.say = course, assignment, say
        if not issubclass(course.configured(ExchangeFactory).collect, ExchangeCollect):
            raise UserError(
                "Only nbgrader's own exchange, a shared folder, can be watched. Use "
                f"`nbgrader collect {assignment}` and `autograder grade {assignment}`."
            )
        if not course.directory.course_id:
            raise UserError("Set c.CourseDirectory.course_id in nbgrader_config.py.")
        self.collector = course.configured(Collect, coursedir=course.directory)
        self.inbound = Path(self.collector.root, course.directory.course_id, "inbound")
        if not self.inbound.is_dir():
            raise UserError(
                f"There is no folder {self.inbound}. Check c.Exchange.root, and hand the "
                f"assignment out with `nbgrader release_assignment {assignment}`."
            )
        releaser = course.configured(ExchangeReleaseFeedback, coursedir=course.directory)
        try:
            releaser.init_dest()
        except ExchangeError as error:
            raise UserError(f"Feedback cannot be released. {error}") from error
        self.outbound = Path(releaser.dest_path)

    def collect(self, history: History, attempts: Sequence[Attempt]) -> bool:
        """Of one student's new attempts, take the one that counts, if any does."""
        student = attempts[0].student
        due = history.due(student)
        folder = self.course.path("submitted", self.assignment, student)
        stamps, latest = read_stamps(folder), history.latest(student)

        def rank(time: datetime) -> tuple[bool, datetime]:
            return self.collector.before_duedate and time <= due, time

        attempt = max(attempts, key=lambda each: rank(each.time))
        if latest and rank(attempt.time) <= rank(latest.time):
            return False
        if attempt.stamps != stamps:  # else `nbgrader collect` came first, and staff may edit it
            is_ours = latest and latest.is_in(stamps)
            there = None if is_ours else stamped_time(stamps)
            if there and rank(attempt.time) <= rank(there):
                return False
            if not attempt.folder.exists():
                self.say(attempt.folder.name, "not collected: it was removed.")
                return False
            if folder.exists() and SECRET not in stamps:  # the exchange holds no copy of it
                put_away(self.course, self.assignment, student)
            self.collector.do_copy(str(attempt.folder), str(folder))
            if attempt.is_backdated and attempt.arrived > due:
                self._note_late_arrival(attempt, folder)
        history.add(attempt)
        return True

    def _note_late_arrival(self, attempt: Attempt, folder: Path) -> None:
        arrived = f"{attempt.arrived:%Y-%m-%d %H:%M:%S.%f} UTC"
        name = TIMESTAMP if attempt.witnessed else LATE_ARRIVAL
        write_whole(folder / name, arrived.encode(), 0o644)
        outcome = "which is the time that counts" if attempt.witnessed else "and is flagged"
        self.say(attempt.student, f"gives an earlier time but arrived at {arrived}, {outcome}.")

    def release(self, student: str, pages: Sequence[Path], secret: bytes) -> None:
        """`nbgrader fetch_feedback` asks by the names that the student gave their notebooks."""
        submitted = self.course.path("submitted", self.assignment, student)
        own = {path.stem for path in submitted.glob("*.ipynb") if path.stem.isprintable()}
        by_name = {page.stem: page for page in pages}
        renamed = sorted(own - set(by_name))
        unclaimed = [page for page in pages if page.stem not in own]
        if len(unclaimed) == 1:
            unclaimed *= len(renamed)
        for name, page in (by_name | dict(zip(renamed, unclaimed, strict=False))).items():
            key = notebook_hash(secret=secret.decode(errors="replace"), notebook_id=name)
            write_whole(self.outbound / f"{key}.html", page.read_bytes(), 0o644)
