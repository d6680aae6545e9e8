"""Writing a student's folder in `autograded/`, whole or not at all."""

import json
import math
import mmap
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import LimitOutput
from nbgrader.utils import is_locked, is_task

from autograder.course.course import Course
from autograder.course.ledger import Entry
from autograder.grading.autograded import OURS
from autograder.grading.submission import Graded, Plan
from autograder.sandbox.files import overlay, read_tree, write_tree


class Publisher:
    def __init__(self, course: Course, plan: Plan) -> None:
        self.course, self.plan = course, plan
        self.limit = course.configured(LimitOutput)
        permissions = course.converter_settings().permissions
        self.mode = int(str(permissions), 8)

    def publish(self, graded: Graded, submitted: Mapping[str, bytes], entry: Entry) -> None:
        folder = self.course.path("autograded", self.plan.assignment, graded.student)
        files = overlay(overlay(submitted, self.plan.files), graded.written)
        # nbgrader's later steps take every notebook there for one of the assignment's.
        files = {path: content for path, content in files.items() if ".ipynb/" not in f"{path}/"}
        others = {f"{m.name}.ipynb" for m in self.plan.masters if m.name not in graded.notebooks}
        if others and folder.is_dir():
            files = overlay(
                files, read_tree(folder, math.inf, lambda name: name not in others).files
            )
        notebooks = {
            f"{name}.ipynb": self._text(each, _stamp(entry.fingerprint, name in entry.as_stock_saw))
            for name, each in graded.notebooks.items()
        }
        replace_folder(self.course, folder, overlay(files, notebooks), self.mode)

    def is_from(self, fingerprint: str, student: str, notebook: str) -> bool:
        """False too if the file is gone, cut short or rewritten by stock nbgrader."""
        try:
            with (
                self._path(student, notebook).open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
            ):
                return content.rfind(fingerprint.encode()) >= 0  # it follows the cells
        except FileNotFoundError, ValueError:
            return False

    def is_as_stock_saw(self, entry: Entry, notebook: str, submitted: Mapping[str, bytes]) -> bool:
        """Whether the student's work is the same as in the copy that stock nbgrader left."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            old = json.loads(self._path(entry.student, notebook).read_bytes())
            if OURS in old["metadata"]:  # a run replaced it, and ended before its commit
                return bool(old["metadata"][OURS] == _stamp(entry.fingerprint, True))
            return _work(old) == _work(json.loads(submitted[f"{notebook}.ipynb"]))
        return False

    def _path(self, student: str, notebook: str) -> Path:
        return self.course.path("autograded", self.plan.assignment, student) / f"{notebook}.ipynb"

    def _text(self, notebook: dict[str, Any], stamp: dict[str, object]) -> bytes:
        notebook = notebook | {"metadata": notebook["metadata"] | {OURS: stamp}}
        if self.limit.enabled:
            notebook = notebook | {"cells": list(map(self._limited, notebook["cells"]))}
        return json.dumps(notebook).encode()

    def _limited(self, cell: dict[str, Any]) -> Any:
        if not any("text" in each or "traceback" in each for each in cell.get("outputs", ())):
            return cell
        return self.limit.preprocess_cell(nbformat.from_dict(cell), {}, 0)[0]


def _stamp(fingerprint: str, as_stock_saw: bool) -> dict[str, object]:
    return {"fingerprint": fingerprint} | ({"as_stock_saw": True} if as_stock_saw else {})


def _work(notebook: Any) -> list[str]:
    """The text of each cell that stock nbgrader leaves as the student wrote it."""
    cells = map(nbformat.from_dict, notebook["cells"])
    return ["".join(cell.source) for cell in cells if not (is_locked(cell) or is_task(cell))]


def replace_folder(course: Course, folder: Path, files: Mapping[str, bytes], mode: int) -> None:
    # Hidden names, so that nbgrader never takes what a killed run left for a submission.
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        if leftover.exists():
            shutil.rmtree(leftover)
    try:
        write_tree(new, files, mode)
    except BaseException:
        shutil.rmtree(new, ignore_errors=True)
        raise
    course.share_with_group(new)
    if folder.exists():
        folder.rename(old)
        new.rename(folder)
        shutil.rmtree(old)
    else:
        new.rename(folder)
