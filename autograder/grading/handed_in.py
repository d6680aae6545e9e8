"""Notebooks made from a master, as if a student had handed them in."""

import json
from collections.abc import Callable, Iterable

from autograder.grading.master import Master, MasterCell, Role


def as_released(cell: MasterCell) -> str:
    return cell.released


def with_model_answers(cell: MasterCell) -> str:
    return cell.model if cell.is_answer or cell.role is Role.PLAIN else cell.released


def notebook_files(
    masters: Iterable[Master], text_of: Callable[[MasterCell], str]
) -> dict[str, bytes]:
    return {f"{master.name}.ipynb": _notebook(master, text_of) for master in masters}


def _notebook(master: Master, text_of: Callable[[MasterCell], str]) -> bytes:
    cells: list[object] = [
        {"cell_type": cell.kind, "id": cell.id or f"cell-{number}", "metadata": cell.metadata}
        | {"source": text_of(cell)}
        | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
        for number, cell in enumerate(master.cells)
    ]
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()
