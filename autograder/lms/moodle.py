"""Moodle's grading worksheet and the names in its zips.

Headings are in the instructor's language, so a column that has no English heading is found by
what it holds and where it stands.
"""

import re
from collections.abc import Callable

from autograder.errors import UserError
from autograder.lms.dates import CLOCK
from autograder.lms.notes import Notes
from autograder.lms.roster import Column, Person, Roster, Upload
from autograder.lms.sheets import NUMBER, Sheet, inert, squashed

MOODLE = "Moodle"
UPLOAD = re.compile(
    r"(?:[^/]*/)*?(?P<prefix>(?P<who>[^/]*?)_(?P<participant>[0-9]+)_assignsubmission_"
    r"(?P<plugin>[a-z0-9]+)(?:_?/|_))(?P<name>.+)",
    re.DOTALL,
)
PARTICIPANT = re.compile(r"\D+?([0-9]+)")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


def read_name(path: str) -> Upload | None:
    if not (found := UPLOAD.fullmatch(path)):
        return None
    name = found["name"] if found["plugin"] == "file" else ""
    return Upload(Person.named(found["participant"], found["who"], {}), found["prefix"], name)


def folder_for(person: Person) -> str:
    """As Moodle names it. Its reader splits at underscores, so the name must hold none."""
    name = re.sub(r"[\W_]+", " ", f"{person.first_name} {person.last_name}").strip()
    return f"{name}_{person.number}_assignsubmission_file/"


class MoodleWorksheet(Roster):
    lms = MOODLE

    @staticmethod
    def recognises(sheet: Sheet) -> bool:
        if None not in (sheet.column("Identifier"), sheet.column("Grade")):
            return True
        # In any language, the first column is one word and a number, under a heading.
        words = {row[0].rstrip("0123456789") for row in sheet.rows}
        numbered = all(PARTICIPANT.fullmatch(row[0]) for row in sheet.rows)
        return len(sheet.header.cells) > 6 and len(words) == 1 and numbered

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        columns = range(len(sheet.header.cells))
        self.identifier = sheet.column("Identifier") or 0
        self.maximum = sheet.column("Maximum grade", "Scale") or self._find(
            columns[:2:-1], lambda cells: len(cells) == 1 and all(map(NUMBER.fullmatch, cells))
        )
        self.grade = sheet.column("Grade") or (self.maximum and self.maximum - 1)
        if not self.grade:
            raise sheet.error(
                sheet.header,
                "the Grade and Maximum grade columns cannot be found. Give the assignment a grade "
                "in points, then download the grading worksheet again.",
            )
        self.status = sheet.column("Status") or self.grade - 1
        self.english = sheet.column("Last modified (submission)") is not None
        self.submitted = sheet.column("Last modified (submission)") or self._find(
            columns[self.grade + 2 :], _are_times
        )
        self._read_people()

    def _find(self, columns: range, fits: Callable[[set[str]], bool]) -> int | None:
        return next((at for at in columns if fits({row[at] for row in self.sheet.rows})), None)

    def _read_people(self) -> None:
        sheet = self.sheet
        email = sheet.column("Email address", "Email") or self._find(
            range(self.status - 1, 1, -1), lambda cells: any(map(EMAIL.fullmatch, cells))
        )
        ids = {"email": email, "login": sheet.column("Username"), "sis": sheet.column("ID number")}
        name = sheet.column("Full name") or (1 if self.status > 1 and not self.english else None)
        for row in sheet.rows:
            if not (found := PARTICIPANT.fullmatch(row[self.identifier])):
                raise sheet.error(
                    row,
                    f'the identifier is {row[self.identifier]!r}, not like "Participant 3141". '
                    "Remove the row, or download the grading worksheet again.",
                )
            self.add(
                Person.named(found[1], row[name], {kind: row[at] for kind, at in ids.items()}), row
            )

    def agrees_with(self, uploader: Person) -> bool:
        """A group's number can equal a participant's, so the zip's name must fit the row too."""
        person, row = self.people[uploader.number], self.rows[uploader.number]
        in_zip = squashed(uploader.first_name + uploader.last_name)
        hidden = squashed(row[self.identifier].removesuffix(person.number))
        words = f"{person.first_name} {person.last_name}".split()
        return in_zip == hidden or not words or any(squashed(word) in in_zip for word in words)

    def time(self, number: str) -> str:
        return self.rows[number][self.submitted].strip("-")

    def late(self, number: str) -> bool:
        """In another language, any figure in the status is taken to say how late."""
        status = self.rows[number][self.status]
        return bool(re.search(r"(?i)\blate\b" if self.english else r"\d", status))

    def column(self, assignment: str, title: str | None) -> Column:
        if title:
            raise UserError("--column is for Canvas; a Moodle worksheet is for one assignment.")
        if self.maximum is None or self.sheet.column("Scale"):
            raise UserError(
                f"{self.sheet.path} has no Maximum grade column. In Moodle, grade the assignment "
                "in points, not on a scale, then download the grading worksheet again."
            )
        stating = next((row for row in self.sheet.rows if row[self.maximum]), None)
        return self.column_from(self.grade or 0, stating, self.maximum)

    def filled(self, column: Column, grades: dict[str, float], notes: Notes) -> tuple[str, int]:
        """The whole worksheet, with these grades."""
        unlocked = self.sheet.column("Grade can be changed")
        cells = {}
        for number, grade in grades.items():
            row, person = self.rows[number], self.people[number]
            if row[unlocked].casefold() == "no":
                notes.add("Left out, since Moodle has locked the grade:", person)
                continue
            if grade > column.maximum + 0.005 and column.maximum:
                heading = "Cut to the maximum, since Moodle skips a grade above it:"
                notes.add(heading, f"{person}: {column.cell(grade)}")
            cells[row.line] = column.cell(min(grade, column.maximum or grade))
            self.note_change(person, row[column.index], cells[row.line], notes)
        # Moodle reads the instructor's comments back, so an apostrophe there would change them.
        width = len(self.sheet.header.cells)
        graded_at = self.sheet.column("Last modified (grade)") or self._find(
            range((self.submitted or width) + 1, width), _are_times
        )
        comments = (graded_at or width) + 1
        rows = [self.sheet.header.cells]
        for row in self.sheet.rows:
            copy = [*map(inert, row.cells[:comments]), *row.cells[comments:]]
            copy += [""] * (width - len(copy))
            copy[column.index] = cells.get(row.line, copy[column.index])
            rows.append(copy)
        return self.sheet.text(rows), len(cells)


def _are_times(cells: set[str]) -> bool:
    return cells != {""} and all(cell in ("", "-") or CLOCK.search(cell) for cell in cells)
