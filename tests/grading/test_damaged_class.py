"""A simulated class damages a bundled assignment at random, and its scores hold."""

import json
import random
import shutil
from functools import partial

from autograder.course.course import Course
from autograder.course.samples import load_samples
from autograder.course.session import grade_assignment
from autograder.grading.pool import grade_locally
from tests.courses import REPOSITORY
from tests.grading.restore import damage

ASSIGNMENT, STUDENTS, COPIES = "kl", 2, 6


def random_work(rng):
    samples = load_samples(REPOSITORY, ASSIGNMENT)
    notebook = json.loads((REPOSITORY / f"release/{ASSIGNMENT}/{ASSIGNMENT}.ipynb").read_text())
    for cell in notebook["cells"]:
        if (own := samples.get(damage.grading(cell).get("grade_id"))) and rng.random() < 0.9:
            cell["source"] = rng.choice(own.right if rng.random() < 0.7 else own.wrong).code
    return json.dumps(notebook)


def test_each_damaged_copy_scores_as_the_intact_notebook_does(tmp_path, parent):
    for folder in ("solutions", f"source/{ASSIGNMENT}"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    applied = {}
    for student in range(STUDENTS):
        work = random_work(random.Random(student))
        for copy in range(COPIES + 1):
            name, notebook = f"{student}-{copy}", json.loads(work)
            rng = random.Random(name)
            applied[name] = damage.damage(notebook, rng) if copy else []
            for path, content in damage.hand_in(notebook, ASSIGNMENT, rng).items():
                target = tmp_path / "submitted" / name / ASSIGNMENT / path
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    scheduler = partial(grade_locally, parent, 1)
    totals = grade_assignment(Course.load(tmp_path), ASSIGNMENT, scheduler).totals
    assert min(totals.values()) > 0
    assert {n: applied[n] for n in applied if totals[n] != totals[f"{n.partition('-')[0]}-0"]} == {}
