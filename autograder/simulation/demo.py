"""The steps of the demo that a real course does not have."""

from collections.abc import Sequence
from pathlib import Path

from autograder.course.course import Course
from autograder.course.release import instructors_files, plan_from_source
from autograder.course.samples import load_samples, samples_path
from autograder.course.simulated_exchange import SimulatedExchange
from autograder.course.standings import Standing
from autograder.simulation.course_copy import copy_course, cut_off, unused_folder
from autograder.simulation.students import simulated_class
from autograder.starter.new_assignment import add_assignment
from autograder.starter.new_course import make_course

FOLDER, STARTER, CLASS_SIZE = "autograder-demo", "projectiles", 30


def demo_course(course: Course, name: str | None) -> tuple[Course, str]:
    """A copy of the course, or the starter if it has no assignments; and the one to grade."""
    stem = Path.cwd() / FOLDER
    if names := ([course.find_assignment(name)] if name else course.assignments()):
        with_samples = [each for each in names if samples_path(course.root, each).exists()]
        return copy_course(course, unused_folder(stem)), (with_samples or names)[0]
    make_course(folder := unused_folder(stem))
    add_assignment(starter := cut_off(folder), STARTER)
    return starter, STARTER


def submit_and_collect(course: Course, assignment: str, size: int) -> None:
    masters = plan_from_source(course, assignment).masters
    finished_files = instructors_files(course, assignment)
    exchange = SimulatedExchange(course, assignment)
    exchange.hand_out()
    for student in simulated_class(masters, load_samples(course.root, assignment), size):
        exchange.fetch_and_submit(student.id, {**finished_files, **student.notebooks})
    exchange.collect()


def most_instructive(standings: Sequence[Standing]) -> str:
    """The student whose feedback has most to show: right answers, and named mistakes."""

    def interest(standing: Standing) -> tuple[int, float]:
        marks = [mark for each in standing.notebooks if each.result for mark in each.result.marks]
        mistaken = [mark for mark in marks if mark.mistakes]
        return min(len(mistaken), 2) + any(mark.example for mark in mistaken), standing.total

    return max(standings, key=interest).student.id
