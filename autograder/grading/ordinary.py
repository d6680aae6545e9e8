"""Marking a cell that has no rubric, by nbgrader's conventions."""

import builtins
import math

from autograder.grading.judge import STILL_A_STUB
from autograder.grading.master import Cell
from autograder.grading.result import Example, Mark
from autograder.sandbox.replies import Reply

ROUNDING = 1e-9


def mark_test(mark: Mark, source: str, reply: Reply, may_quote: bool) -> str:
    """Fill in the mark, and return a reason if a person must decide it.

    Once a hidden test has run, an error's text may hold its inputs, so `may_quote` is false.
    """
    mark.score = 0.0
    match reply.error, reply.values:
        case None, [None]:
            mark.score = mark.points
        case None, [float(number)] if math.isfinite(number) and number > 0:
            if number > mark.points + ROUNDING * max(1, mark.points):
                mark.score = None
                return f"{mark.name} gave {number:g} as its partial credit, out of {mark.points:g}."
            mark.score = min(number, mark.points)
    if reply.error is None:
        if mark.score < mark.points:
            mark.hints.append(
                "The test gave part of its points." if mark.score else "The test failed."
            )
            mark.failures = [Example(source, f"gave {reply.values}")]
        return ""
    error = reply.error
    if error.name == "NotImplementedError":
        mark.answered = False
        mark.hints.append(STILL_A_STUB)
        return ""
    name = error.name if hasattr(builtins, error.name) else "an error"
    mark.hints.append(reply.stopped or f"The test failed with {error if may_quote else name}.")
    mark.failures = [Example(source, _traceback(reply) or str(error))]
    mark.signature = mark.failures[0].got[-200:]
    return ""


def mark_manual(mark: Mark, cell: Cell) -> None:
    if is_untouched(cell):
        mark.score, mark.answered = 0.0, False


def is_untouched(cell: Cell) -> bool:
    return bool(cell.master and cell.master.is_answer and cell.source == cell.master.released)


def _traceback(reply: Reply) -> str:
    match reply.outputs:
        case [*_, {"traceback": list(lines)}]:
            return "\n".join(map(str, lines))[-2000:]
    return ""
