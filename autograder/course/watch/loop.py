"""Each student's latest attempt goes from the exchange, through grading, and back as feedback."""

import fcntl
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from autograder.course.course import Course
from autograder.course.plans import make_plan
from autograder.course.session import Outcome, grade_assignment, matching
from autograder.course.source_cells import current_masters
from autograder.course.watch.background import Background, Job
from autograder.course.watch.exchange import Exchange
from autograder.course.watch.history import History
from autograder.course.watch.inbox import Attempt, Inbox, read_stamps
from autograder.errors import UserError
from autograder.grading.rubrics import PACKAGE, describe_fault, load_rubrics
from autograder.grading.submission import SECRET
from autograder.reports.feedback import write_feedback
from autograder.sandbox.launch import WarmParent

POLL_SECONDS, BATCH_SECONDS, REVIEW_SECONDS, RETRY_SECONDS = 0.1, 0.5, 2.0, 5.0
Say = Callable[[str, str], None]  # takes a student or a folder's name, and a line about it


@dataclass
class Setback:
    reason: str
    delay: float
    until: float


@contextmanager
def watching(
    course: Course,
    assignment: str,
    parent: WarmParent,
    say: Say,
    jobs: int | None = None,
    confined: bool = True,
) -> Iterator[Watch]:
    """A fault in the course or the sandbox is an error here. Later, the watch outlasts it."""
    exchange = Exchange(course, assignment, say)
    lock_file = course.root / f".autograder.{assignment}.lock"
    with lock_file.open("a") as lock, Background(parent, jobs) as background:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"{assignment} is already being watched in this course.") from None
        try:
            yield Watch(exchange, background, confined)
        finally:
            lock_file.unlink(missing_ok=True)


