"""Add a small working assignment to edit: a notebook with one question of each common kind, its
rubrics, a solver and sample answers. It works in any nbgrader course, and overwrites nothing."""

import os
from argparse import ArgumentParser, Namespace

from autograder.cli.common import add_course_arguments, load_course
lazy from autograder.starter.new_assignment import add_assignment


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="letters, digits, - and _, as in week-1")
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    course, name = load_course(arguments), arguments.name

    files = add_assignment(course, name)
    print(f"Added {name}, a small assignment on throwing a ball. Edit it into your own:")
    for purpose, path in files.items():
        print(f"  {purpose:9} {os.path.relpath(path)}")
    print("Then:")
    print(f"  autograder audit {name}     tests the rubrics")
    print(f"  autograder demo {name}      grades a simulated class, in a copy")
    print(f"  autograder release {name}   makes release/, which is all that students get")
    if "autograder." not in str(course.config.Autograde.get("autograde_preprocessors")):
        print(
            f"Grade it with `autograder grade {name}`. This course's config leaves "
            "`nbgrader autograde` as it is, and that cannot use rubrics."
        )
    return 0
