"""One page on how a class did."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.course import Course
from autograder.course.standings import Standing, standings
from autograder.errors import UserError
from autograder.reports.backlog import backlog
from autograder.reports.files import staff_file
from autograder.reports.model_answers import ModelAnswers, model_answers
from autograder.reports.pages import render
from autograder.reports.statistics import Spread, by_question, commonest_mistakes


def write_report(course: Course, assignment: str, path: Path) -> list[Standing]:
    """Write the page, and return the standings that it shows."""
    found = standings(course, assignment)
    ungraded = backlog(course, assignment, {each.student.id: each.timestamp for each in found})
    if not found and not ungraded:
        raise UserError(
            f"Nobody has handed in {assignment}. Collect the work, then run "
            f"`autograder grade {assignment}`."
        )
    page = report_page(found, assignment, ungraded, model_answers(course, assignment))
    with staff_file(course, path) as file:
        file.write(page.encode())
    return found


def report_page(
    found: Sequence[Standing], assignment: str, ungraded: Mapping[str, str], models: ModelAnswers
) -> str:
    questions = by_question(found)
    concerns = {student: [f"{reason.capitalize()}."] for student, reason in ungraded.items()}
    for standing in found:
        flagged = any(each.flagged_by_marker for each in standing.notebooks)
        if reasons := standing.concerns + ["Flagged by a marker."] * flagged:
            concerns.setdefault(standing.student.id, []).extend(reasons)
    # One fault in a rubric gives a whole class the same reason.
    groups: dict[tuple[str, ...], list[str]] = {}
    for student, reasons in sorted(concerns.items()):
        groups.setdefault(tuple(reasons), []).append(student)
    return render(
        "report",
        assignment=assignment,
        spread=Spread.of(found) if found else None,
        questions=questions,
        models=models,
        mistakes=commonest_mistakes(questions),
        concerned=len(concerns),
        concerns=sorted(groups.items(), key=lambda group: len(group[1])),
        waiting={each.student.id: each.waiting for each in found if each.waiting},
        late=sum(any(notebook.penalty for notebook in each.notebooks) for each in found),
    )
