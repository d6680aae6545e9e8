"""The course in this repository."""

from functools import cache

from autograder.course.course import Course
from autograder.course.release import plan_from_source
from autograder.course.samples import load_samples
from tests.courses import REPOSITORY

ASSIGNMENTS = sorted(path.parent.name for path in REPOSITORY.glob("source/*/*.ipynb"))


@cache
def course():
    return Course.load(REPOSITORY)


@cache
def plan_of(assignment):
    return plan_from_source(course(), assignment)


def samples_of(assignment):
    return load_samples(REPOSITORY, assignment)
