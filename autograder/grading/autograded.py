"""The notebook for `autograded/`. It holds no hidden test, so no tool can show one to a student."""

import html
from collections.abc import Sequence
from typing import Any

from autograder.grading.inert import (
    inert_attachments,
    inert_markdown,
    inert_outputs,
    inert_text,
    preformatted,
)
from autograder.grading.master import Cell, Master, Role
from autograder.grading.notebook import NotebookGrader
from autograder.grading.result import Mark

OURS = "autograder"
HELD = "Waits for a marker. `autograder explain` shows staff why."


def autograded_notebook(master: Master, graded: NotebookGrader) -> dict[str, Any]:
    cells = [_note(graded.result.repairs)] if graded.result.repairs else []
    count = 0
    for index, cell in enumerate(graded.cells):
        entry = _cell(cell)
        if cell.kind == "code":
            count += 1
            entry |= {"execution_count": count, "outputs": _outputs(index, cell, graded, count)}
            if index > graded.first_hidden:
                entry["metadata"] = entry["metadata"] | {OURS: {"after_hidden_test": True}}
        cells.append(entry)
    numbered = [entry | {"id": f"cell-{number}"} for number, entry in enumerate(cells)]
    return {"cells": numbered, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}


def _cell(cell: Cell) -> dict[str, Any]:
    master = cell.master
    entry: dict[str, Any] = {"cell_type": cell.kind, "metadata": master.metadata if master else {}}
    if master and cell.source == master.released and cell.kind == master.kind:
        # Markers need a task's mark scheme.
        entry["source"] = master.graded if master.role is Role.TASK else master.released
        attachments = master.attachments
    elif cell.kind == "markdown":
        attachments = inert_attachments(cell.attachments)
        entry["source"] = inert_markdown(cell.source, attachments)
    elif cell.kind == "raw":
        return entry | {"cell_type": "markdown", "source": preformatted(cell.source)}
    else:
        return entry | {"source": inert_text(cell.source)}
    return entry | {"attachments": attachments} if attachments else entry


def _outputs(index: int, cell: Cell, graded: NotebookGrader, count: int) -> list[dict[str, Any]]:
    master = cell.master
    ran_hidden = master and master.graded != master.released and cell.role is not Role.TASK
    is_shown = index in graded.replies and (not ran_hidden or graded.rubrics.for_cell(master))
    outputs = inert_outputs(graded.replies[index].outputs) if is_shown else []
    for output in outputs:
        if output["output_type"] == "execute_result":
            output["execution_count"] = count
    if cell.role is Role.TEST:
        data = {"text/plain": inert_text(_verdict(graded.marks[index]))}
        outputs.append({"output_type": "display_data", "data": data, "metadata": {OURS: {}}})
    return outputs


def _verdict(mark: Mark) -> str:
    held = mark.score is None
    lines = [HELD if held else f"{mark.score:g} of {mark.points:g} points."]
    lines += mark.hints
    if example := mark.example:
        lines += [example.call, f"  yours:    {example.got}"]
        lines += [f"  expected: {example.expected}"] * bool(example.expected)
    return "\n".join(filter(None, lines))


def _note(repairs: Sequence[str]) -> dict[str, Any]:
    lines = "\n".join(f"- {html.escape(' '.join(line.split()), quote=False)}" for line in repairs)
    source = inert_markdown(f"**Notes from the autograder**\n\n{lines}", {})
    return {"cell_type": "markdown", "metadata": {OURS: {"note": True}}, "source": source}
