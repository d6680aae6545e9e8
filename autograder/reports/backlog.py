"""Work that is handed in, and that the gradebook's marks are not about."""

import os
from collections.abc import Mapping
from datetime import datetime

from autograder.course.course import Course
from autograder.grading.submission import TIMESTAMP

NOT_GRADED, RESUBMITTED = "not graded", "the latest attempt is not graded"


def backlog(
    course: Course, assignment: str, graded: Mapping[str, datetime | None]
) -> dict[str, str]:
    """The reason for each such student. `graded` has the timestamps that are in the gradebook."""
    # A whole term has tens of thousands of folders, so their paths are kept as plain text.
    submitted, copy = (
        str(course.path(step, assignment, "\0")) for step in ("submitted", "autograded")
    )
    found = {}
    for who in course.students_in("submitted", assignment):
        if who not in graded:
            found[who] = NOT_GRADED
        elif not _is_graded(submitted.replace("\0", who), copy.replace("\0", who), graded[who]):
            found[who] = RESUBMITTED
    return found


def _is_graded(submitted: str, copy: str, recorded: datetime | None) -> bool:
    """As formgrader sees it: there is a graded copy, of the attempt with this timestamp."""
    stamp = _stamp(submitted)
    is_recorded = recorded and stamp == f"{recorded.isoformat(' ', 'microseconds')} UTC".encode()
    return os.access(copy, os.F_OK) and bool(is_recorded or stamp == _stamp(copy))


def _stamp(folder: str) -> bytes:
    try:
        file = os.open(f"{folder}/{TIMESTAMP}", os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.read(file, 200).strip()
        finally:
            os.close(file)
    except OSError:
        return b""
