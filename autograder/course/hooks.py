"""What nbgrader_config.py names, so that stock commands and formgrader go through this engine."""

import shutil
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.course.course import Course
from autograder.course.masters import RELEASE_HOOK, apply, release_steps
from autograder.course.release import copied_files, vet
from autograder.course.session import grade_assignment
from autograder.course.source_cells import current_masters
from autograder.errors import UserError
from autograder.grading.pool import grade_locally
from autograder.reports.feedback import write_feedback
from autograder.sandbox.launch import WarmParent


@dataclass
class _Memory:
    """nbgrader makes its grading steps anew for each notebook, so this goes with the converter."""

    parent: WarmParent | None = None
    unwritten: dict[Path, str] = field(default_factory=dict)  # graded notebooks


_memories: weakref.WeakKeyDictionary[Any, _Memory] = weakref.WeakKeyDictionary()


def _converter(step: Any) -> Any:
    """The nbgrader converter that is running this step."""
    return step if hasattr(step, "coursedir") else _converter(step.parent)


def _course(step: Any) -> Course:
    converter = _converter(step)
    return Course(converter.coursedir, converter.config)


@contextmanager
def _warm_parent(converter: Any) -> Iterator[WarmParent]:
    """A class shares one. A press of formgrader's button leaves none running in the server."""
    memory = _memories[converter]
    if len(converter.assignments) == 1:
        with WarmParent() as parent:
            yield parent
        return
    if memory.parent is None:
        memory.parent = WarmParent()
        weakref.finalize(converter, memory.parent.close)
    yield memory.parent


def _remove(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


class Release(NbGraderPreprocessor):
    """Vets the assignment, then takes nbgrader's own steps."""

    vetted = ""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, assignment = _course(self), resources["nbgrader"]["assignment"]
        if self.vetted != assignment:
            try:
                with WarmParent() as parent:
                    vet(course, assignment, parent)
            except UserError:  # nbgrader has copied these already, and --notebook leaves them
                _remove(course.path("release", assignment), copied_files(course, assignment))
                raise
            if not _converter(self).no_database:
                with course.exclusively(), course.gradebook() as gradebook:
                    current_masters(course, gradebook, assignment)
            self.vetted = assignment
        for step in release_steps(course, [RELEASE_HOOK]):
            nb, resources = apply(step, course, nb, resources)
        return nb, resources


class Grade(NbGraderPreprocessor):
    """Grades a student's notebooks together, and hands them to nbgrader one by one to write."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, facts = _course(self), resources["nbgrader"]
        assignment, student = facts["assignment"], facts["student"]
        memory = _memories.setdefault(_converter(self), _Memory())
        folder = course.path("autograded", assignment, student)
        path = folder / f"{facts['notebook']}.ipynb"
        if path not in memory.unwritten:
            path.unlink()  # nbgrader's fresh copy, which must not pass for what a marker saw
            paths = [folder / f"{name}.ipynb" for name in self._grade(course, assignment, student)]
            memory.unwritten = {each: each.read_text() for each in paths}
            for each in paths:
                each.chmod(0o600)  # nbgrader writes it again, and then sets its permissions
        return nbformat.reads(memory.unwritten.pop(path), 4), resources

    def _grade(self, course: Course, assignment: str, student: str) -> list[str]:
        with _warm_parent(_converter(self)) as parent:
            outcome = grade_assignment(
                course,
                assignment,
                partial(grade_locally, parent, 1),
                students=[student],
                notebook=course.directory.notebook_id,
                force=True,
            )
        for result in outcome.graded[student]:
            for line in dict.fromkeys(result.repairs + result.flags):
                self.log.warning("%s: %s", student, line)
        if outcome.faults:
            raise UserError(" ".join(outcome.faults))
        return [result.name for result in outcome.graded[student]]


class Feedback(Exporter):
    """Writes the same pages as `autograder feedback`, and leaves nothing else beside them."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: Any, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        course, facts = _course(self), resources["nbgrader"]
        graded, folder = (
            course.path(step, facts["assignment"], facts["student"])
            for step in ("autograded", "feedback")
        )
        # nbgrader has copied the files that the student's code wrote, which may hold hidden tests.
        _remove(folder, (path.name for path in graded.iterdir()))
        write_feedback(course, facts["assignment"], facts["student"])
        page = folder / f"{facts['notebook']}.html"
        page.chmod(0o600)  # as in Grade
        return page.read_bytes().decode(), resources | {"output_extension": self.file_extension}
