"""Write one page on how the class did: the spread of scores, each question's difficulty, the
commonest mistakes, and the submissions that need a person. It shows right answers, so is for staff
only."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.common import add_course_arguments, load_course
from autograder.errors import UserError
lazy from autograder.reports.report import write_report
lazy from autograder.reports.summary import summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="where to write it (default: reports/ASSIGNMENT.html in the course)",
    )
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.output and arguments.output.suffix.lower() not in (".html", ".htm"):
        raise UserError("The report is a web page: give --output a name that ends in .html.")
    course = load_course(arguments)

    assignment = course.find_assignment(arguments.assignment)
    path = arguments.output or course.root / "reports" / f"{assignment}.html"
    print(summary(write_report(course, assignment, path)))
    print(f"\nThe report is in {path}")
    return 0
