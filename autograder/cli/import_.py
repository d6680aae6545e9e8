"""Put the submissions from a Canvas or Moodle zip into submitted/, and list what does not match.

It is safe to repeat: only a newer attempt replaces one that is here, and that one is kept in
earlier_attempts/.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.common import add_course_arguments, load_course
from autograder.errors import UserError
lazy from autograder.lms.dates import time_zone
lazy from autograder.lms.detection import read_roster
lazy from autograder.lms.importing import NEW, REPLACED, UNCHANGED, import_archive
lazy from autograder.lms.notes import Notes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("archive", metavar="ARCHIVE", type=Path, help="the zip, as downloaded")
    parser.add_argument(
        "--roster",
        metavar="CSV",
        type=Path,
        help="Canvas's gradebook or Moodle's grading worksheet. It enrols students who are new "
        "here, and Moodle's gives the times",
    )
    parser.add_argument(
        "--timezone",
        metavar="ZONE",
        help="the zone of your Moodle profile, such as Europe/London. Times are recorded only "
        "with this or c.Exchange.timezone",
    )
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    course = load_course(arguments)

    assignment = course.find_assignment(arguments.assignment)
    roster = read_roster(arguments.roster) if arguments.roster else None
    name = arguments.timezone or course.config.Exchange.get("timezone")
    zone = time_zone(name) if name and roster and roster.lms == "Moodle" else None
    notes = Notes()
    tally = import_archive(course, assignment, arguments.archive, roster, zone, notes)
    if not tally:
        raise UserError(f"Nothing was imported.\n{notes}".rstrip())
    counts = ", ".join(f"{tally[outcome]:,} {outcome}" for outcome in (NEW, REPLACED, UNCHANGED))
    print(f"{assignment}: {counts}.\n{notes}", end="")
    if tally[NEW] or tally[REPLACED]:
        print(f"\nNext: autograder grade {assignment}")
    return 0
