"""What most commands share."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.course import Course


def add_course_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--course-dir", metavar="DIR", help="the course folder (default: this one)")
    parser.add_argument("--db", metavar="URL", help="the gradebook (default: gradebook.db there)")
    parser.epilog = "Any setting of nbgrader_config.py can be given as --Class.name=value."


def load_course(arguments: Namespace) -> "Course":
    # jsonschema takes over a second to build this optional checker of IRIs, which notebooks lack.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from autograder.course.course import Course

    database = [f"--CourseDirectory.db_url={arguments.db}"] if arguments.db else []
    return Course.load(arguments.course_dir, [*database, *arguments.nbgrader_options])
