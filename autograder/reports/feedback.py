"""Feedback pages, written where `nbgrader release_feedback` finds them."""

import base64
import json
import mimetypes
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from traitlets.config import Config

from autograder.course.course import Course
from autograder.course.standings import Standing, standings
from autograder.errors import UserError
from autograder.reports.cells import SECRET_REGIONS, Regions
from autograder.reports.feedback_page import feedback_page
from autograder.reports.files import write_whole

__all__ = ["feedback_page", "secret_regions", "write_feedback"]

STAMPS = ("timestamp.txt", "submission_secret.txt")
MOST_PICTURE_BYTES = 10 * 2**20
_PICTURE_FILE = re.compile(r'(<img(?: \w+="[^"]*")*? src=")([\w%./-]+)"')


def write_feedback(course: Course, assignment: str, student: str | None = None) -> list[Path]:
    """Write the pages of every graded student, or of one, and return their paths."""
    excluded = course.directory.student_id_exclude.split(",")
    pages, unreadable = [], []
    for standing in standings(course, assignment, student):
        if standing.student.id not in excluded:
            try:
                pages += _write_pages(course, assignment, standing)
            except FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError:
                unreadable.append(standing.student.id)
    if unreadable:
        raise UserError(
            f"The graded work of {', '.join(unreadable)} is missing or damaged, so has no new "
            f"feedback. Run `autograder grade {assignment} --force`, then this again."
        )
    return pages


def _write_pages(course: Course, assignment: str, standing: Standing) -> list[Path]:
    graded, submitted, folder = (
        course.path(step, assignment, standing.student.id)
        for step in ("autograded", "submitted", "feedback")
    )
    present = set(graded.iterdir())
    files: dict[str, bytes] = {}
    for each in standing.notebooks:
        path = graded / f"{each.name}.ipynb"
        # nbgrader gives zeros, and no file, for a notebook that was not handed in.
        notebook = json.loads(path.read_bytes()) if path in present else {"cells": []}
        page = feedback_page(
            notebook, standing, each.name, assignment, secret_regions(course.config)
        )
        page = _with_pictures(page, [course.path("release", assignment), submitted])
        files[f"{each.name}.html"] = page.encode()
    pages = [folder / name for name in files]
    files |= {name: (graded / name).read_bytes() for name in STAMPS if graded / name in present}

    shared = course.directory.groupshared
    mode = course.config.GenerateFeedback.get("permissions", 664 if shared else 644)
    folder.mkdir(parents=True, exist_ok=True)
    course.share_with_group(folder)
    # The stamps go last, so that an old page is never released as a new attempt's.
    for name in STAMPS:
        if name not in files:
            (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_whole(folder / name, content, int(str(mode), 8))
    return pages


def secret_regions(config: Config) -> Regions:
    """For `feedback_page`, since a course may choose its own delimiters."""
    tests, scheme = config.ClearHiddenTests, config.ClearMarkScheme
    (begin_tests, end_tests), (begin_scheme, end_scheme) = SECRET_REGIONS
    return (
        (
            tests.get("begin_test_delimeter", begin_tests),
            tests.get("end_test_delimeter", end_tests),
        ),
        (
            scheme.get("begin_mark_scheme_delimeter", begin_scheme),
            scheme.get("end_mark_scheme_delimeter", end_scheme),
        ),
    )


def _with_pictures(page: str, folders: list[Path]) -> str:
    """Put into the page the picture files that it names.

    They come from what the student was given or handed in, and never from what their code wrote.
    """
    room = MOST_PICTURE_BYTES

    def embed(found: re.Match[str]) -> str:
        nonlocal room
        for folder in folders:
            with suppress(OSError, ValueError, RuntimeError):  # no such file, or no such name
                path = (folder / unquote(found[2])).resolve()
                inside = path.is_relative_to(folder.resolve())
                if inside and path.is_file() and (size := path.stat().st_size) <= room:
                    room -= size
                    kind = mimetypes.guess_type(found[2])[0]
                    encoded = base64.b64encode(path.read_bytes()).decode()
                    return f'{found[1]}data:{kind};base64,{encoded}"'
        return found[0]

    return _PICTURE_FILE.sub(embed, page)
