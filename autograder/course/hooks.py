"""What nbgrader_config.py names, so that stock commands and formgrader go through this engine."""

import weakref
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.course.course import Course
from autograder.course.masters import apply, release_steps
from autograder.course.release import vet
from autograder.course.session import grade_assignment
from autograder.course.standings import standings
from autograder.errors import UserError
from autograder.grading.pool import grade_locally
from autograder.reports.feedback_page import feedback_page
from autograder.sandbox.launch import WarmParent

_warm_parents: weakref.WeakKeyDictionary[Any, WarmParent] = weakref.WeakKeyDictionary()


def _converter(step: Any) -> Any:
    """The nbgrader converter that is running this step."""
    return step if hasattr(step, "coursedir") else _converter(step.parent)


def _course(step: Any) -> Course:
    converter = _converter(step)
    return Course(converter.coursedir, converter.config)


def _warm_parent(step: Any) -> WarmParent:
    """One for each converter, which lasts for a command or a press of a button."""
    converter = _converter(step)
    if converter not in _warm_parents:
        _warm_parents[converter] = WarmParent()
        weakref.finalize(converter, _warm_parents[converter].close)
    return _warm_parents[converter]


class Release(NbGraderPreprocessor):
    """Vets the assignment, then takes nbgrader's own steps."""

    vetted = ""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, assignment = _course(self), resources["nbgrader"]["assignment"]
        if self.vetted != assignment:
            with WarmParent() as parent:
                vet(course, assignment, parent)
            self.vetted = assignment
        for step in release_steps(course, [f"{__name__}.Release"]):
            nb, resources = apply(step, course, nb, resources)
        return nb, resources


class Grade(NbGraderPreprocessor):
    """Grades the notebook from `submitted/`, and hands nbgrader the result to write."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, facts = _course(self), resources["nbgrader"]
        assignment, student, notebook = facts["assignment"], facts["student"], facts["notebook"]
        scheduler = partial(grade_locally, _warm_parent(self), 1)
        outcome = grade_assignment(
            course, assignment, scheduler, students=[student], notebook=notebook, force=True
        )
        for result in outcome.graded[student]:
            for line in dict.fromkeys(result.repairs + result.flags):
                self.log.warning("%s: %s", student, line)
        if outcome.faults:
            raise UserError(" ".join(outcome.faults))
        path = course.path("autograded", assignment, student) / f"{notebook}.ipynb"
        graded = nbformat.read(path, 4)
        _make_writable(path.parent)
        return graded, resources


def _make_writable(folder: Path) -> None:
    """nbgrader has yet to write the notebooks, and then sets their permissions itself."""
    for path in folder.glob("*.ipynb"):
        path.chmod(0o600)


class Feedback(Exporter):
    """Writes the same page as `autograder feedback`."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: Any, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        facts = resources["nbgrader"]
        (standing,) = standings(_course(self), facts["assignment"], facts["student"])
        page = feedback_page(nb, standing, facts["notebook"], facts["assignment"])
        return page, resources | {"output_extension": self.file_extension}
