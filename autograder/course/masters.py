"""The source notebooks, put through nbgrader's own release steps without writing anything."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from autograder.course.course import Course
from autograder.errors import UserError
from autograder.grading.master import Master, MasterCell, Role

RELEASE_HOOK = "autograder.course.hooks.Release"


@dataclass(frozen=True)
class Prepared:
    master: Master
    for_gradebook: dict[str, Any]  # the notebook as nbgrader's SaveCells would see it

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Prepared:
        cells = [MasterCell(**c | {"role": Role(c["role"])}) for c in stored["master"]["cells"]]
        return cls(Master(**stored["master"] | {"cells": tuple(cells)}), stored["for_gradebook"])


def release_steps(course: Course, listed: Sequence[Any] = ()) -> list[Any]:
    """The course's GenerateAssignment.preprocessors, with nbgrader's own for our hook."""
    stock = GenerateAssignment.class_traits()["preprocessors"].default()
    generator = course.configured(GenerateAssignment, coursedir=course.directory)
    configured = listed or generator.preprocessors
    parts = [stock if dotted_name(each) == RELEASE_HOOK else [each] for each in configured]
    steps = [step for part in parts for step in part]
    try:
        return [import_item(step) if isinstance(step, str) else step for step in steps]
    except ImportError as error:
        raise UserError(
            f"A step in GenerateAssignment.preprocessors is missing: {error}"
        ) from error


def dotted_name(step: Any) -> str:
    """The config may give a step by that, or as a class, a function or an instance."""
    if isinstance(step, str):
        return step
    return f"{step.__module__}.{getattr(step, '__name__', type(step).__name__)}"


def source_notebooks(course: Course, assignment: str) -> list[Path]:
    return sorted(course.path("source", assignment).glob("[!.]*.ipynb"))


def resources_for(course: Course, assignment: str, notebook: str) -> dict[str, Any]:
    facts = {"student": ".", "assignment": assignment, "notebook": notebook}
    return {
        "metadata": {"name": notebook, "path": str(course.path("source", assignment))},
        "nbgrader": facts | {"db_url": course.directory.db_url},
        "unique_key": notebook,
    }


def prepare(course: Course, assignment: str, path: Path) -> Prepared:
    try:
        with contextlib.chdir(course.root):  # headers and footers are named from there
            return _prepare(course, resources_for(course, assignment, path.stem), path)
    except Exception as error:
        cause = error.__context__ or error
        reason = f"{type(cause).__name__}: {str(cause).strip()[:500]}"
        if isinstance(cause, SchemaTooOldError):
            reason += ". Back up the course and run `nbgrader update .` there."
        raise UserError(f"nbgrader cannot release {path}. {reason}") from error


def _prepare(course: Course, resources: dict[str, Any], path: Path) -> Prepared:
    notebook = nbformat.read(path, 4)
    models: dict[object, tuple[Any, str]] = {}
    graded: dict[object, tuple[Any, str]] = {}
    for_gradebook = None
    for step in release_steps(course):
        if isinstance(step, type) and issubclass(step, ClearSolutions):
            models = _texts(notebook)
        if isinstance(step, type) and issubclass(step, SaveCells):
            graded = _texts(notebook)
            for_gradebook = _plain(notebook)
        else:
            notebook, resources = apply(step, course, notebook, resources)
    cells = [
        _master_cell(
            cell, *(texts.get(_key(cell), (cell, cell.source))[1] for texts in (graded, models))
        )
        for cell in notebook.cells
    ]
    master = Master(path.stem, tuple(cells), _plain(notebook.metadata))
    return Prepared(master, for_gradebook or _plain(notebook))


def _texts(notebook: Any) -> dict[object, tuple[Any, str]]:
    """Each cell is kept beside its text, so that no later cell gets its identity."""
    return {_key(cell): (cell, cell.source) for cell in notebook.cells}


def _key(cell: Any) -> object:
    """nbgrader's steps change cells in place, but a course's own step may copy them."""
    return id(cell) if _role(cell) is Role.PLAIN else cell.metadata.nbgrader.get("grade_id")


def apply(step: Any, course: Course, notebook: Any, resources: Any) -> Sequence[Any]:
    preprocessor = step(parent=course) if isinstance(step, type) else step
    return tuple(preprocessor(notebook, resources))


def _plain(node: Any) -> dict[str, Any]:
    return dict(json.loads(json.dumps(node)))


def _master_cell(cell: Any, graded: str, model: str) -> MasterCell:
    marks = cell.metadata.get("nbgrader", {})
    role = _role(cell)
    return MasterCell(
        kind=cell.cell_type,
        role=role,
        released=cell.source,
        graded=graded,
        model=model,
        name=marks["grade_id"] if role is not Role.PLAIN else "",
        points=float(marks.get("points", 0) or 0),
        id=cell.get("id", ""),
        metadata=_plain(cell.metadata),
        attachments=_plain(cell.get("attachments", {})),
    )


def _role(cell: Any) -> Role:
    if utils.is_task(cell):
        return Role.TASK
    if utils.is_solution(cell):
        return Role.MANUAL if utils.is_grade(cell) else Role.ANSWER
    if utils.is_grade(cell):
        return Role.TEST
    return Role.LOCKED if utils.is_locked(cell) else Role.PLAIN
