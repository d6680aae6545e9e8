"""Write the grades, plainly or into the LMS's own sheet, and the zip of feedback."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from autograder.course import enrolment
from autograder.course.course import Course
from autograder.course.enrolment import Enrolment, Receipt
from autograder.course.totals import Total
from autograder.errors import UserError
from autograder.lms import canvas, moodle
from autograder.lms.enrolling import BY_NAME, HOW_TO_SETTLE
from autograder.lms.grades import (
    FINAL,
    MISSING,
    PROVISIONAL,
    UNGRADED,
    Outcome,
    outcomes,
    plain_csv,
)
from autograder.lms.matching import match
from autograder.lms.notes import Notes
from autograder.lms.roster import Person, Roster
from autograder.reports.files import staff_file
from autograder.reports.wording import counted, marks_so_far

MARKS = re.compile(rb'<meta name="marks" content="([^"]*)">')


def export_plain(course: Course, assignments: Sequence[str], output: Path, notes: Notes) -> int:
    """A row for each student and each assignment that anyone has handed in. Gives the count."""
    found = list(outcomes(course, assignments))
    begun = {each.assignment for each in found if each.status != MISSING}
    rows = [each for each in found if each.assignment in begun]
    if not rows:
        raise UserError("Nothing is handed in yet. Collect or import it, then `autograder grade`.")
    for each in rows:
        if each.status == PROVISIONAL:
            notes.add(f"Not final in {each.assignment}, and marked provisional:", each)
        _note_if_ungraded(each, notes)
    with staff_file(course, output) as file:
        file.write(plain_csv(rows).encode())
    return sum(each.total is not None for each in rows)


def export_to_lms(
    course: Course,
    assignment: str,
    roster: Roster,
    title: str | None,
    provisional: bool,
    output: Path,
    notes: Notes,
) -> tuple[int, int]:
    """How many grades went into the sheet, and how many pages into the zip beside it."""
    if output.exists() and output.samefile(roster.sheet.path):
        raise UserError(f"{output} is the roster itself. Name a new file with --output.")
    column = roster.column(assignment, title)
    known = enrolment.load(course, assignment)
    people = _people(roster, known, assignment, notes)
    scale = 1.0
    if not column.maximum:
        notes.add(f"{roster.lms}'s file gives no maximum, so grades are out of {known.points:g}.")
    elif known.points and abs(column.maximum - known.points) > 0.005:
        scale = column.maximum / known.points
        notes.add(
            f"Grades are scaled: {assignment} is out of {known.points:g} here and "
            f"{column.maximum:g} in {roster.lms}."
        )
    grades, returned, absent = {}, {}, 0
    for each in outcomes(course, [assignment]):
        person = people.get(each.student.id)
        _note_if_ungraded(each, notes)
        if each.total is None:
            absent += each.status == MISSING and person is not None
        elif person is None:
            notes.add(f"Left out, since no row of {roster.sheet.path.name} is theirs:", each)
        elif each.status == FINAL or provisional:
            grades[person.number] = each.total.score * scale
            returned[each.student.id] = person, each.total
            if each.status == PROVISIONAL:
                notes.add("Included, though not final:", each)
        else:
            notes.add("Left out, as not final. Mark them, or add --provisional:", each)
    if absent:
        notes.add(f"{counted(absent, 'student')} handed in nothing, and got no grade, not a zero.")
    text, written = roster.filled(column, grades, notes)
    with staff_file(course, output) as file:
        file.write(text.encode())
    pages = dict(_pages(course, assignment, roster.lms, returned, known, notes))
    _write_zip(course, pages, feedback_zip(output))
    return written, len(pages)


def feedback_zip(output: Path) -> Path:
    return output.with_name(f"{output.stem}-feedback.zip")


def _note_if_ungraded(outcome: Outcome, notes: Notes) -> None:
    if outcome.status == UNGRADED:
        notes.add(f"No grade until you run `autograder grade {outcome.assignment}`:", outcome)


def _people(roster: Roster, known: Enrolment, assignment: str, notes: Notes) -> dict[str, Person]:
    """The roster's people, by student id."""
    matches = match(list(roster.people.values()), known, roster.lms)
    for number, doubt in matches.doubts.items():
        notes.add("Not matched:", f"{roster.people[number]}: {doubt}")
        notes.add(HOW_TO_SETTLE)
    people = {student: roster.people[number] for number, student in matches.students.items()}
    for student, person in people.items():
        receipt = known.receipts.get(student)
        if receipt and receipt.lms == roster.lms and receipt.number != person.number:
            raise UserError(
                f"{roster.sheet.path} is not of the {roster.lms} assignment that {assignment} was "
                f"imported from: {student} was number {receipt.number}, and is {person.number} "
                "in it. Download the right one."
            )
        if person.number in matches.by_name:
            notes.add(BY_NAME, f"{person} is {student}")
    return people


def _pages(
    course: Course,
    assignment: str,
    lms: str,
    people: dict[str, tuple[Person, Total]],
    known: Enrolment,
    notes: Notes,
) -> Iterator[tuple[str, Path]]:
    """Each feedback page, with the name that takes it to its student."""
    names = sorted(
        f"{each.stem}.html" for each in course.path("source", assignment).glob("*.ipynb")
    )
    advice = f"Run `autograder feedback {assignment}`, then export again"
    lacking = []
    for student, (person, total) in people.items():
        folder, receipt = course.path("feedback", assignment, student), known.receipts.get(student)
        receipt = receipt if receipt and receipt.lms == lms else None
        pages = [page for name in names if (page := folder / name).is_file()]
        if not (pages := [page for page in pages if not page.is_symlink()]):
            lacking.append(student)
        elif lms == canvas.CANVAS and not receipt:
            notes.add(
                "Canvas takes feedback only for work that was imported from it, not:", student
            )
        elif any(_is_stale(page, total) for page in pages):
            notes.add(f"These pages show earlier marks, so are left out. {advice}:", student)
        else:
            yield from ((_page_name(page.name, person, receipt), page) for page in pages)
    if lacking and len(lacking) == len(people):
        notes.add(f"There is no feedback to return. {advice}.")
    elif lacking:
        notes.add(f"These have no feedback page. {advice}:", *lacking)


def _is_stale(page: Path, total: Total) -> bool:
    """Stock nbgrader's pages record no marks, and go out as they are."""
    with page.open("rb") as file:
        shown = MARKS.search(file.read(1000))
    return shown is not None and shown[1] != marks_so_far(total.score, len(total.waiting)).encode()


def _page_name(page: str, person: Person, receipt: Receipt | None) -> str:
    if receipt is None:
        return moodle.folder_for(person) + page
    if receipt.lms == canvas.CANVAS:
        return canvas.feedback_name(receipt.prefixes, page)
    return next(iter(receipt.prefixes.values())) + page


def _write_zip(course: Course, pages: dict[str, Path], path: Path) -> None:
    if not pages:
        path.unlink(missing_ok=True)  # an earlier export's would be taken for this one's
        return
    with (
        staff_file(course, path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, page in pages.items():
            content = page.read_bytes()
            # Figures are compressed already, and trying again would take most of the export's time.
            archive.writestr(name, content, ZIP_STORED if b";base64," in content else ZIP_DEFLATED)
