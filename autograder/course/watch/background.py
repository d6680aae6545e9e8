"""Grading that goes on between sessions, so that no slow notebook holds the course's lock."""

import gc
import multiprocessing
import os
import time
from collections import deque
from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Self

from autograder.grading.grade import grade_submission
from autograder.grading.pool import end_with, open_sandboxes, usable_cores
from autograder.grading.rubrics import describe_fault, load_rubrics
from autograder.grading.submission import Graded, Plan, Submission
from autograder.sandbox.client import Sandboxes
from autograder.sandbox.launch import WarmParent

# A slow job runs on but gives up its place, until so many run for each place. It is slow after
# this long, or after twice the time of the quickest recent job if that is longer.
SLOW_SECONDS, MOST_PER_PLACE, RECENT_JOBS = 1.0, 4, 8
QUEUED_PER_PLACE = 8


class Job:
    """One submission, in a fork of its own. It ends with `graded` or with `failure`."""

    def __init__(self, plan: Plan, submission: Submission) -> None:
        self.plan, self.rubrics, self.submission = plan, load_rubrics(plan), submission
        self.graded: Graded | None = None
        self.failure = ""
        self.started = 0.0
        self._process: BaseProcess | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    @property
    def is_over(self) -> bool:
        return bool(self.graded or self.failure)

    def start(self, parent: WarmParent) -> None:
        self._pipe, theirs = multiprocessing.Pipe(duplex=False)
        with theirs:
            fork = multiprocessing.get_context("fork")
            process = fork.Process(target=self._grade, args=(parent, theirs, os.getpid()))
            process.start()
        self._process, self.started = process, time.monotonic()

    def _grade(self, parent: WarmParent, pipe: Connection, watch: int) -> None:
        end_with(watch)
        gc.freeze()
        try:
            with Sandboxes(parent, self.plan.policy) as sandboxes:
                pipe.send(grade_submission(self.plan, self.rubrics, sandboxes, self.submission))
        except Exception as error:
            pipe.send(describe_fault(error))

    def fileno(self) -> int:
        return self._pipe.fileno()

    def finish(self) -> None:
        try:
            result = self._pipe.recv()
        except EOFError, OSError:
            result = "The process that was grading it was killed."
        self.graded, self.failure = (result, "") if isinstance(result, Graded) else (None, result)
        self.stop()

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._process = None
            self._pipe.close()


class Background:
    """A queue with at most one job for each student."""

    def __init__(self, parent: WarmParent, places: int | None) -> None:
        self.parent, self.places = parent, places or usable_cores()
        self._jobs: dict[str, Job] = {}
        self._proved: Plan | None = None
        self._durations = deque([0.0], RECENT_JOBS)

    def __contains__(self, student: str) -> bool:
        return student in self._jobs

    @property
    def room(self) -> int:
        """How many more to queue: only a window of submissions is in memory at a time."""
        return max(0, QUEUED_PER_PLACE * self.places - len(self._queued()))

    def schedule(
        self, done: Mapping[str, Job], plan: Plan, submissions: Iterable[Submission], _: int
    ) -> Generator[Graded]:
        """Given `done`, a Scheduler that yields the results that still hold and queues the rest."""
        for submission in submissions:
            job = done.get(submission.student)
            if job and job.graded and job.submission == submission and _alike(job.plan, plan):
                yield job.graded
            else:
                self.drop(submission.student)
                self._jobs[submission.student] = Job(plan, submission)

    def warm(self, plan: Plan) -> None:
        """Raises SandboxError if no sandbox can be had."""
        if not (self._proved and _alike(self._proved, plan)):
            open_sandboxes(self.parent, plan).close()
            self._proved = plan

    def work(self, seconds: float) -> dict[str, Job]:
        """Keep the places filled for a while, and give up the jobs that are then over."""
        end = time.monotonic() + seconds
        while True:
            self._fill()
            running = [job for job in self._jobs.values() if job.is_running]
            ready = wait(running, max(0.0, end - time.monotonic()))  # type: ignore[arg-type]
            for job in running:
                if job in ready:  # type: ignore[comparison-overlap]
                    job.finish()
                    self._durations.append(time.monotonic() - job.started)
            if time.monotonic() >= end or not self._queued():
                break
        self._fill()
        over = {student: job for student, job in self._jobs.items() if job.is_over}
        self._jobs = {student: job for student, job in self._jobs.items() if not job.is_over}
        if any(job.failure for job in over.values()):
            self._proved = None  # the sandbox may be what failed
        return over

    def _queued(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.started]

    def _fill(self) -> None:
        ages = [time.monotonic() - job.started for job in self._jobs.values() if job.is_running]
        slow = max(SLOW_SECONDS, 2 * min(self._durations))
        free = min(
            self.places - sum(age < slow for age in ages),
            self.places * MOST_PER_PLACE - len(ages),
        )
        for job in self._queued()[: max(0, free)]:
            self.warm(job.plan)
            job.start(self.parent)

    def drop(self, student: str) -> None:
        if job := self._jobs.pop(student, None):
            job.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for student in list(self._jobs):
            self.drop(student)


def _alike(one: Plan, other: Plan) -> bool:
    """The roster grows with each new submitter, which is no reason to grade again."""
    return replace(one, roster=other.roster) == other
