"""Settings that change what stock `nbgrader autograde` does, and that have no effect here."""

from typing import Any

from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute

from autograder.course.course import Course
from autograder.course.masters import dotted_name

GRADE_HOOK = "autograder.course.hooks.Grade"
STEP_LISTS = ("sanitize_preprocessors", "autograde_preprocessors")


def overlooked_settings(course: Course) -> list[str]:
    converter, execute = course.converter_settings(), course.configured(Execute)
    stock = [step for name in STEP_LISTS for step in Autograde.class_traits()[name].default()]
    known = {GRADE_HOOK, *map(dotted_name, stock)}
    known |= {f"nbgrader.preprocessors.{step.__name__}" for step in stock}
    steps = [dotted_name(step) for name in STEP_LISTS for step in getattr(converter, name)]
    return [
        *(f"the step {step}" for step in steps if step not in known),
        *_set_on(converter, "pre_convert_hook", "post_convert_hook"),
        *_set_on(execute, "extra_arguments", "timeout_func"),
    ]


def _set_on(owner: Any, *names: str) -> list[str]:
    return [f"{type(owner).__name__}.{name}" for name in names if getattr(owner, name)]
