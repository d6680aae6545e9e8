"""The wording of repairs and flags. Cells that were treated alike share a line."""

from enum import Enum

MAX_LISTED = 6


class Repair(Enum):
    RECOGNISED = "Recognised cells whose grading metadata was missing or wrong"
    REJOINED = "Joined cells that had been split"
    SEPARATED = "Separated cells that had been merged"
    COPIED = "Graded only once each cell that had been copied or split"
    RETYPED = "Changed cells back to their original type"
    OVERWRITTEN = "Restored the text of read-only cells that had been edited"
    SALVAGED = "Kept the student's own work from inside read-only cells"
    ADOPTED = "Took answers from other cells than those provided"
    STUB_REMOVED = "Removed leftover placeholders that would have replaced answers"
    PUT_BACK = "Put back missing cells"
    MOVED = "Moved cells so that each runs after those it depends on"
    UNSKIPPED = "Ran cells that were tagged to be skipped"


class Flag(Enum):
    TWO_WRITTEN = "Several different texts were given for one answer, and all are shown"
    LATER_VERSION = "A different version of an answer follows its test and was not graded"
    GUESSED = "It is unclear which cell holds the answer, so the likeliest was taken"
    NOT_FOUND = "An answer was not found, and may be in another cell"


class Notes:
    def __init__(self) -> None:
        self._titles: dict[Repair | Flag, dict[str, None]] = {}

    def add(self, note: Repair | Flag, title: str) -> None:
        if note is Repair.MOVED and title in self._titles.get(Repair.PUT_BACK, ()):
            return  # the student never had it anywhere else
        self._titles.setdefault(note, {})[title] = None

    def lines(self, kind: type[Repair] | type[Flag]) -> list[str]:
        return [
            f"{note.value}: {listed(list(titles))}."
            for note, titles in self._titles.items()
            if isinstance(note, kind)
        ]


def listed(titles: list[str]) -> str:
    rest = len(titles) - MAX_LISTED
    return ", ".join(titles[:MAX_LISTED]) + (f" and {rest} more" if rest > 0 else "")
