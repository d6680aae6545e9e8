"""What Canvas's gradebook and Moodle's worksheet have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from autograder.lms.notes import Notes
from autograder.lms.sheets import NUMBER, Row, Sheet, decimal


@dataclass(frozen=True)
class Person:
    """Someone as the LMS names them. `ids` are by kind: "canvas", "sis", "login" or "email"."""

    number: str
    first_name: str = ""
    last_name: str = ""
    ids: dict[str, str] = field(default_factory=dict)

    @classmethod
    def named(cls, number: str, name: str, ids: dict[str, str]) -> Person:
        """From "Doe, Jane" or "Jane Doe". Empty ids are dropped."""
        name = " ".join(name.split())
        last, comma, first = name.partition(",")
        if not comma:
            first, _, last = name.rpartition(" ")
        return cls(number, first.strip(), last.strip(), {k: v for k, v in ids.items() if v})

    def __str__(self) -> str:
        return f"{self.first_name} {self.last_name} ({self.number})".strip()


@dataclass(frozen=True)
class Upload:
    """What a name in the LMS's zip says."""

    person: Person
    prefix: str  # feedback finds its way back by this
    name: str  # the student's own; empty for text that was typed into the LMS
    order: int = 0  # greater for a later upload
    late: bool = False


@dataclass(frozen=True)
class Column:
    """Where the grades go."""

    index: int
    maximum: float  # 0 if the sheet gives none
    decimal_mark: str

    def cell(self, grade: float) -> str:
        return f"{grade:.2f}".replace(".", self.decimal_mark)


class Roster(ABC):
    lms: str

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.people: dict[str, Person] = {}  # by number, as are the rows
        self.rows: dict[str, Row] = {}

    def add(self, person: Person, row: Row) -> None:
        if self.people.setdefault(person.number, person) != person:
            earlier = self.rows[person.number].line
            raise self.sheet.error(
                row, f"{person.number} is also someone else's id, on line {earlier}. Mend one."
            )
        self.rows.setdefault(person.number, row)

    def column_from(self, index: int, row: Row | None, maximum: int) -> Column:
        """The column at `index`, out of the number in this row at `maximum`."""
        if row is None or not row[maximum]:
            return Column(index, 0.0, ".")
        most = self.sheet.number(row, maximum, "the maximum grade")
        return Column(index, most, "," if "," in row[maximum] else ".")

    def note_change(self, person: Person, old: str, new: str, notes: Notes) -> None:
        if old and not (NUMBER.fullmatch(old) and decimal(old) == decimal(new)):
            heading = f"The upload will replace these grades in {self.lms}:"
            notes.add(heading, f"{person}: {old} becomes {new}")

    @abstractmethod
    def column(self, assignment: str, title: str | None) -> Column:
        """`title` is the instructor's choice, where there are several."""

    @abstractmethod
    def filled(self, column: Column, grades: dict[str, float], notes: Notes) -> tuple[str, int]:
        """The CSV to upload, given grades by number, and how many of them it holds."""
