"""What has arrived in the exchange. Students control all that is read here but a file's ctime."""

import os
import pwd
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from autograder.course.submitted import Submitted
from autograder.grading.submission import SECRET, TIMESTAMP
from autograder.sandbox.files import MAX_FILES, read_tree

SEALED = 0o777  # the last thing that `nbgrader submit` does to a folder
STAMP_BYTES = 4096
QUIET_SECONDS, ABANDONED_SECONDS = 1.0, 60.0
COPYING_TIME = timedelta(minutes=1)  # between the time that a submission gives and its arrival
SHARED_ACCOUNTS = ("root", "jovyan")


@dataclass(frozen=True)
class Attempt:
    folder: Path
    student: str
    stamps: dict[str, bytes]
    claimed: datetime | None  # in UTC, by the student's word
    arrived: datetime  # in UTC, by the file system's
    witnessed: bool  # otherwise a restore or a chmod of the exchange may have moved `arrived`

    @property
    def is_backdated(self) -> bool:
        return self.claimed is None or self.claimed < self.arrived - COPYING_TIME

    @property
    def time(self) -> datetime:
        if self.claimed is None or (self.witnessed and self.is_backdated):
            return self.arrived
        return min(self.claimed, self.arrived)


def read_stamps(folder: Path) -> dict[str, bytes]:
    try:
        others = lambda name: name not in (TIMESTAMP, SECRET)  # noqa: E731
        return read_tree(folder, STAMP_BYTES, others, follow_root=False).files
    except OSError:
        return {}


def stamped_time(stamps: dict[str, bytes]) -> datetime | None:
    return Submitted("", stamps, "").timestamp()


def in_utc(seconds: float) -> datetime:
    """With no zone, as the gradebook has its times."""
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


class Inbox:
    """Gives each folder once, when it is whole. `known` are names that it need never give."""

    def __init__(
        self,
        folder: Path,
        assignment: str,
        known: Collection[str],
        check_owner: bool,
        say: Callable[[str, str], None],
    ) -> None:
        self.folder, self.marker, self.check_owner = folder, f"+{assignment}+", check_owner
        self.say = say
        self._seen = set(known)
        self._there_at_start = set(self._new_names())
        self._changes: dict[str, tuple[float, float]] = {}  # each ctime, and when we first saw it
        self._abandoned: set[str] = set()

    def _new_names(self) -> list[str]:
        names = os.listdir(self.folder)  # noqa: PTH208
        return [name for name in names if self.marker in name and name not in self._seen]

    def arrivals(self) -> list[Attempt]:
        found = []
        for name in self._new_names():
            try:
                if attempt := self._examine(name):
                    self._seen.add(name)
                    found.append(attempt)
            except FileNotFoundError:
                continue
        return sorted(found, key=lambda attempt: attempt.time)

    def _examine(self, name: str) -> Attempt | None:
        student, _, rest = name.partition(self.marker)
        folder = self.folder / name
        status = folder.lstat()
        if objection := self._objection(name, student, status):
            self._seen.add(name)
            self.say(name, f"not collected: {objection}")
            return None
        stamps = read_stamps(folder)
        is_sealed = status.st_mode & SEALED == SEALED and TIMESTAMP in stamps
        # Stamps are written after the copy, but the student's folder may have held old ones.
        written = stamps.get(TIMESTAMP, b"").decode(errors="replace").strip()
        is_stamped = written == rest or (bool(written) and rest.startswith(f"{written}+"))
        changed = _last_change(folder) if is_sealed or is_stamped else status.st_ctime
        quiet = self._quiet_for(name, changed)
        is_whole = is_sealed and is_stamped and stamps.get(SECRET)
        if is_whole or ((is_sealed or is_stamped) and quiet > QUIET_SECONDS):
            witnessed = name not in self._there_at_start
            del self._changes[name]
            return Attempt(
                folder, student, stamps, stamped_time(stamps), in_utc(changed), witnessed
            )
        if quiet > ABANDONED_SECONDS and name not in self._abandoned:
            self._abandoned.add(name)
            self.say(name, "not collected: it is unfinished or unreadable. Ask for it again.")
        return None

    def _quiet_for(self, name: str, changed: float) -> float:
        if name not in self._changes or self._changes[name][0] != changed:
            self._changes[name] = changed, time.monotonic()
        return time.monotonic() - self._changes[name][1]

    def _objection(self, name: str, student: str, status: os.stat_result) -> str:
        if not stat.S_ISDIR(status.st_mode):
            return "it is not a folder."
        if not name.isprintable() or student != student.strip() or student[:1] in ("", "."):
            return "its name does not start with a usable student id."
        if self.check_owner and status.st_uid != os.getuid():
            with suppress(KeyError):  # an account that this machine does not know
                owner = pwd.getpwuid(status.st_uid).pw_name
                if owner not in (student, *SHARED_ACCOUNTS):
                    return (
                        f"it comes from the account {owner}. If students' ids are not their "
                        "accounts, set c.ExchangeCollect.check_owner = False and watch again."
                    )
        return ""


def _last_change(folder: Path) -> float:
    changed = folder.lstat().st_ctime
    paths = (Path(top, name) for top, *names in os.walk(folder) for each in names for name in each)
    with suppress(OSError, RecursionError):
        for path in islice(paths, MAX_FILES):
            changed = max(changed, path.lstat().st_ctime)
    return changed
