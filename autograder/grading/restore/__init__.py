"""Find a student's notebooks among their files and restore them against the instructor's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.grading.master import Cell, Master
from autograder.grading.restore.blueprint import blueprint_of
from autograder.grading.restore.choice import Choice, Chooser
from autograder.grading.restore.draft import Piece
from autograder.grading.restore.files import notebook_files
from autograder.grading.restore.notes import Flag, Repair

__all__ = ["Restored", "restore_submission"]


@dataclass
class Restored:
    """A notebook ready to run, with what was mended and what a person should look at.

    Each master cell that is not plain is among `cells` exactly once. Read-only cells and
    unanswered ones hold their released text. `path` is None if no file could be used.
    """

    cells: list[Cell]
    path: str | None
    repairs: list[str]
    flags: list[str]


def restore_submission(
    masters: Sequence[Master], files: Mapping[str, bytes], max_notebook_bytes: int
) -> dict[str, Restored]:
    """One restored notebook for each master, by name. `files` is keyed by relative path."""
    blueprints = {master.name: blueprint_of(master) for master in masters}
    chooser = Chooser(blueprints, notebook_files(files, max_notebook_bytes))
    return {master.name: _restored(master, chooser.choose(master.name)) for master in masters}


def _restored(master: Master, choice: Choice) -> Restored:
    if not (choice.file and choice.draft):
        released = [Cell(c.kind, c.released, c, c.attachments) for c in master.cells]
        has_marks = any(cell.is_scored for cell in master.cells)
        return Restored(released, None, choice.repairs, choice.flags if has_marks else [])
    notes = choice.draft.notes
    return Restored(
        [_cell(master, piece) for piece in choice.draft.pieces],
        choice.file.path,
        choice.repairs + notes.lines(Repair),
        choice.flags + notes.lines(Flag),
    )


def _cell(master: Master, piece: Piece) -> Cell:
    attachments = {} if piece.is_code else piece.attachments
    if piece.slot is None:
        return Cell(piece.kind, piece.source, None, attachments)
    original = master.cells[piece.slot.index]
    if piece.slot.is_fixed or (not attachments and not piece.is_code):
        attachments = original.attachments
    return Cell(piece.kind, piece.source, original, attachments)
