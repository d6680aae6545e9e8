"""Writing a student's folder in `autograded/`, whole or not at all."""

import json
import math
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import LimitOutput

from autograder.course.course import Course
from autograder.grading.autograded import OURS
from autograder.grading.submission import Graded, Plan
from autograder.sandbox.files import overlay, read_tree, write_tree


class Publisher:
    def __init__(self, course: Course, plan: Plan) -> None:
        self.course, self.plan = course, plan
        self.limit = course.configured(LimitOutput)
        permissions = course.converter_settings().permissions
        self.mode = int(str(permissions), 8)

    def publish(self, graded: Graded, submitted: Mapping[str, bytes], fingerprint: str) -> None:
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
            f"{name}.ipynb": self._text(each, fingerprint)
            for name, each in graded.notebooks.items()
        }
        replace_folder(self.course, folder, overlay(files, notebooks), self.mode)

    def is_from(self, fingerprint: str, student: str, notebook: str) -> bool:
        """False too if the file is gone, cut short or rewritten by stock nbgrader."""
        try:
            return fingerprint.encode() in self._read(student, notebook)
        except FileNotFoundError:
            return False

    def as_stock_saw(self, graded: Graded) -> set[str]:
        """The notebooks whose answers are those in the copy that stock nbgrader left."""
        same = set()
        for name, notebook in graded.notebooks.items():
            with suppress(OSError, ValueError, KeyError):
                old = json.loads(self._read(graded.student, name))
                if OURS not in old["metadata"] and _answers(old) == _answers(notebook):
                    same.add(name)
        return same

    def _read(self, student: str, notebook: str) -> bytes:
        folder = self.course.path("autograded", self.plan.assignment, student)
        return (folder / f"{notebook}.ipynb").read_bytes()

    def _text(self, notebook: dict[str, Any], fingerprint: str) -> bytes:
        stamp = {OURS: {"fingerprint": fingerprint}}
        notebook = notebook | {"metadata": notebook["metadata"] | stamp}
        if self.limit.enabled:
            notebook = notebook | {"cells": list(map(self._limited, notebook["cells"]))}
        return json.dumps(notebook).encode()

    def _limited(self, cell: dict[str, Any]) -> Any:
        if not any("text" in each or "traceback" in each for each in cell.get("outputs", ())):
            return cell
        return self.limit.preprocess_cell(nbformat.from_dict(cell), {}, 0)[0]


def _answers(notebook: Any) -> dict[str, str]:
    return {
        marks["grade_id"]: "".join(cell["source"])
        for cell in notebook["cells"]
        if (marks := cell["metadata"].get("nbgrader", {})).get("solution")
    }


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
