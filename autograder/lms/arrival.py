"""When an attempt was handed in, as far as the LMS says."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from autograder.lms.archive import Attempt
from autograder.lms.dates import read_time
from autograder.lms.moodle import MoodleWorksheet
from autograder.lms.notes import Notes
from autograder.lms.roster import Roster


@dataclass(frozen=True)
class Arrival:
    order: int  # greater for a later attempt, whatever the time zone; 0 if unknown
    time: datetime | None  # UTC
    late: bool


def arrival(
    attempt: Attempt, roster: Roster | None, zone: tzinfo | None, due: datetime | None, notes: Notes
) -> Arrival:
    number = attempt.person.number
    if not isinstance(roster, MoodleWorksheet) or number not in roster.people:
        return Arrival(attempt.order, None, attempt.late)
    person, written, late = roster.people[number], roster.time(number), roster.late(number)
    if (clock := read_time(written)) is None:
        notes.add(
            "No time is recorded where the worksheet's is missing, ambiguous or unreadable. "
            "Download it again, in English, and do not save it from a spreadsheet:",
            f"{person}: {written or 'none'}",
        )
        return Arrival(0, None, late)
    order = int(f"{clock:%Y%m%d%H%M%S}")
    if zone is None:
        notes.add(
            "No times are recorded, since the worksheet does not name its time zone. Import again "
            "with the zone of your Moodle profile, as in --timezone Europe/London."
        )
        return Arrival(order, None, late)
    # In the hour that repeats when clocks go back, this is the earlier time.
    time = clock.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
    if due and late != (time > due):
        notes.add(
            f"Moodle and the due date here ({due} UTC) disagree on lateness. Check the time zone, "
            "the due date and any extensions:",
            f"{person}: {time} UTC, {'late' if late else 'on time'} in Moodle",
        )
    return Arrival(order, time, late)
