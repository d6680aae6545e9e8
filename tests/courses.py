"""Small courses for tests, with the real nbgrader and the real sandbox."""

import json
import shutil
import textwrap
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook

from autograder.course.course import Course
from autograder.course.masters import prepare
from autograder.course.session import grade_assignment
from autograder.course.standings import standings
from autograder.grading.handed_in import notebook_files
from autograder.grading.pool import grade_locally
from autograder.grading.rubrics import TRIPWIRE

REPOSITORY = Path(__file__).parents[1]
PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cell(source, name=None, kind="code", **flags):
    made = {"cell_type": kind, "metadata": {}, "source": textwrap.dedent(source).strip("\n")}
    if name:
        defaults = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        made["metadata"]["nbgrader"] = defaults | {"grade_id": name, "schema_version": 3} | flags
    return made | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def locked(name, source):
    return cell(source, name, locked=True)


def answer(name, source):
    """With no solution region, nbgrader replaces the whole cell by its stub."""
    return cell(source, name, solution=True)


def scored(name, points, visible="", hidden=""):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return cell(visible + region, name, grade=True, locked=True, points=points)


def judged(question, points, self_check=""):
    source = f"{TRIPWIRE}\n{self_check}"
    return cell(source, f"{question}_test", grade=True, locked=True, points=points)


def written(name, points):
    return cell("Because.", name, "markdown", grade=True, solution=True, points=points)


def notebook_text(cells, kernel=PYTHON):
    cells = [each | {"id": f"c{number}"} for number, each in enumerate(cells)]
    metadata = {"kernelspec": kernel}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


@cache
def _empty_gradebook():
    """Making one runs alembic, which takes a second."""
    with TemporaryDirectory() as folder:
        Gradebook(f"sqlite:///{folder}/gradebook.db").close()
        return Path(folder, "gradebook.db").read_bytes()


class SmallCourse:
    """One assignment, `ps`, with one notebook, `ps.ipynb`."""

    def __init__(self, root, cells, rubric="", config="", kernel=PYTHON):
        self.root, self.kernel = Path(root), kernel
        self.write("nbgrader_config.py", f"c.CourseDirectory.course_id = 'small'\n{config}")
        self.write("gradebook.db", _empty_gradebook())
        self.set_source(cells)
        if rubric:
            self.write("solutions/rubrics/ps.py", textwrap.dedent(rubric))

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def set_source(self, cells):
        self.write("source/ps/ps.ipynb", notebook_text(cells, self.kernel))
        self._master = None

    def use_hooks(self):
        """Add the repository's own config, which sends stock nbgrader through the engine."""
        own = (self.root / "nbgrader_config.py").read_text()
        self.write("nbgrader_config.py", (REPOSITORY / "nbgrader_config.py").read_text() + own)

    def load(self):
        return Course.load(self.root)

    def submit(self, student, answers=None, files=None, model=False):
        """`answers` maps a grade_id, or a plain cell's whole text, to the student's text."""
        self._master = self._master or prepare(self.load(), "ps", self.root / "source/ps/ps.ipynb")

        def text_of(each):
            default = each.model if model and each.is_answer else each.released
            return textwrap.dedent((answers or {}).get(each.name or each.released, default))

        folder = f"submitted/{student}/ps"
        shutil.rmtree(self.root / folder, ignore_errors=True)
        own = notebook_files([self._master.master], text_of) | (files or {})
        for path, content in ({"timestamp.txt": "2027-01-02 12:00:00.000000 UTC"} | own).items():
            self.write(f"{folder}/{path}", content)

    def grade(self, parent, jobs=1, **options):
        return grade_assignment(self.load(), "ps", partial(grade_locally, parent, jobs), **options)

    def standings(self):
        return {each.student.id: each for each in standings(self.load(), "ps")}

    def marks(self, student):
        return {mark.name: mark for mark in self.standings()[student].notebooks[0].result.marks}

    def scores(self, student):
        return {name: mark.score for name, mark in self.marks(student).items()}

    def autograded(self, student):
        return (self.root / f"autograded/{student}/ps/ps.ipynb").read_text()
