"""A notebook while it is being restored."""

from dataclasses import dataclass, field
from typing import Any

from autograder.grading.restore.blueprint import Blueprint, Slot
from autograder.grading.restore.names import Code, analyse
from autograder.grading.restore.notes import Flag, Notes, Repair
from autograder.grading.restore.text import lines_of

# Code beyond these sizes is kept and run, but not searched for answers.
MAX_ANALYSED_CELL = 50_000
MAX_ANALYSED_NOTEBOOK = 500_000


@dataclass(slots=True, eq=False)
class Piece:
    """A submitted cell, or a part of one."""

    kind: str
    source: str
    slot: Slot | None = None  # the master cell that it stands for
    origin: Slot | None = None  # the master cell that it is a copy or a part of
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


class Draft:
    """The pieces in their order, and what has been done to them."""

    def __init__(self, blueprint: Blueprint, pieces: list[Piece]) -> None:
        self.blueprint = blueprint
        self.pieces = pieces
        self.notes = Notes()
        self.is_recognised = False  # whether any submitted cell belongs to the master
        self.stand_ins: dict[Slot, Piece] = {}  # cells that also define another cell's answer
        self._analysed: dict[str, Code] = {}
        self._budget = MAX_ANALYSED_NOTEBOOK

    def note(self, note: Repair | Flag, slot: Slot) -> None:
        self.notes.add(note, slot.title)

    def placed(self) -> dict[Slot, Piece]:
        return {piece.slot: piece for piece in self.pieces if piece.slot}

    def missing(self) -> list[Slot]:
        placed = self.placed()
        return [slot for slot in self.blueprint.slots if slot not in placed]

    def positions(self) -> dict[Piece, int]:
        return {piece: position for position, piece in enumerate(self.pieces)}

    def replace(self, replacements: dict[Piece, list[Piece]]) -> None:
        if replacements:
            self.pieces = [new for old in self.pieces for new in replacements.get(old, [old])]

    def analyse(self, text: str) -> Code:
        if text not in self._analysed:
            if len(text) > min(MAX_ANALYSED_CELL, self._budget):
                return Code(text, statements=[Code(text)])
            self._budget -= len(text)
            self._analysed[text] = analyse(text, self.blueprint.is_python)
        return self._analysed[text]

    def code(self, piece: Piece) -> Code:
        """What the piece will bind and read when it runs."""
        if piece.slot and piece.slot.is_fixed:
            return piece.slot.code
        if piece.slot and piece.is_code and piece.source == piece.slot.released:
            return piece.slot.given
        return self.analyse(piece.source if piece.is_code else "")

    def unanswered(self) -> list[Slot]:
        """The answers whose cell is missing or holds no work."""
        placed = self.placed()
        answers = self.blueprint.answers
        return [slot for slot in answers if slot not in placed or is_blank(placed[slot], slot)]

    def surroundings(self) -> dict[Piece, tuple[int, int]]:
        """For each piece, the indexes of the master cells recognised just before and after it."""
        before, index = [], -1
        for piece in self.pieces:
            before.append(index)
            index = piece.slot.index if piece.slot else index
        around, index = {}, len(self.blueprint.slots)
        for piece, previous in zip(reversed(self.pieces), reversed(before), strict=True):
            around[piece] = (previous, index)
            index = piece.slot.index if piece.slot else index
        return around


def is_blank(piece: Piece, answer: Slot) -> bool:
    source = piece.source
    if source == answer.released or not source.strip():
        return True
    if answer.lines and answer.lines[-1] in source and lines_of(source) == answer.lines:
        return True
    return answer.is_code and answer.may_hold_stub(source) and answer.is_stub(source)
