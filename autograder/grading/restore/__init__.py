"""Find a student's notebooks among their files and restore them against the instructor's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.grading.master import Cell, Master, Role
from autograder.grading.restore.reading import UnreadableError, read_notebook

__all__ = ["Restored", "restore_submission"]


@dataclass
class Restored:
    """A notebook ready to run, with what was mended and what a person should look at."""

    cells: list[Cell]
    path: str | None
    repairs: list[str]
    flags: list[str]


def restore_submission(
    masters: Sequence[Master], files: Mapping[str, bytes], max_notebook_bytes: int
) -> dict[str, Restored]:
    """One restored notebook for each master, by name."""
    return {master.name: _restore(master, files, max_notebook_bytes) for master in masters}


def _restore(master: Master, files: Mapping[str, bytes], max_bytes: int) -> Restored:
    path = f"{master.name}.ipynb"
    try:
        if path not in files:
            raise UnreadableError("is missing")
        submitted = read_notebook(files[path], max_bytes)
    except UnreadableError as error:
        released = [Cell(cell.kind, cell.released, cell) for cell in master.cells]
        return Restored(released, None, [f"{path} {error}."], [f"{path} {error}."])
    pending = {cell.name: cell for cell in master.cells if cell.role is not Role.PLAIN}
    cells = []
    for cell in submitted:
        if original := pending.pop(cell.label, None):
            source = cell.source if original.is_answer else original.released
            cells.append(Cell(original.kind, source, original))
        else:
            cells.append(Cell(cell.kind, cell.source))
    cells += [Cell(cell.kind, cell.released, cell) for cell in pending.values()]
    return Restored(cells, path, [f"Put back the cell {name}." for name in pending], [])
