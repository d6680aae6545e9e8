"""Keeps the gradebook's copy of each source notebook in step with `source/`."""

from pathlib import Path
from typing import Any

import nbformat
from nbgrader import api
from nbgrader.preprocessors import IncludeHeaderFooter, SaveCells
from sqlalchemy import select

from autograder.course import records
from autograder.course.course import Course
from autograder.course.fingerprints import fingerprint
from autograder.course.masters import Prepared, apply, prepare, resources_for, source_notebooks
from autograder.errors import UserError
from autograder.grading.master import Master, Role

RELEASE_SETTINGS = (
    *("ClearHiddenTests", "ClearMarkScheme", "ClearSolutions", "IncludeHeaderFooter"),
    *("InstantiateTests", "LockCells"),
)


def current_masters(course: Course, gradebook: Any, assignment: str) -> tuple[Master, ...]:
    """Each is prepared again only when it has changed, since AUTOTEST needs a kernel for that."""
    records.create_tables(gradebook)
    gradebook.update_or_create_assignment(assignment)
    shared = _shared_inputs(course, assignment)
    masters = []
    for path in source_notebooks(course, assignment):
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


def _shared_inputs(course: Course, assignment: str) -> str:
    frame = IncludeHeaderFooter(parent=course)
    paths = [course.root / name for name in (frame.header, frame.footer, "autotests.yml") if name]
    paths += sorted(filter(_is_input, course.path("source", assignment).rglob("*")))
    settings = [
        (section, name, value)
        for section in RELEASE_SETTINGS
        for name, value in sorted(course.config[section].items())
        if isinstance(value, str | bool) or name == "code_stub"
    ]
    return fingerprint(settings, *(path.read_bytes() for path in paths if path.is_file()))


def _is_input(path: Path) -> bool:
    """AUTOTEST's results may depend on the assignment's modules and data."""
    return path.suffix not in (".ipynb", ".pyc")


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
    for kind, roles, fields in (
        ("source", set(Role) - {Role.PLAIN}, {"cell_type": "code"}),
        ("grade", {Role.TEST, Role.MANUAL}, {"cell_type": "code", "max_score": 0}),
        ("task", {Role.TASK}, {"cell_type": "code", "max_score": 0}),
        ("solution", {Role.ANSWER, Role.MANUAL}, {}),
    ):
        old = {cell.name for cell in getattr(saved, f"{kind}_cells")}
        new = {cell.name for cell in master.cells if cell.role in roles}
        if gone := old - new:
            raise UserError(
                f"{master.name}.ipynb has lost or changed the kind of {', '.join(sorted(gone))}, "
                "which graded work refers to. Put it back; to drop a question, give it 0 points."
            )
        for name in new - old:
            getattr(gradebook, f"add_{kind}_cell")(name, master.name, assignment, **fields)
