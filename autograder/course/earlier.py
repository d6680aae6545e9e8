"""Keeping work that a later attempt replaces."""

import shutil
from itertools import count

from autograder.course.course import Course

EARLIER_ATTEMPTS = "earlier_attempts"


def put_away(course: Course, assignment: str, student: str) -> None:
    """Its graded copy and feedback go too: without timestamps, only that shows them to be stale."""
    kept = course.root / EARLIER_ATTEMPTS / assignment / student
    place = next(path for number in count(1) if not (path := kept / str(number)).exists())
    place.mkdir(parents=True)
    for step in ("feedback", "autograded", "submitted"):
        if (folder := course.path(step, assignment, student)).exists():
            shutil.move(folder, place / step)
