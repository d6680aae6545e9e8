"""What a sandbox's process group is using."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox.policy import Policy

MAX_FILES, MAX_DEPTH = 20_000, 40
GONE = (psutil.Error, OSError)


def members(group: int) -> list[int]:
    found = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getpgid(pid) == group:
                found.append(pid)
    return found


def is_alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except (*GONE, ValueError, OverflowError):
        return False


def threads(pid: int) -> int:
    with suppress(*GONE):
        return int(psutil.Process(pid).num_threads())
    return 0


def breach(pids: list[int], folder: str, policy: Policy, files_given: int) -> str:
    """The limit that the processes have passed, in words, or an empty string."""
    too_many = f"started more than {policy.max_tasks} processes and threads"
    if len(pids) > policy.max_tasks:
        return too_many
    tasks = resident = 0
    for pid in pids:
        with suppress(*GONE):
            process = psutil.Process(pid)
            tasks += process.num_threads()
            resident += process.memory_info().rss
    if tasks > policy.max_tasks:
        return too_many
    if resident > policy.memory_bytes and sum(map(_own_memory, pids)) > policy.memory_bytes:
        return f"used more than {policy.memory_bytes >> 20} MB of memory"
    try:
        if _disk(pids, folder) > policy.disk_bytes + files_given:
            return f"wrote more than {policy.disk_bytes >> 20} MB or {MAX_FILES} files"
    except PermissionError:  # what cannot be measured cannot be allowed
        return "made a folder that cannot be read"
    return ""


def _own_memory(pid: int) -> int:
    """Pages shared between forks count once. This is slow, so it is asked only near the limit."""
    with suppress(*GONE):
        process = psutil.Process(pid)
        with suppress(psutil.AccessDenied, AttributeError):
            return int(process.memory_full_info().pss)
        return int(process.memory_info().rss)
    return 0


def _disk(pids: list[int], folder: str) -> float:
    blocks = {}
    try:
        for status in (*_files_under(folder, 0), *_deleted_but_open(pids)):
            blocks[status.st_ino] = status.st_blocks
    except OverflowError:
        return float("inf")
    return 512 * sum(blocks.values())


def _files_under(folder: str, depth: int) -> list[os.stat_result]:
    found: list[os.stat_result] = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                found.append(entry.stat(follow_symlinks=False))
                if stat.S_ISDIR(found[-1].st_mode):
                    found += _files_under(entry.path, depth + 1)
            if len(found) > MAX_FILES or depth > MAX_DEPTH or len(entry.path) > 3000:
                raise OverflowError
    return found


def _deleted_but_open(pids: list[int]) -> Iterator[os.stat_result]:
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        yield status


class FairClock:
    """Seconds as they would pass on an idle machine: time spent queuing for a core is left out."""

    def __init__(self, group: int) -> None:
        self.group = group
        self.started = self.sampled = time.monotonic()
        self._queued = self._busy = 0.0
        self._tasks: dict[Path, tuple[float, float]] | None = None

    @property
    def elapsed(self) -> float:
        # A notebook's own threads make one another queue; their processor time still counts.
        return max(time.monotonic() - self.started - self._queued, self._busy)

    def sample(self) -> None:
        now, tasks = time.monotonic(), dict(self._read_tasks())
        if self._tasks is not None:
            earlier = [self._tasks.get(task, (0.0, 0.0)) for task in tasks]
            steps = [(a - b, c - d) for (a, c), (b, d) in zip(tasks.values(), earlier, strict=True)]
            self._busy += min(now - self.sampled, sum(ran for ran, _ in steps))
            self._queued += max((queued for _, queued in steps), default=0.0)
        self.sampled, self._tasks = now, tasks

    def _read_tasks(self) -> Iterator[tuple[Path, tuple[float, float]]]:
        for pid in members(self.group):
            with suppress(OSError, ValueError):
                for task in Path(f"/proc/{pid}/task").iterdir():
                    ran, queued, _ = (task / "schedstat").read_text().split()
                    yield task, (int(ran) / 1e9, int(queued) / 1e9)
