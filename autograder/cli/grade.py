"""Grade each submission whose files, source, rubric or solver have changed since it was last
graded. Results go to nbgrader's gradebook.db and autograded/; manual marks are kept."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

lazy from tqdm import tqdm

from autograder.cli import common
from autograder.errors import UserError
from autograder.reports.wording import counted
lazy from autograder.course.course import Course
lazy from autograder.course.overlooked import overlooked_settings
lazy from autograder.course.session import Outcome, grade_assignment, matching
lazy from autograder.grading.cluster.client import grade_on_cluster
lazy from autograder.grading.pool import Scheduler, grade_locally
lazy from autograder.reports.terminal import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--student", metavar="ID", help="only this student (or a glob)")
    parser.add_argument("--notebook", metavar="NAME", help="only this notebook (or a glob)")
    parser.add_argument("-f", "--force", action="store_true", help="grade unchanged work too")
    add_jobs_argument(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="grade on this Dask cluster, as in tls://host:8786"
    )
    common.add_sandbox_argument(parser)
    common.add_course_arguments(parser)


def add_jobs_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=common.positive, metavar="N", help="how many at once (default: all cores)"
    )


def run(arguments: Namespace) -> int:
    with _scheduler(arguments) as scheduler:
        course = common.load_course(arguments)

        assignment = course.find_assignment(arguments.assignment)
        for setting in overlooked_settings(course):
            _warn(f"nbgrader_config.py sets {setting}, which `autograder grade` does not use.")
        outcome = grade_assignment(
            course,
            assignment,
            scheduler,
            students=_students(course, assignment, arguments.student),
            notebook=(arguments.notebook or course.directory.notebook_id).removesuffix(".ipynb"),
            force=arguments.force or course.converter_settings().force,
            confined=not arguments.no_sandbox,
            progress=progress_bar,
        )
    print_outcome(assignment, outcome)
    return 1 if outcome.faults or outcome.refused else 0


@contextmanager
def _scheduler(arguments: Namespace) -> Iterator[Scheduler]:
    if arguments.scheduler is not None:
        yield partial(grade_on_cluster, arguments.scheduler, arguments.jobs, _warn)
    else:
        with common.warm_parent(arguments, arguments.assignment) as parent:
            yield partial(grade_locally, parent, arguments.jobs)


def _warn(line: str) -> None:

    tqdm.write(printable(line), sys.stderr)


def _students(course: Course, assignment: str, pattern: str | None) -> list[str]:

    if not (submitters := course.students_in("submitted", assignment)):
        raise UserError(
            f"There is nothing in {course.path('submitted', assignment, '*')}. Collect it with "
            f"`nbgrader collect {assignment}` or `autograder import {assignment} ARCHIVE`."
        )
    pattern = pattern or course.directory.student_id
    if not (chosen := matching(submitters, pattern)):
        raise UserError(f"No student matching {pattern!r} has submitted {assignment}.")
    return chosen


def progress_bar[Item](items: Iterator[Item], count: int) -> Iterable[Item]:

    tqdm.monitor_interval = 0  # its thread would be running when the workers fork
    bar: Iterable[Item] = tqdm(items, "Grading", count, unit=" submissions", disable=None)
    return bar


def print_outcome(assignment: str, outcome: Outcome) -> None:

    def say(student: str, line: str) -> None:
        print(printable(f"  {student}: {line}"))

    results = [(who, each) for who in sorted(outcome.graded) for each in outcome.graded[who]]
    repairs = [
        (who, line) for who, each in results for line in each.repairs if line not in each.flags
    ]
    flags = [(who, line) for who, each in results for line in each.flags]
    moves = [(who, f"{old:g} -> {new:g}") for who, (old, new) in sorted(outcome.moved.items())]
    for heading, lines in (("Repairs", repairs), ("For a person", flags), ("Scores moved", moves)):
        if lines:
            print(f"{heading}:")
        for student, line in lines:
            say(student, line)
    summary = f"Graded {counted(len(outcome.graded), 'submission')} of {assignment}"
    summary += f"; {outcome.unchanged} unchanged." if outcome.unchanged else "."
    if totals := list(outcome.totals.values()):
        summary += f" Mean {sum(totals) / len(totals):.1f} of {outcome.points:g}."
    if outcome.waiting:
        summary += f" For a marker in formgrader: {counted(outcome.waiting, 'answer')}."
    print(summary)
    if outcome.unearned:
        advice = f"`autograder explain {assignment} STUDENT` shows why."
        print(printable(f"Everyone got 0 in {', '.join(outcome.unearned)}. {advice}"))
    for student, reason in outcome.refused.items():
        print(printable(f"Not graded: {student} {reason}"), file=sys.stderr)
    for fault in outcome.faults:
        print(
            printable(f"The grader is at fault, and no one was given 0: {fault}"), file=sys.stderr
        )
