"""Write each graded student's feedback page, where `nbgrader release_feedback` finds it. Run it
again after marking by hand, to bring in the marks and comments."""

from argparse import ArgumentParser, Namespace

from autograder.cli.common import add_course_arguments, load_course
from autograder.errors import UserError
from autograder.reports.wording import counted
lazy from autograder.reports.feedback import write_feedback
lazy from autograder.reports.terminal import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--student", metavar="ID", help="only this student's page")
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    course = load_course(arguments)

    assignment = course.find_assignment(arguments.assignment)
    with course.exclusively():
        pages = write_feedback(course, assignment, arguments.student)
    if not pages:
        whose = f" by {arguments.student!r}" if arguments.student else ""
        raise UserError(
            f"No work{whose} on {assignment} has been graded. "
            f"Run `autograder grade {assignment}` first."
        )
    print(printable(f"Wrote {counted(len(pages), 'feedback page')}. The first is {pages[0]}"))
    print(f"To return them through the exchange: nbgrader release_feedback {assignment}")
    print(f"Through Canvas or Moodle: autograder export {assignment} --roster CSV")
    return 0
