"""Which student in the gradebook is which person in the LMS."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from autograder.course.enrolment import Enrolment
from autograder.course.standings import Student
from autograder.lms.roster import Person
from autograder.lms.sheets import squashed

MAX_ID_BYTES = 100


@dataclass
class Matches:
    """All by the LMS's number. Whoever is in neither mapping is new to the gradebook."""

    students: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    by_name: set[str] = field(default_factory=set)


def match(people: Sequence[Person], enrolment: Enrolment, lms: str) -> Matches:
    """By ids, then by an earlier import, then by a name that is unique on both sides."""
    index = _index(enrolment)
    imported = {each.number: who for who, each in enrolment.receipts.items() if each.lms == lms}
    mailboxes = Counter(_mailbox(person) for person in people)
    matches = Matches()
    for person in people:
        candidates = _by_ids(person, index)
        earlier = enrolment.students.get(imported.get(person.number, ""))
        # Work that was marked anonymously is filed under a student who is nothing but an id.
        if earlier and (not candidates or earlier == Student(earlier.id)):
            candidates = {earlier.id}
        if not candidates:
            mailbox = _mailbox(person) if mailboxes[_mailbox(person)] == 1 else ""
            candidates = _by_likely_ids(person, mailbox, index, enrolment)
        if len(candidates) == 1:
            matches.students[person.number] = candidates.pop()
        elif candidates:
            matches.doubts[person.number] = f"could be {' or '.join(sorted(candidates))}"
    _match_names(people, enrolment, matches)
    claims = Counter(matches.students.values())
    for number, student in list(matches.students.items()):
        if claims[student] > 1:
            del matches.students[number]
            matches.doubts[number] = f"one of {claims[student]} people who could be {student}"
    return matches


def _index(enrolment: Enrolment) -> dict[tuple[str, str], set[str]]:
    index = defaultdict(set)
    for student in enrolment.students.values():
        own = {"id": student.id, "email": student.email, "lms": student.lms_user_id}
        for kind, value in [*own.items(), *enrolment.aliases.get(student.id, {}).items()]:
            if value:
                index[kind, value.strip().casefold()].add(student.id)
    return index


def _by_ids(person: Person, index: dict[tuple[str, str], set[str]]) -> set[str]:
    """The first kind of id that the gradebook knows decides."""
    ids = {kind: value.casefold() for kind, value in person.ids.items()}
    for kind, known_as in (
        *(("canvas", "canvas"), ("canvas", "lms")),
        *(("login", "login"), ("login", "id"), ("email", "email"), ("email", "id")),
        *(("sis", "sis"), ("sis", "id"), ("sis", "lms"), ("login", "lms"), ("email", "lms")),
    ):
        if found := index.get((known_as, ids.get(kind, ""))):
            return set(found)
    return set()


def _by_likely_ids(
    person: Person, mailbox: str, index: dict[tuple[str, str], set[str]], enrolment: Enrolment
) -> set[str]:
    """An id here may equal a mailbox or a Canvas number by chance, so the rest must fit too."""
    keys = mailbox, person.ids.get("canvas", "")
    students = [enrolment.students[each] for key in keys for each in index.get(("id", key), ())]
    name = squashed(person.first_name + person.last_name)
    fitting = (each.id for each in students if squashed(each.last_name or "") in name)
    return {each for each in fitting if _could_be(person, each, enrolment)}


def _mailbox(person: Person) -> str:
    return person.ids.get("email", "").partition("@")[0].casefold()


def _could_be(person: Person, student_id: str, enrolment: Enrolment) -> bool:
    """False if the two have different ids of one kind."""
    student = enrolment.students[student_id]
    known = {"email": student.email, "canvas": student.lms_user_id}
    known |= enrolment.aliases.get(student_id, {})
    return all((known.get(k) or v).casefold() == v.casefold() for k, v in person.ids.items())


def _spellings(who: Person | Student) -> set[str]:
    """Canvas's zip runs the names together, surname first."""
    first, last = who.first_name or "", who.last_name or ""
    return {squashed(first + last), squashed(last + first)} - {""}


def _match_names(people: Sequence[Person], enrolment: Enrolment, matches: Matches) -> None:
    taken = set(matches.students.values())
    namesakes = defaultdict(set)
    for student in enrolment.students.values():
        for spelling in _spellings(student):
            namesakes[spelling].add(student.id)
    for person in people:
        if person.number in matches.students or person.number in matches.doubts:
            continue
        named = {each for spelling in _spellings(person) for each in namesakes[spelling]}
        free = sorted(each for each in named - taken if _could_be(person, each, enrolment))
        if len(free) == 1:
            matches.students[person.number] = free[0]
            matches.by_name.add(person.number)
        elif free:
            matches.doubts[person.number] = f"could be {' or '.join(free)}"


def new_ids(people: Iterable[Person], taken: Iterable[str]) -> dict[str, str]:
    """An id for each person, by number: what they log in with, made safe as a folder's name."""
    used = {each.casefold() for each in taken}
    found = {}
    for person in people:
        ids = person.ids
        own = ids.get("login") or ids.get("email", "").lower() or ids.get("sis", "")
        name = re.sub(r"[^\w.@-]", "_", own).lstrip(".@-")
        name = name.encode()[:MAX_ID_BYTES].decode(errors="ignore") or f"student-{person.number}"
        while name.casefold() in used:
            name += f"-{person.number}"
        used.add(name.casefold())
        found[person.number] = name
    return found
