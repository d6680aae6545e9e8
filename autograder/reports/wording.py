"""Numbers, names and times as people read them."""

from datetime import datetime

lazy from autograder.course.standings import Student


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.10g}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%B %Y, %H:%M} UTC"


def marks_so_far(score: float, waiting: int) -> str:
    """What a feedback page records in its head, to tell when marking has moved on."""
    return f"{number(score)} with {waiting} to be marked"


def full_name(student: Student) -> str:
    name = " ".join(filter(None, (student.first_name, student.last_name)))
    return f"{name} ({student.id})" if name else student.id
