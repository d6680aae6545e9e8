"""How results reach the disk: a reader finds the old file or the new one, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from autograder.course.course import Course
from autograder.errors import UserError


@contextmanager
def _replacing(path: Path, mode: int) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, mode: int) -> None:
    with _replacing(path, mode) as file:
        file.write(content)


@contextmanager
def staff_file(course: Course, path: Path) -> Iterator[BinaryIO]:
    """A file for grades or right answers, at a path that the instructor may have chosen."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file. Give --output the name of the file to write.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _replacing(path, 0o660 if course.directory.groupshared else 0o600) as file:
        yield file
