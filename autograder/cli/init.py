"""Make an empty course that only you can read, with a config that sends nbgrader's own commands
through autograder, and a .gitignore that keeps students' work and grades out of git."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

lazy from autograder.starter.new_course import make_course


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")


def run(arguments: Namespace) -> int:

    make_course(arguments.folder)
    print(f"Made a course in {arguments.folder.resolve()}, which only you can read. Next:")
    if not arguments.folder.samefile("."):
        print(f"  cd {shlex.quote(str(arguments.folder))}")
    print("  autograder new week-1")
    return 0
