"""From an LMS's zip to `submitted/`."""

import errno
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from autograder.course import enrolment
from autograder.course.course import Course
from autograder.course.earlier import EARLIER_ATTEMPTS, put_away
from autograder.course.enrolment import Enrolment, Receipt
from autograder.errors import UserError
from autograder.grading.submission import LATE_WITHOUT_TIME, TIMESTAMP
from autograder.lms import archive as archives
from autograder.lms.archive import Attempt
from autograder.lms.arrival import Arrival, arrival
from autograder.lms.enrolling import changes, identify
from autograder.lms.moodle import MOODLE
from autograder.lms.notes import Notes
from autograder.lms.roster import Roster

NEW, REPLACED, UNCHANGED = "new", "replaced", "unchanged"
BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR)


@dataclass(frozen=True)
class Delivery:
    student: str
    folder: Path
    attempt: Attempt
    arrival: Arrival


def import_archive(
    course: Course,
    assignment: str,
    path: Path,
    roster: Roster | None,
    zone: tzinfo | None,
    notes: Notes,
) -> Counter[str]:
    """How many submissions were new, replaced and unchanged."""
    expected = [each.name for each in course.path("source", assignment).iterdir()]
    with archives.opened(path) as archive:
        limit = course.settings.max_submission_mb
        lms, attempts = archives.attempts(archive, expected, limit, notes)
        if roster and roster.lms != lms:
            raise UserError(f"{path} is from {lms}, but {roster.sheet.path} is from {roster.lms}.")
        if lms == MOODLE and not roster:
            notes.add("Moodle's zip does not say who was late. Give the worksheet as --roster.")
        with course.exclusively():
            known = enrolment.load(course, assignment)
            students, people = identify(
                [each.person for each in attempts], roster, lms, known, notes
            )
            deliveries = [
                Delivery(
                    student,
                    course.path("submitted", assignment, student),
                    attempt,
                    arrival(attempt, roster, zone, known.due, notes),
                )
                for attempt in attempts
                if (student := students.get(attempt.person.number))
            ]
            if not deliveries:
                return Counter()
            current = [each for each in deliveries if not _is_older(course, each, known, notes)]
            changed = [each for each in current if _differs(each, known, notes)]
            outcomes = _deliver(course, assignment, archive, changed, notes)
            failed = {each.student for each in changed} - outcomes.keys()
            taken = [each for each in current if each.student not in failed]
            receipts = {each.student: _receipt(each, lms, known) for each in taken}
            receipts = {who: new for who, new in receipts.items() if new != known.receipts.get(who)}
            enrolment.save(course, assignment, *changes(people, known), receipts)
    for each in taken:
        _note_troubles(each, notes)
    return Counter(outcomes.get(each.student, UNCHANGED) for each in taken)


def _is_older(course: Course, delivery: Delivery, known: Enrolment, notes: Notes) -> bool:
    if not delivery.folder.exists():
        return False
    receipt, came = known.receipts.get(delivery.student), delivery.arrival
    if receipt and receipt.number != delivery.attempt.person.number:
        raise UserError(
            f"{delivery.student} was imported as number {receipt.number}, and is number "
            f"{delivery.attempt.person.number} in this zip, which must be of another assignment "
            f"or course. Nothing was imported. If it is the right zip, move {delivery.folder} away."
        )
    if receipt and came.order and receipt.order and came.order != receipt.order:
        older = came.order < receipt.order
    elif receipt:
        digest = delivery.attempt.digest
        older = digest != receipt.digests[-1] and digest in receipt.digests
    else:
        there = _time_in(course, delivery.folder)
        older = bool(there and came.time and came.time < there)
    if older:
        notes.add("Not imported, since a later attempt is here already:", delivery.student)
    return older


def _time_in(course: Course, folder: Path) -> datetime | None:
    try:
        time: datetime | None = course.directory.get_existing_timestamp(str(folder))
    except Exception:  # nbgrader raises several kinds for a damaged file; each means no time
        return None
    return time


