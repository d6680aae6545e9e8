"""Make the students' version in release/. It is refused if the model answers miss full marks, if a
blank notebook earns any, or if a solution, hidden test or solver file would go out."""

import os
import sys
from argparse import ArgumentParser, Namespace

from autograder.cli import common
from autograder.errors import UserError
lazy from autograder.course.release import release


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", nargs="?", metavar="ASSIGNMENT", help="default: all of them")
    common.add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    refused = False
    with common.warm_parent(arguments, arguments.assignment) as parent:
        course = common.load_course(arguments)

        for assignment in course.chosen_assignments(arguments.assignment):
            try:
                folder = release(course, assignment, parent)
                print(f"Released {assignment} to {os.path.relpath(folder)}")
            except UserError as error:
                print(f"autograder: {error}", file=sys.stderr)
                refused = True
    return int(refused)
