"""Each way of grading a class, as a function that times it once and checks its scores."""

import json
import os
import pickle
import shutil
import sys
from pathlib import Path

from autograder.grading.pool import usable_cores
from autograder.grading.rubrics import load_rubrics
from autograder.sandbox.launch import MALLOC_SETTINGS, SINGLE_THREADED
from autograder.sandbox.parent import REHEARSALS
from autograder.sandbox.preload import imported_modules
from autograder.simulation.students import Effort
from tests.benchmark.timing import AUTOGRADER, NBGRADER, Time, timed

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in SINGLE_THREADED}


def with_autograder(classes, size):
    """Returns the time, the graded course, and how many marks were checked."""
    students = classes.students(size)
    folder = classes.copy_with(students)
    time = timed([AUTOGRADER, "grade", classes.assignment], folder)
    return time, folder, classes.check_gradebook(folder, students)


def with_nbgrader(classes, size, processes=1):
    """Each process has its share of the class and a gradebook of its own, so that none waits."""
    shares = [classes.students(size, part, processes) for part in range(min(processes, size))]
    folders = [classes.copy_with(students) for students in shares]
    time = timed([NBGRADER, "autograde", classes.assignment], *folders, **ONE_THREAD)
    for folder, students in zip(folders, shares, strict=True):
        classes.check_gradebook(folder, students)
    return time, folders[0]


def with_otter(classes, size):
    """`otter run` takes one submission at a time, and runs its tests after the last cell."""
    otter, students = Path(shutil.which("otter")), classes.students(size)
    folder = classes.copy_with([])
    (folder / "tests").mkdir()
    for name, cell in classes.tests.items():
        test = {"name": name, "points": cell.points}
        test["suites"] = [{"type": "doctest", "cases": [{"code": f">>> exec({cell.graded!r})"}]}]
        (folder / "tests" / f"{name}.py").write_text(f"OK_FORMAT = True\ntest = {test!r}\n")
    # Its kernel has to be the one that has Otter installed.
    environment = ONE_THREAD | {"PATH": f"{otter.resolve().parent}:{os.environ['PATH']}"}
    timed([otter, "generate", "--tests-dir", "tests"], folder, **environment)
    seconds, totals = 0.0, []
    for student in students:
        notebook = json.loads(*student.notebooks.values())
        notebook["cells"] = [c for c in notebook["cells"] if _grade_id(c) not in classes.tests]
        (folder / "work.ipynb").write_text(json.dumps(notebook))
        seconds += timed([otter, "run", "work.ipynb"], folder, **environment).seconds
        results = json.loads((folder / "results.json").read_text())
        totals.append(sum(test.get("score", 0) for test in results["tests"]))
    classes.check_totals("Otter", students, totals)
    return Time(seconds)


def at_the_limit(classes, size):
    students, folder = classes.students(size), classes.copy_with([])
    job = limit_job(classes, students)
    (folder / "job.pickle").write_bytes(pickle.dumps(job))
    malloc = ":".join(f"glibc.malloc.{setting}" for setting in MALLOC_SETTINGS)
    words = [sys.executable, "-P", Path(__file__).with_name("limit.py"), "job.pickle"]
    time = timed(words, folder, MPLBACKEND="agg", GLIBC_TUNABLES=malloc, **ONE_THREAD)
    if not load_rubrics(classes.plan).by_cell:
        totals = json.loads((folder / "totals.json").read_text())
        classes.check_totals("The limit", students, totals)
    return time


def limit_job(classes, students):
    rubrics, calls = load_rubrics(classes.plan), {}

    def step(student, cell, source):
        if not (rubric := rubrics.for_cell(cell)):
            return (cell.graded if cell.name in classes.tests else source), int(cell.points), []
        name, groups = rubric.question.name, {}
        if rubric.scoring.is_function:
            # The judge stops practising at the first failure: take that to be the first group.
            is_right = student.answers[name].effort is Effort.RIGHT
            practice = rubric.practice.groups[: None if is_right else 1]
            groups = dict(enumerate([*rubric.scoring.groups, *practice]))
        calls.update({(name, number): group.calls for number, group in groups.items()})
        return source, 0, [(name, number) for number in groups]

    def steps(student):
        handed_in = json.loads(*student.notebooks.values())["cells"]
        pairs = zip(classes.master.cells, handed_in, strict=True)
        return [step(student, cell, own["source"]) for cell, own in pairs if cell.kind == "code"]

    return {
        "modules": imported_modules("\n".join(cell.model for cell in classes.master.cells)),
        "rehearsals": REHEARSALS,
        "cores": usable_cores(),
        "students": [steps(student) for student in students],
        "calls": calls,
    }


def _grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")
