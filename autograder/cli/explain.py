"""Show why one student got their marks: the failing inputs, the expected and actual results, and
any repairs, flags and penalty. It shows the inputs that score, so is for staff only."""

import difflib
from argparse import ArgumentParser, Namespace

from autograder.cli.common import add_course_arguments, load_course
from autograder.errors import UserError
lazy from autograder.course.standings import standings
lazy from autograder.reports.explanation import explanation
lazy from autograder.reports.model_answers import model_answers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("student", metavar="STUDENT", help="the student's id")
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    course = load_course(arguments)

    assignment, student = course.find_assignment(arguments.assignment), arguments.student
    if student and (found := standings(course, assignment, student)):
        print(explanation(found[0], assignment, model_answers(course, assignment)))
        return 0
    submitted = course.students_in("submitted", assignment)
    if student in submitted:
        raise UserError(
            f"The work of {student!r} is not graded yet. Run `autograder grade {assignment}`."
        )
    close = difflib.get_close_matches(student, submitted, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "`nbgrader db student list` has the ids."
    raise UserError(f"There is no work by {student!r} on {assignment}. {advice}")