class Watch:
    def __init__(self, exchange: Exchange, background: Background, confined: bool) -> None:
        self.course, self.assignment, self.say = exchange.course, exchange.assignment, exchange.say
        self.exchange, self.background, self.confined = exchange, background, confined
        self.limit = self.course.settings.feedback_attempts
        self._sources = self._source_times()
        with self.course.exclusively(), self.course.gradebook() as gradebook:
            masters = current_masters(self.course, gradebook, self.assignment)
            history = History(gradebook, self.assignment, self.limit)
            known, unanswered = history.folders(), history.unanswered()
        check_owner = exchange.collector.check_owner
        self.inbox = Inbox(exchange.inbound, self.assignment, known, check_owner, self.say)
        plan = make_plan(self.course, self.assignment, masters, confined)
        load_rubrics(plan)
        background.warm(plan)

        self._uncollected: dict[str, list[Attempt]] = defaultdict(list)
        self._ungraded = dict.fromkeys(filter(self._is_watched, unanswered))  # in order of arrival
        self._withheld: set[str] = set()  # graded, but not allowed feedback as things stand
        self._setbacks: dict[str, Setback] = {}
        self._reviewed = time.monotonic()

    def step(self) -> None:
        """Takes a moment, so call it in a loop."""
        for attempt in self.inbox.arrivals():
            if self._is_watched(attempt.student):
                self._uncollected[attempt.student].append(attempt)
                self._setbacks.pop(attempt.student, None)
        self._for_all(self._collect, list(filter(self._is_ready, self._uncollected)))
        if time.monotonic() > self._reviewed + REVIEW_SECONDS:
            self._review()
        waiting = [s for s in self._ungraded if s not in self.background and self._is_ready(s)]
        room = self.background.room
        self._for_all(partial(self._grade, {}), waiting[:room])
        done = self.background.work(BATCH_SECONDS if len(waiting) > room else POLL_SECONDS)
        for student, job in done.items():
            if job.failure:
                self._set_back(student, job.failure)
        self._for_all(partial(self._grade, done), [s for s in done if done[s].graded])

    @contextmanager
    def _history(self) -> Iterator[History]:
        with self.course.gradebook() as gradebook:
            yield History(gradebook, self.assignment, self.limit)

    def _is_watched(self, student: str) -> bool:
        directory = self.course.directory
        is_excluded = student in directory.student_id_exclude.split(",")
        return not is_excluded and bool(matching([student], directory.student_id))

    def _is_ready(self, student: str) -> bool:
        return student not in self._setbacks or time.monotonic() > self._setbacks[student].until

    def _for_all(self, action: Callable[[Sequence[str]], None], students: Sequence[str]) -> None:
        """Together, which is quicker. If that fails, one by one, so that only the culprit waits."""
        try:
            if students:
                action(students)
        except Exception as error:
            if len(students) == 1:
                plain = isinstance(error, UserError)
                self._set_back(students[0], str(error) if plain else describe_fault(error))
            else:
                for student in students:
                    self._for_all(action, [student])

    def _set_back(self, student: str, reason: str) -> None:
        last = self._setbacks.get(student)
        if not last or last.reason != reason:
            self.say(student, f"held, and will be tried again. {reason}")
        delay = 2 * last.delay if last else RETRY_SECONDS
        self._setbacks[student] = Setback(reason, delay, time.monotonic() + delay)

    def _collect(self, students: Sequence[str]) -> None:
        with self.course.exclusively(), self._history() as history:
            for student in filter(self._uncollected.__contains__, students):
                if self.exchange.collect(history, self._uncollected[student]):
                    self.background.drop(student)
                    self._withheld.discard(student)
                    self._ungraded[student] = None
                del self._uncollected[student]

    def _grade(self, done: Mapping[str, Job], students: Sequence[str]) -> None:
        """Record the results in `done`, queue what has none, and answer what is graded."""
        students = [student for student in students if student in self._ungraded]
        scheduler = partial(self.background.schedule, done)
        outcome = grade_assignment(
            self.course, self.assignment, scheduler, students=students, confined=self.confined
        )
        if graded := [student for student in students if student not in self.background]:
            with self.course.exclusively(), self._history() as history:
                for student in graded:
                    self._conclude(history, student, outcome)

    def _conclude(self, history: History, student: str, outcome: Outcome) -> None:
        results = outcome.graded.get(student, [])
        if student in outcome.refused:
            self._set_back(student, f"{student} {outcome.refused[student]}")
        elif faults := [fault for result in results for fault in result.faults]:
            self._set_back(student, f"The grader is at fault: {' '.join(faults)}")
        else:
            news = self._answer(history, student)
            del self._ungraded[student]
            self._setbacks.pop(student, None)
            if results or student not in self._withheld:
                flags = [f" For a person: {flag}" for result in results for flag in result.flags]
                score = f"{outcome.totals[student]:g} of {outcome.points:g}"
                self.say(student, f"{score}; {news}.{''.join(flags)}")

    def _answer(self, history: History, student: str) -> str:
        if reason := history.why_no_feedback(student):
            self._withheld.add(student)
            return f"no feedback, as {reason}"
        latest = history.latest(student)
        stamps = read_stamps(self.course.path("autograded", self.assignment, student))
        if not (latest and latest.is_in(stamps)):
            return "no feedback, as other work has taken this attempt's place"
        if not stamps.get(SECRET):
            return f"no feedback, as it has no {SECRET} to fetch it by"
        pages = write_feedback(self.course, self.assignment, student)
        self.exchange.release(student, pages, stamps[SECRET])
        history.set_answered(student, latest)
        return f"feedback {history.answered[student]} of {self.limit} released"

    def _review(self) -> None:
        """Notice a corrected source or rubric, a later due date and an extension."""
        with suppress(OSError, UserError):  # the next review will do
            if self._setbacks and (sources := self._source_times()) != self._sources:
                self._sources = sources
                for setback in self._setbacks.values():
                    setback.until = 0
            if self._withheld:
                with self._history() as history:
                    freed = {each for each in self._withheld if not history.why_no_feedback(each)}
                self._withheld -= freed
                self._ungraded |= dict.fromkeys(freed)
        self._reviewed = time.monotonic()

    def _source_times(self) -> dict[str, float]:
        folders = self.course.path("source", self.assignment), self.course.root / PACKAGE
        return {str(path): path.lstat().st_ctime for each in folders for path in each.rglob("*")}
