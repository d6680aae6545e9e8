"""Why one student got their marks, for staff in a terminal."""

from collections.abc import Iterable, Iterator

from autograder.course.standings import Grade, NotebookStanding, Standing
from autograder.grading.result import Example, Mark
from autograder.reports.model_answers import ModelAnswers
from autograder.reports.statistics import graded_cells
from autograder.reports.terminal import printable
from autograder.reports.wording import counted, full_name, moment, number


def explanation(standing: Standing, assignment: str, models: ModelAnswers) -> str:
    total = f"{number(standing.total)} of {counted(standing.points, 'point')}"
    lines = [f"{' '.join(full_name(standing.student).split())}, {assignment}: {total}"]
    lines += _labelled("Submitted", [moment(standing.timestamp)] if standing.timestamp else [])
    lines += _labelled("Due", [moment(standing.due)] if standing.due else [])
    lines += _labelled("Waiting", [", ".join(standing.waiting)] if standing.waiting else [])
    for notebook in standing.notebooks:
        lines += _notebook(notebook, models)
    return printable("\n".join(lines))


def _notebook(notebook: NotebookStanding, models: ModelAnswers) -> Iterator[str]:
    yield f"\n{notebook.name}.ipynb: {number(notebook.total)} of {number(notebook.points)}"
    if notebook.penalty:
        yield from _labelled("Late", [f"{counted(notebook.penalty, 'point')} taken off"])
    if notebook.flagged_by_marker:
        yield from _labelled("Flag", ["Flagged by a marker."])
    if result := notebook.result:
        yield from _labelled("Fault", result.faults)
        yield from _labelled("Flag", result.flags)
        yield from _labelled(
            "Repair", [each for each in result.repairs if each not in result.flags]
        )
    else:
        yield from _labelled("Note", ["Stock nbgrader graded this, and keeps only the scores."])
    for name, grade, mark in graded_cells(notebook):
        yield f"\n{name}: {_verdict(grade, mark)}"
        if mark:
            yield from _labelled("Question", [mark.title] if mark.title else [])
            yield from _labelled("Mistake", mark.mistakes)
            yield from _labelled("Hint", [hint for hint in mark.hints if hint not in mark.mistakes])
            for failure in mark.failures:
                yield from _failure(failure, models.get((notebook.name, name)))
    for name, comment in notebook.comments.items():
        yield f"\nThe marker's comment on {name}"
        yield from _labelled("", [comment])


def _verdict(grade: Grade, mark: Mark | None) -> str:
    if grade.waiting:
        return f"waits for a marker, out of {number(grade.points)}"
    verdict = f"{number(grade.score)} of {number(grade.points)}"
    verdict += ", not answered" if mark and not mark.answered else ""
    verdict += ", set by a marker" if grade.by_marker else ""
    if mark and mark.score is not None and mark.score != grade.score:
        verdict += f" (the automatic score was {number(mark.score)})"
    return verdict


def _failure(failure: Example, model: str | None) -> Iterator[str]:
    yield from _labelled("Failed", [failure.call or "the value"])
    yield from _labelled("  expected", [failure.expected] if failure.expected else [])
    if model and not failure.call:  # a rubric knows an expression only by its values
        yield from _labelled("  model", [model])
    yield from _labelled("  got", [failure.got])


def _labelled(label: str, texts: Iterable[str]) -> Iterator[str]:
    """Later lines are indented, so that a student's text cannot pass for a line of ours."""
    for text in texts:
        first, *rest = text.rstrip().split("\n")
        yield f"  {label:<11} {first}"
        yield from (f"{'':14}{line}" for line in rest)
