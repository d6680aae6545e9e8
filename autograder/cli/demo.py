"""Release an assignment, have a simulated class submit it through nbgrader's exchange, and grade
it. This works on a copy of the course in the current folder, or on a small starter course if there
is none. Each run makes a new folder, autograder-demo or the like, and changes nothing else."""

import os
import shlex
import time
from argparse import ArgumentParser, Namespace
from functools import partial

from autograder.cli import common
from autograder.cli.grade import progress_bar
from autograder.errors import UserError
from autograder.reports.wording import counted
lazy from autograder.course.course import Course
lazy from autograder.course.release import release
lazy from autograder.course.samples import samples_path
lazy from autograder.course.session import grade_assignment
lazy from autograder.grading.pool import grade_locally, usable_cores
lazy from autograder.reports.feedback import write_feedback
lazy from autograder.reports.report import write_report
lazy from autograder.reports.summary import summary
lazy from autograder.reports.terminal import printable
lazy from autograder.sandbox.confine import obstacle
lazy from autograder.sandbox.launch import WarmParent
lazy from autograder.simulation import demo
lazy from autograder.simulation.demo import most_instructive


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "assignment", nargs="?", metavar="ASSIGNMENT", help="default: the first with sample answers"
    )
    parser.add_argument(
        "--course-dir", metavar="DIR", help="the course to copy (default: this one)"
    )
    parser.set_defaults(db=None)


def run(arguments: Namespace) -> int:
    with common.warm_parent(arguments, arguments.assignment) as parent:
        original = common.load_course(arguments)

        course, assignment = demo.demo_course(original, arguments.assignment)
        what = "a copy of this course" if original.assignments() else "a small starter course"
        _say(f"Made {what} in {os.path.relpath(course.root)}")
        release(course, assignment, parent)
        _say(f"Released {assignment}: its model answers earn full marks, and a blank earns none.")
        demo.submit_and_collect(course, assignment, demo.CLASS_SIZE)
        _say(
            f"Collected the work of {demo.CLASS_SIZE} simulated students from nbgrader's exchange."
        )
        _grade(course, assignment, parent)
    _show_results(course, assignment)
    return 0


def _grade(course: Course, assignment: str, parent: WarmParent) -> None:

    if reason := obstacle():
        _say(
            f"There is no sandbox here: {reason}. The demo goes on without one, since its "
            "students run only the course's own code. Grading real work would refuse."
        )
    started, scheduler = time.monotonic(), partial(grade_locally, parent, None)
    outcome = grade_assignment(
        course, assignment, scheduler, confined=not reason, progress=progress_bar
    )
    if outcome.faults:
        raise UserError(f"The grader is at fault: {' '.join(outcome.faults)}")
    _say(
        f"Graded {counted(len(outcome.graded), 'submission')} "
        f"{'without a' if reason else 'in the'} sandbox, on "
        f"{counted(usable_cores(), 'core')}, in {time.monotonic() - started:.1f} seconds."
    )


def _show_results(course: Course, assignment: str) -> None:

    report = course.root / "reports" / f"{assignment}.html"
    standings, pages = write_report(course, assignment, report), write_feedback(course, assignment)
    student = most_instructive(standings)
    page = next(
        each for each in pages if each.parent == course.path("feedback", assignment, student)
    )
    _say(f"\n{summary(standings)}\n")
    if not (samples := samples_path(course.root, assignment)).exists():
        _say(
            f"Every answer is the model or a blank: there is no {samples.relative_to(course.root)}."
        )
    words = ["explain", assignment, student, "--course-dir", os.path.relpath(course.root)]
    _say(f"Why one student got their marks: autograder {shlex.join(words)}")
    _say(f"The report on the class: {report}")
    _say(f"A feedback page to open: {page}")


def _say(text: str) -> None:

    print(printable(text), flush=True)
