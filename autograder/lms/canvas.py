"""Canvas's gradebook CSV and the names in its zips."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.errors import UserError
from autograder.lms.notes import Notes
from autograder.lms.roster import Column, Person, Roster, Upload
from autograder.lms.sheets import Row, Sheet, inert, squashed

CANVAS = "Canvas"
UPLOAD = re.compile(
    r"(?!(?:LATE_)?anon_)(?P<prefix>(?P<who>.*?)(?P<late>_LATE|_late)?_(?P<user>[0-9]+)_"
    r"(?:(?P<attachment>[0-9]{1,20})_|(?=(?:text|link)\.html$)))(?P<name>.+)",
    re.DOTALL,
)
REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
ASSIGNMENT = re.compile(r"(?P<title>.*)\((?P<id>\d+)\)", re.DOTALL)
IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


def read_name(path: str) -> Upload | None:
    if not (found := UPLOAD.fullmatch(path.rpartition("/")[2])):
        return None
    person = Person(found["user"], last_name=found["who"], ids={"canvas": found["user"]})
    name = found["name"] if found["attachment"] else ""
    return Upload(person, found["prefix"], name, int(found["attachment"] or 0), bool(found["late"]))


def original_name(name: str, others: Collection[str], expected: Sequence[str]) -> str:
    """The name before Canvas numbered it as a repeat. part-2.ipynb may well be no repeat."""
    plain = REPEAT.sub("", name)
    if name in expected:
        return name
    if plain in expected or name.endswith(".py"):  # a module's name never holds a hyphen
        return plain
    only_notebook = sum(each.endswith(".ipynb") for each in expected) == 1
    return plain if name.endswith(".ipynb") and (only_notebook or plain in others) else name


def as_kept(upload: Upload, original: str) -> Upload:
    """The grader finds a notebook under any name, but code finds its modules and data by theirs."""
    return upload if original.endswith(".ipynb") else replace(upload, name=original)


def feedback_name(prefixes: dict[str, str], page: str) -> str:
    """Canvas takes the first two numbers as user and file, and skips a last word like "link"."""
    stem = PurePosixPath(page).stem
    notebooks = [name for name in prefixes if name.endswith(".ipynb")] or list(prefixes)
    own = [name for name in notebooks if f"{stem}.ipynb" in (name, REPEAT.sub("", name))]
    return f"{prefixes[(own or notebooks)[0]]}feedback-{page.replace('_', '-')}"


def is_test_student(person: Person) -> bool:
    name = squashed(person.last_name + person.first_name)
    return name == "studenttest" and "sis" not in person.ids


class CanvasGradebook(Roster):
    lms = CANVAS

    @staticmethod
    def recognises(sheet: Sheet) -> bool:
        return None not in (sheet.column("ID"), sheet.column("Student", "LastName"))

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        at = {title: sheet.column(title) for title in IDENTITY}
        self.identity = [index for index in at.values() if index is not None]
        self.points: Row | None = None
        for row in sheet.rows:
            number = re.sub(r"[.,]0{1,2}$", "", row[at["ID"]])
            if not number and "pointspossible" in map(squashed, row.cells):
                self.points = row
            elif number.isdecimal():
                self.add(_person(number, {title: row[index] for title, index in at.items()}), row)
            elif number or row[at["SIS Login ID"]] or row[at["SIS User ID"]]:
                raise sheet.error(
                    row, f"the ID is {number!r}, not a Canvas user id. Export the gradebook again."
                )

    def column(self, assignment: str, title: str | None) -> Column:
        headings = enumerate(cell.strip() for cell in self.sheet.header.cells)
        columns = {
            at: found for at, heading in headings if (found := ASSIGNMENT.fullmatch(heading))
        }
        wanted = squashed(title or assignment)
        chosen = [
            at
            for at, found in columns.items()
            if wanted in map(squashed, found.group(0, "title", "id") if title else [found["title"]])
        ]
        if len(chosen) != 1:
            choices = ", ".join(f'"{found[0]}"' for found in columns.values())
            raise UserError(
                f"{self.sheet.path} has {'several columns' if chosen else 'no column'} named "
                f'"{title or assignment}". '
                + (
                    f"Choose one with --column, by its title or its number: {choices}."
                    if choices
                    else "Publish the assignment in Canvas, then export the gradebook again."
                )
            )
        return self.column_from(chosen[0], self.points, chosen[0])

    def filled(self, column: Column, grades: dict[str, float], notes: Notes) -> tuple[str, int]:
        """Only this column and these students: Canvas takes any blank cell as a grade to erase."""

        def identity(row: Row) -> list[str]:
            return [inert(row[index]) for index in self.identity]

        top = [self.sheet.header, *([self.points] if self.points else [])]
        rows = [[*identity(row), inert(row[column.index])] for row in top]
        for number, grade in grades.items():
            row, person, cell = self.rows[number], self.people[number], column.cell(grade)
            if (old := row[column.index]).upper() in ("EX", "N/A"):
                notes.add("Left out, as excused or not assigned in Canvas:", person)
                continue
            self.note_change(person, old, cell, notes)
            rows.append([*identity(row), cell])
        return self.sheet.text(rows), len(rows) - len(top)


def _person(number: str, cells: dict[str, str]) -> Person:
    login = cells["SIS Login ID"]
    ids = {"canvas": number, "sis": cells["SIS User ID"], "login": login}
    ids["email"] = login if "@" in login else ""
    return Person.named(
        number, cells["Student"] or f"{cells['LastName']},{cells['FirstName']}", ids
    )
