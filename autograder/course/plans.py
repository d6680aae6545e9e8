"""Gathers from a course all that grading an assignment needs."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import filterfalse
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import Execute

from autograder.course.course import STEPS, Course
from autograder.course.enrolment import aliases
from autograder.course.settings import MEGABYTE
from autograder.course.standings import roster
from autograder.course.submitted import name_matcher
from autograder.errors import UserError
from autograder.grading.kernels import kernel_of
from autograder.grading.master import Master
from autograder.grading.rubrics import PACKAGE, TRIPWIRE_SIGN
from autograder.grading.submission import Limits, Plan
from autograder.rubric.check import plain_id
from autograder.sandbox.policy import Kernel, Policy, personal_folders


def make_plan(
    course: Course,
    assignment: str,
    masters: tuple[Master, ...],
    confined: bool,
    known_as: Mapping[str, frozenset[str]] | None = None,
) -> Plan:
    settings, execute = course.settings, course.configured(Execute)
    has_timeout = execute.timeout is not None and execute.timeout > 0
    notebook_seconds = settings.notebook_timeout
    if has_timeout and "notebook_timeout" not in course.config.Autograder:
        notebook_seconds = max(notebook_seconds, execute.timeout)
    kept = students_own_files(course, assignment)
    files = source_files(course, assignment)
    return Plan(
        assignment,
        masters,
        files={path: files[path] for path in files if path not in kept},
        solutions=solution_files(course),
        solution_data=solution_data(course),
        home=str(course.root),
        kernels={
            master.name: kernel
            for master in masters
            if (kernel := _kernel(master, execute.kernel_name or master.kernel))
        },
        roster=known_as or {},
        limits=Limits(
            execute.timeout if has_timeout else notebook_seconds,
            notebook_seconds,
            int(settings.max_notebook_mb * MEGABYTE),
        ),
        policy=Policy(
            settings.memory_mb * MEGABYTE,
            settings.disk_mb * MEGABYTE,
            settings.max_tasks,
            secrets=_secrets(course),
            readable=tuple(str(course.root / Path(p).expanduser()) for p in settings.readable),
            environment=dict(settings.environment),
            confined=confined,
        ),
    )


def students_own_files(course: Course, assignment: str) -> set[str]:
    """Those of the source's files that students edit, and that are not put back for grading."""
    listed = course.converter_settings().exclude_overwriting.get(assignment, [])
    return {str(Path(path)) for path in listed}


def source_files(course: Course, assignment: str) -> dict[str, bytes]:
    """What belongs beside the notebooks."""
    return _files(course.path("source", assignment), *course.directory.ignore, "*.ipynb")


def _files(folder: Path, *ignored: str) -> dict[str, bytes]:
    """nbgrader's own search ignores nothing once a folder's name has brackets."""
    matches = name_matcher(ignored).match
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filterfalse(matches, folders)
        for path in (Path(parent, name) for name in filterfalse(matches, names)):
            found[str(path.relative_to(folder))] = path.read_bytes()
    return dict(sorted(found.items()))


def solution_files(course: Course) -> dict[str, bytes]:
    paths = sorted((course.root / PACKAGE).rglob("[!.]*.py"))
    return {str(path.relative_to(course.root)): path.read_bytes() for path in paths}


def solution_data(course: Course) -> dict[str, bytes]:
    """The other files of `solutions/`, which a rubric may read. Sample answers decide no mark."""
    found = _files(course.root / PACKAGE, ".*", "*.py", "__pycache__")
    return {f"{PACKAGE}/{path}": found[path] for path in found if not path.startswith("samples/")}


def known_ids(gradebook: Any, submitters: Iterable[str]) -> dict[str, frozenset[str]]:
    """Who goes by each id, email or LMS id."""
    owners = defaultdict(set)
    names = [(student, student) for student in submitters]
    for each in roster(gradebook):
        names += [(each.id, name) for name in (each.id, each.email, each.lms_user_id) if name]
    names += [(who, name) for who, kinds in aliases(gradebook).items() for name in kinds.values()]
    for student, name in names:
        owners[plain_id(name)].add(student)
    return {name: frozenset(students) for name, students in owners.items() if name}


def _secrets(course: Course) -> tuple[str, ...]:
    exchange = course.configured(Exchange, coursedir=course.directory)
    paths = [course.root, course.root / PACKAGE, Path(exchange.root), Path(exchange.cache)]
    paths += [course.root / getattr(course.directory, f"{step}_directory") for step in STEPS]
    paths += personal_folders()
    if database := course.database_file():
        paths += [Path(f"{database}{ending}") for ending in ("", "-journal", "-wal")]
    return tuple(str(path.absolute()) for path in paths)


def _kernel(master: Master, name: str) -> Kernel | None:
    """None where the forked shell will do: for Python, unless another environment's is named."""
    if any(TRIPWIRE_SIGN in cell.graded for cell in master.cells):
        return None
    try:
        spec = KernelSpecManager().get_kernel_spec(name)
    except NoSuchKernel:
        if master.is_python:
            return None
        raise UserError(
            f"{master.name}.ipynb needs the Jupyter kernel {name!r}, which is not installed here."
        ) from None
    kernel = kernel_of(spec)
    is_ours = Path(kernel.command[0]).parent == Path(sys.executable).parent
    return None if spec.language == "python" and is_ours else kernel
