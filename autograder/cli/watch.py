"""Collect each submission as it reaches nbgrader's exchange, grade it, and release its feedback,
until Ctrl-C. The latest attempt counts. Feedback stops at a student's due date, and after
c.Autograder.feedback_attempts of their attempts (5 by default) have had it."""

import signal
import time
from argparse import ArgumentParser, Namespace

from autograder.cli import common
from autograder.cli.grade import add_jobs_argument
lazy from autograder.course.watch.loop import watching
lazy from autograder.reports.terminal import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    add_jobs_argument(parser)
    common.add_sandbox_argument(parser)
    common.add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's `&` starts it with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    try:
        _watch(arguments)
    except KeyboardInterrupt:
        print("\nStopped. The next watch takes up whatever is unfinished.")
    return 0


def _watch(arguments: Namespace) -> None:
    with common.warm_parent(arguments, arguments.assignment) as parent:
        course = common.load_course(arguments)

        assignment = course.find_assignment(arguments.assignment)
        confined = not arguments.no_sandbox
        with watching(course, assignment, parent, _say, arguments.jobs, confined) as watch:
            print(f"Watching {watch.inbox.folder} for {assignment}. Ctrl-C stops.", flush=True)
            while True:
                watch.step()


def _say(subject: str, line: str) -> None:

    text = printable(f"{subject}: {line}").replace("\n", "\\n")
    print(time.strftime("%H:%M:%S"), text, flush=True)
