"""Reading one student's folder in `submitted/`. Nothing here writes."""

import fnmatch
import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

from dateutil import parser, tz
from nbgrader.utils import parse_utc

from autograder.course.course import Course
from autograder.course.fingerprints import fingerprint, fingerprint_of_files
from autograder.course.settings import MEGABYTE
from autograder.grading.submission import LATE_ARRIVAL, LATE_WITHOUT_TIME, SECRET, TIMESTAMP
from autograder.sandbox.files import MAX_DEPTH, MAX_FILES, Tree, read_tree

SHOWN_OMISSIONS = 5
STAMPS = (TIMESTAMP, SECRET)


@dataclass
class Submitted:
    student: str
    files: dict[str, bytes]
    fingerprint: str
    notes: list[str] = field(default_factory=list)  # for the student and for staff
    flags: list[str] = field(default_factory=list)

    def timestamp(self) -> datetime | None:
        """In UTC. Adds a flag if it is unknown though it matters, or may be wrong."""
        text = self.files.get(TIMESTAMP, b"").decode("utf-8-sig", errors="replace").strip()
        if LATE_ARRIVAL in self.files:
            self.flags.append(
                f"Its folder in the exchange changed after the due date (see {LATE_ARRIVAL}), "
                f"though {TIMESTAMP}, which sets any penalty, gives an earlier time."
            )
        if not text:
            if LATE_WITHOUT_TIME in self.files:
                self.flags.append(
                    "The LMS says that it is late but not by how much: no penalty is set."
                )
            return None
        try:
            return self._in_utc(text)
        except ValueError, OverflowError:
            self.flags.append(f"{TIMESTAMP} holds {text[:60]!r}, not a time: no penalty is set.")
            return None

    def _in_utc(self, text: str) -> datetime:
        *_, zone = parts = text.split(" ")
        if len(parts) == 3 and re.fullmatch(r"[-+][\d:]+", zone):  # nbgrader takes it as seconds
            text = parser.parse(text).isoformat()
        elif len(parts) == 3 and (zone.startswith(("/", ":")) or ".." in zone):
            raise ValueError(zone)  # dateutil would open the file that it names
        elif len(parts) == 3 and tz.gettz(zone) is None:
            self.flags.append(
                f"{TIMESTAMP} names an unknown time zone, {zone[:30]!r}; UTC is used."
            )
        moment: datetime = parse_utc(text)
        return moment


def read_submitted(course: Course, assignment: str, student: str) -> Submitted:
    files, notes, flags = read_folder(course, course.path("submitted", assignment, student))
    return Submitted(student, files, fingerprint(fingerprint_of_files(files), notes), notes, flags)


def read_folder(course: Course, folder: Path) -> tuple[dict[str, bytes], list[str], list[str]]:
    """The regular files, notes on what was left out, and those notes that a person must see."""
    most = course.settings.max_submission_mb
    flags = []
    try:
        ignored = name_matcher(tuple(course.directory.ignore))
        tree = read_tree(
            folder,
            most * MEGABYTE,
            lambda name: name not in STAMPS and ignored.match(name),
            follow_root=False,
        )
    except OSError as error:
        reason = "it is a link" if folder.is_symlink() else error.strerror
        tree, flags = Tree(), [f"The submission's folder was not read: {reason}."]
    if tree.is_too_large:
        tree = read_tree(folder, MEGABYTE, lambda name: name not in STAMPS)
        flags = [
            f"The submission was not graded: it is over the limit of {most:g} MB, "
            f"{MAX_FILES} files or {MAX_DEPTH} levels of folders."
        ]
    omissions = [f"{path[:200]} was left out: {why}." for path, why in tree.left_out.items()]
    return tree.files, flags + omissions[:SHOWN_OMISSIONS], flags


@cache
def name_matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")
