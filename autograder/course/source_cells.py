"""Keeps the gradebook's copy of each source notebook in step with `source/`."""

import json
from importlib.metadata import version
from typing import Any

import nbformat
from nbgrader import api
from nbgrader.preprocessors import IncludeHeaderFooter, InstantiateTests, SaveCells
from sqlalchemy import select
from traitlets.config.loader import LazyConfigValue

from autograder.course import records
from autograder.course.course import Course
from autograder.course.fingerprints import fingerprint, fingerprint_of_files
from autograder.course.masters import (
    Prepared,
    apply,
    prepare,
    release_steps,
    resources_for,
    source_notebooks,
)
from autograder.course.plans import source_files
from autograder.errors import UserError
from autograder.grading.master import Master, Role


def current_masters(course: Course, gradebook: Any, assignment: str) -> tuple[Master, ...]:
    """Each is prepared again only when it has changed, since AUTOTEST needs a kernel for that."""
    gradebook.update_or_create_assignment(assignment)
    shared = _shared_inputs(course, assignment)
    paths = source_notebooks(course, assignment)
    _forget_other_notebooks(gradebook, assignment, {path.stem for path in paths})
    masters = []
    for path in paths:
        mark = fingerprint(shared, path.read_bytes())
        stored = records.load(gradebook, records.masters, records.masters.c.fingerprint == mark)
        known = stored.get(_notebook_id(gradebook, assignment, path.stem))
        prepared = Prepared.from_dict(known[1]) if known else prepare(course, assignment, path)
        if not _is_saved(gradebook, assignment, prepared):
            _save(course, gradebook, assignment, prepared)
            known = None
        if not known:
            row = _notebook_id(gradebook, assignment, path.stem), mark, prepared
            records.store(gradebook, records.masters, [row])
            gradebook.db.commit()
        masters.append(prepared.master)
    return tuple(masters)


def _forget_other_notebooks(gradebook: Any, assignment: str, names: set[str]) -> None:
    for notebook in list(gradebook.find_assignment(assignment).notebooks):
        if notebook.name not in names:
            if notebook.num_submissions:
                raise UserError(
                    f"{assignment} has lost {notebook.name}.ipynb, which graded work refers to. "
                    "Put it back; to drop its questions, give them 0 points."
                )
            gradebook.remove_notebook(notebook.name, assignment)


def _shared_inputs(course: Course, assignment: str) -> str:
    """All else that decides what release makes of a notebook. AUTOTEST reads modules and data."""
    frame = course.configured(IncludeHeaderFooter)
    templates = course.configured(InstantiateTests).autotest_filename
    paths = [course.root / name for name in (frame.header, frame.footer, templates) if name]
    sections = [
        kind.__name__ for step in release_steps(course) for kind in getattr(step, "__mro__", ())
    ]
    settings = [(name, course.config.get(name, {})) for name in sections]
    return fingerprint(
        version("autograder"),
        json.dumps(settings, sort_keys=True, default=_described),
        fingerprint_of_files(source_files(course, assignment)),
        *(path.read_bytes() for path in paths if path.is_file()),
    )


def _described(setting: object) -> object:
    """For what JSON cannot hold. A lazy value is what `c.Class.name.update(...)` leaves."""
    return setting.to_dict() if isinstance(setting, LazyConfigValue) else type(setting).__name__


def _notebook_id(gradebook: Any, assignment: str, name: str) -> str:
    query = select(api.Notebook.id).join(api.Assignment)
    query = query.where(api.Assignment.name == assignment, api.Notebook.name == name)
    return str(gradebook.db.execute(query).scalar() or "")


def _is_saved(gradebook: Any, assignment: str, prepared: Prepared) -> bool:
    master = prepared.master
    if not _notebook_id(gradebook, assignment, master.name):
        return False
    gradebook.db.expire_all()
    saved = gradebook.find_notebook(master.name, assignment)
    cells = [cell for cell in master.cells if cell.role is not Role.PLAIN]
    return (
        {cell.name: cell.source for cell in saved.source_cells},
        {cell.name: cell.max_score for cell in saved.grade_cells + saved.task_cells},
        {cell.name for cell in saved.solution_cells},
    ) == (
        {cell.name: cell.graded for cell in cells},
        {cell.name: cell.points for cell in cells if cell.is_scored},
        {cell.name for cell in cells if cell.is_answer},
    )


def _save(course: Course, gradebook: Any, assignment: str, prepared: Prepared) -> None:
    name = prepared.master.name
    if _notebook_id(gradebook, assignment, name):
        _make_room(gradebook, assignment, prepared.master)
    gradebook.db.commit()
    notebook = nbformat.from_dict(prepared.for_gradebook)
    apply(SaveCells, course, notebook, resources_for(course, assignment, name))


def _make_room(gradebook: Any, assignment: str, master: Master) -> None:
    """Once work is graded SaveCells refuses new cells, though adding one loses nothing."""
    saved = gradebook.find_notebook(master.name, assignment)
    if not saved.num_submissions:
        return
    kinds: tuple[tuple[str, set[Role], dict[str, object]], ...] = (
        ("grade", {Role.TEST, Role.MANUAL}, {"cell_type": "code", "max_score": 0}),
        ("task", {Role.TASK}, {"cell_type": "code", "max_score": 0}),
        ("solution", {Role.ANSWER, Role.MANUAL}, {}),
        ("source", set(Role) - {Role.PLAIN}, {"cell_type": "code"}),
    )
    added = []
    for kind, roles, fields in kinds:
        old = {cell.name for cell in getattr(saved, f"{kind}_cells")}
        new = {cell.name for cell in master.cells if cell.role in roles}
        if (gone := old - new) and kind != "source":
            raise UserError(
                f"{master.name}.ipynb has lost or changed the kind of {', '.join(sorted(gone))}, "
                "which graded work refers to. Put it back; to drop a question, give it 0 points."
            )
        added += [(kind, name, fields) for name in new - old]
    # No mark refers to a read-only cell, so one may go.
    for cell in saved.source_cells:
        if cell.name not in {each.name for each in master.cells}:
            gradebook.db.delete(cell)
    for kind, name, fields in added:
        getattr(gradebook, f"add_{kind}_cell")(name, master.name, assignment, **fields)