def _markers(came: Arrival) -> dict[str, str]:
    """The files that tell the grader when the work came."""
    if came.time:
        return {TIMESTAMP: f"{came.time:%Y-%m-%d %H:%M:%S.%f} UTC"}
    return {LATE_WITHOUT_TIME: ""} if came.late else {}


def _differs(delivery: Delivery, known: Enrolment, notes: Notes) -> bool:
    folder, came = delivery.folder, delivery.arrival
    if not folder.exists():
        return True
    receipt = known.receipts.get(delivery.student)
    digest = receipt.digests[-1] if receipt else archives.folder_digest(folder)
    resent = bool(receipt and 0 < receipt.order < came.order)
    if delivery.attempt.digest != digest:
        if receipt and receipt.lms == MOODLE and came.order == receipt.order > 0:
            notes.add(
                "New files with the old time: download the worksheet again and import with it:",
                delivery.student,
            )
        return True
    # The same files. Knowing less of their time than before is no reason to forget it.
    if not came.time and not resent and (folder / TIMESTAMP).exists():
        return False
    markers = _markers(came)
    if not markers and came.order:
        return any((folder / name).exists() for name in (TIMESTAMP, LATE_WITHOUT_TIME))
    return any(
        not (folder / name).is_file() or (folder / name).read_bytes() != text.encode()
        for name, text in markers.items()
    )


def _receipt(delivery: Delivery, lms: str, known: Enrolment) -> Receipt:
    attempt, order = delivery.attempt, delivery.arrival.order
    digests = [attempt.digest]
    if earlier := known.receipts.get(delivery.student):
        digests[:0] = [each for each in earlier.digests if each not in digests]
        order = order or (earlier.order if digests == earlier.digests else 0)
    return Receipt(lms, attempt.person.number, order, attempt.prefixes, digests)


def _deliver(
    course: Course, assignment: str, archive: ZipFile, deliveries: list[Delivery], notes: Notes
) -> dict[str, str]:
    """Unpack everything out of sight, so that a damaged zip changes nothing; then move it in."""
    if not deliveries:
        return {}
    # `submitted/` may be on a disk of its own, and a move is one step only within a disk.
    beside = course.root / course.directory.submitted_directory
    outcomes = {}
    with TemporaryDirectory(
        prefix=".import-", dir=beside if beside.is_dir() else course.root
    ) as at:
        staged = [(each, Path(at, str(place))) for place, each in enumerate(deliveries)]
        for delivery, folder in [pair for pair in staged if _unpack(archive, *pair, notes)]:
            outcomes[delivery.student] = REPLACED if delivery.folder.exists() else NEW
            if outcomes[delivery.student] == REPLACED:
                put_away(course, assignment, delivery.student)
                heading = f"Replaced; what was here is kept in {EARLIER_ATTEMPTS}/{assignment}:"
                notes.add(heading, delivery.student)
            delivery.folder.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(delivery.folder)
    return outcomes


def _unpack(archive: ZipFile, delivery: Delivery, folder: Path, notes: Notes) -> bool:
    try:
        delivery.attempt.unpack(archive, folder)
    except OSError as error:
        if error.errno not in BAD_NAME:
            raise
        heading = "Not imported, since a file cannot be given its name; ask for it to be renamed:"
        notes.add(heading, f"{delivery.student}: {error.strerror}")
        return False
    for name, text in _markers(delivery.arrival).items():
        (folder / name).write_text(text)
    return True


def _note_troubles(delivery: Delivery, notes: Notes) -> None:
    if delivery.arrival.late and (delivery.folder / LATE_WITHOUT_TIME).exists():
        notes.add("Late, with no known time. They are flagged, with no penalty:", delivery.student)
    if not any(name.casefold().endswith(".ipynb") for name in delivery.attempt.files):
        files = ", ".join(list(delivery.attempt.files)[:5])
        notes.add("Imported, but no file is a notebook:", f"{delivery.student}: {files}")
