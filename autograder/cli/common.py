"""What most commands share."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.launch import WarmParent
from autograder.sandbox.preload import imported_modules
lazy from autograder.course.course import Course


def add_course_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--course-dir", metavar="DIR", help="the course folder (default: this one)")
    parser.add_argument("--db", metavar="URL", help="the gradebook (default: gradebook.db there)")
    parser.epilog = "Any setting of nbgrader_config.py can be given as --Class.name=value."


def load_course(arguments: Namespace) -> Course:
    # jsonschema takes over a second to build this optional checker of IRIs, which notebooks lack.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Collecting garbage among nbgrader's modules, as they load and at exit, takes half a second.
    gc.disable()
    load = Course.load  # the first use imports nbgrader
    gc.freeze()
    gc.enable()
    database = [f"--CourseDirectory.db_url={arguments.db}"] if arguments.db else []
    return load(arguments.course_dir, [*database, *arguments.nbgrader_options])


def add_sandbox_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run submissions unconfined, with all your rights: only for code that you trust",
    )


def warm_parent(arguments: Namespace, assignment: str | None) -> WarmParent:
    """Start it before nbgrader is imported, and guess its imports, so that the two overlap."""
    parent = WarmParent()
    source = Path(arguments.course_dir or ".", "source", Path(assignment or ".").name)
    with suppress(OSError):
        texts = (path.read_text(errors="replace") for path in source.glob("*.ipynb"))
        parent.preload(imported_modules("\n".join(texts)))
    return parent


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number
