"""Making the students' version, through nbgrader, once the assignment is shown to be sound."""

import glob
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from nbgrader.utils import capture_log, find_all_files, temp_attrs

from autograder.course.course import Course
from autograder.course.leaks import leaks
from autograder.course.masters import prepare, release_steps, source_notebooks
from autograder.course.plans import make_plan, students_own_files
from autograder.course.source_cells import current_masters
from autograder.errors import UserError
from autograder.grading.handed_in import as_released, notebook_files, with_model_answers
from autograder.grading.master import Role
from autograder.grading.pool import grade_locally
from autograder.grading.result import Mark
from autograder.grading.rubrics import PACKAGE, TRIPWIRE, TRIPWIRE_SIGN, load_rubrics
from autograder.grading.submission import Plan, Submission
from autograder.sandbox.confine import obstacle
from autograder.sandbox.launch import WarmParent


def plan_from_source(course: Course, assignment: str) -> Plan:
    """For running the instructor's own code: with no gradebook, and sandboxed where possible."""
    paths = source_notebooks(course, assignment)
    masters = tuple(prepare(course, assignment, path).master for path in paths)
    return make_plan(course, assignment, masters, confined=not obstacle())


def vet(course: Course, assignment: str, parent: WarmParent) -> Plan:
    """Raises UserError, with every reason, if the assignment should not go out."""
    if glob.escape(folder := str(course.path("source", assignment))) != folder:
        raise UserError(f"nbgrader cannot release from {folder}. Take [, * and ? out of that path.")
    plan = plan_from_source(course, assignment)
    files = copied_files(course, assignment)
    models = instructors_files(course, assignment)
    if wrong_marks := list(_wrong_marks(plan, files, models, parent)):
        wrong_marks += [
            f"If students complete {name}, put the finished file at {PACKAGE}/{assignment}/{name}."
            for name in sorted(students_own_files(course, assignment) - models.keys())
        ]
    clearing = course.configured(ClearSolutions)
    stubs = [*clearing.code_stub.values(), clearing.text_stub]
    hidden = leaks(plan, files, _delimiters(course), stubs)
    problems = [*hidden, *_missing_tripwires(plan), *wrong_marks]
    if problems:
        raise UserError("\n  ".join([f"{assignment} was not released:", *problems]))
    return plan


def release(course: Course, assignment: str, parent: WarmParent) -> Path:
    vet(course, assignment, parent)
    with course.exclusively(), course.gradebook() as gradebook:
        current_masters(course, gradebook, assignment)
        gradebook.db.commit()
        with temp_attrs(course.directory, assignment_id=assignment):
            generator = GenerateAssignment(coursedir=course.directory, parent=course)
            generator.force, generator.preprocessors = True, release_steps(course)
            outcome = capture_log(generator)
    if not outcome["success"]:
        raise UserError(f"nbgrader could not release {assignment}:\n{outcome['error']}")
    return course.path("release", assignment)


def copied_files(course: Course, assignment: str) -> dict[str, bytes]:
    """What nbgrader will copy into `release/`, even where it misses a file that it should skip."""
    folder = course.path("source", assignment)
    found = map(Path, find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(found)}


def _delimiters(course: Course) -> list[tuple[str, str]]:
    steps = {"solution": ClearSolutions, "test": ClearHiddenTests, "mark_scheme": ClearMarkScheme}
    return [
        (getattr(step, f"begin_{kind}_delimeter"), getattr(step, f"end_{kind}_delimeter"))
        for kind, step in zip(steps, map(course.configured, steps.values()), strict=True)
    ]


def instructors_files(course: Course, assignment: str) -> dict[str, bytes]:
    """The instructor's versions of the files that students edit."""
    folder = course.root / PACKAGE / assignment
    names = students_own_files(course, assignment)
    return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}


def _missing_tripwires(plan: Plan) -> Iterator[str]:
    rubrics = load_rubrics(plan)
    for cell in (cell for master in plan.masters for cell in master.cells):
        if rubrics.for_cell(cell) and TRIPWIRE_SIGN not in cell.graded:
            yield f"{cell.name} has a rubric, so it must begin with these lines:\n{TRIPWIRE}"


def _wrong_marks(
    plan: Plan, files: dict[str, bytes], model_files: dict[str, bytes], parent: WarmParent
) -> Iterator[str]:
    # The nameless student owns the blank id that both notebooks hold.
    submissions = [
        Submission("", files | model_files | notebook_files(plan.masters, with_model_answers)),
        Submission("", files | notebook_files(plan.masters, as_released)),
    ]
    model, blank = grade_locally(parent, 1, plan, submissions, len(submissions))
    for master, full, empty in zip(plan.masters, model.results, blank.results, strict=True):
        tests = {cell.name for cell in master.cells if cell.role is Role.TEST}
        yield from full.faults + empty.faults
        short = [mark for mark in full.marks if mark.name in tests and mark.score != mark.points]
        for mark in short:
            yield f"The model answer {_earns(mark)}. {mark.shortfall or ' '.join(full.flags)}"
        if short:
            yield from islice(_errors(master.name, model.notebooks[master.name]), 1)
        yield from (f"A blank notebook {_earns(mark)}." for mark in empty.marks if mark.score)


def _errors(name: str, notebook: dict[str, Any]) -> Iterator[str]:
    """A test often fails only because a cell above it did, say on a file outside the sandbox."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if output["output_type"] == "error":
                yield f"The first error in {name}.ipynb: {output['ename']}: {output['evalue']}"


def _earns(mark: Mark) -> str:
    return f"earns {mark.score or 0:g} of {mark.points:g} in {mark.name}"
