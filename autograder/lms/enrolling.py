"""Give each person in the LMS a student in the gradebook."""

from collections.abc import Sequence

from autograder.course.enrolment import Aliases, Enrolment
from autograder.course.standings import Student
from autograder.lms.canvas import CANVAS, is_test_student
from autograder.lms.matching import match, new_ids
from autograder.lms.moodle import MoodleWorksheet
from autograder.lms.notes import Notes
from autograder.lms.roster import Person, Roster

BY_NAME = "Matched by name alone; check these:"
HOW_TO_SETTLE = "To settle a doubt: nbgrader db student add ID --email=... (or --lms-user-id=...)"


def identify(
    uploaders: Sequence[Person], roster: Roster | None, lms: str, known: Enrolment, notes: Notes
) -> tuple[dict[str, str], dict[str, Person]]:
    """The uploaders' student ids by number, and what the roster says of each student, by id."""
    listed = dict(roster.people) if roster else {}
    strangers = set()
    if isinstance(roster, MoodleWorksheet):
        # Its numbers mean nothing outside it, so whoever it does not list cannot be trusted.
        strangers = {
            each.number
            for each in uploaders
            if each.number not in listed or not roster.agrees_with(each)
        }
    everyone = {each.number: each for each in uploaders if each.number not in strangers} | listed
    tests = {n for n, each in everyone.items() if lms == CANVAS and is_test_student(each)}
    matches = match([each for n, each in everyone.items() if n not in tests], known, lms)
    settled = tests | matches.students.keys() | matches.doubts.keys()
    # Someone with no id, as under anonymous marking, can be found again only by what they sent.
    sent = {each.number for each in uploaders} - strangers
    newcomers = [each for n, each in listed.items() if n not in settled and (each.ids or n in sent)]
    students = matches.students | new_ids(newcomers, known.students)

    found = {}
    for uploader in uploaders:
        number = uploader.number
        person = uploader if number in strangers else everyone[number]
        if number in tests:
            notes.add("Canvas's Test Student is not imported.")
        elif number in students and number not in strangers:
            found[number] = students[number]
            if number in matches.by_name:
                notes.add(BY_NAME, f"{person} is {students[number]}")
        else:
            lacking = f"not in {roster.sheet.path.name}" if roster else "not in the gradebook"
            if number in listed:
                lacking = f"in the worksheet, that number is {listed[number]}"
            notes.add(
                "Not matched, so not imported:", f"{person}: {matches.doubts.get(number, lacking)}"
            )
            if number in matches.doubts and roster:
                notes.add(HOW_TO_SETTLE)
            else:
                notes.add(f"Import again with --roster and a fresh CSV from {lms}, of everyone.")
    # A match by name is made afresh each time, so that a wrong one leaves no false id behind.
    certain = students.keys() & listed.keys() - matches.by_name
    return found, {students[number]: listed[number] for number in certain}


def changes(people: dict[str, Person], known: Enrolment) -> tuple[list[Student], Aliases]:
    """What the gradebook lacks. Nothing that the instructor entered is overwritten."""
    students, aliases = [], {}
    for student_id, person in people.items():
        old = known.students.get(student_id)
        own = old or Student(student_id)
        name = (own.first_name, own.last_name)
        first, last = name if any(name) else (person.first_name or None, person.last_name or None)
        email, canvas = person.ids.get("email"), person.ids.get("canvas")
        new = Student(student_id, first, last, own.email or email, own.lms_user_id or canvas)
        if new != old:
            students.append(new)
        if (ids := (earlier := known.aliases.get(student_id, {})) | person.ids) != earlier:
            aliases[student_id] = ids
    return students, aliases
