"""What runs inside a Dask worker: it passes submissions, still pickled, to judges of its own."""

import hashlib
import os
import re
import socket
import subprocess
import sys
import threading
import time
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import dask.config

from autograder.sandbox.channel import Channel

IDLE_SECONDS = 120  # after which a run whose grader has vanished is forgotten
# These install, schedule or show work, and take no part in it.
BYSTANDERS = {"bokeh", "dask-jobqueue", "pip", "setuptools", "uv", "wheel"}
TLS_FILES = ("_key", "_cert", "_ca_file")


class Unfit(Exception):
    """This worker cannot grade the assignment."""


class NotJoined(Exception):
    """This worker has restarted or forgotten the run, and must be checked again."""


class Failed(Exception):
    """A judge gave no result for this submission."""


def packages() -> dict[str, str]:
    """Versions, by name. Ours includes a digest, since a checkout changes under one number."""
    found = {"python": "{}.{}".format(*sys.version_info)}
    # As a sandbox sees them. Dask, setuptools and the course all add to this process's path.
    fresh = [sys.executable, "-P", "-c", "import sys; print(*sys.path, sep='\\n')"]
    for package in distributions(path=subprocess.check_output(fresh, text=True).splitlines()):
        facts = package.metadata
        name = re.sub(r"[-_.]+", "-", facts["Name"] or "").lower()
        if name and name not in BYSTANDERS:
            found.setdefault(name, facts["Version"])
    code = b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[2].rglob("*.py"))))
    found["autograder"] = f"{found.get('autograder')}+{hashlib.sha256(code).hexdigest()[:8]}"
    return found


class Judge:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            arguments = f"{__package__}.judge", str(theirs.fileno()), str(os.getpid())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._channel = Channel(ours)

    def ask(self, request: object, trouble: type[Exception]) -> Any:
        try:
            self._channel.request(request)
            answer = self._channel.next_request()[0]
        except EOFError, OSError:
            answer = "The process that grades has ended."
        if isinstance(answer, str):
            raise trouble(answer)
        return answer

    def stop(self) -> None:
        """Its warm parent then clears away every sandbox and file."""
        self._process.kill()
        self._process.wait()


class Station:
    """One run's plan and judges. Each of the worker's threads has its own judge."""

    def __init__(self, run: str, plan: bytes, secrets: list[str]) -> None:
        self.run, self.plan, self.secrets = run, plan, secrets
        self._judges: dict[int, Judge] = {}
        self._busy = 0
        self._lock = threading.RLock()
        self._used = time.monotonic()
        self._closed = threading.Event()
        threading.Thread(target=self._expire, daemon=True).start()

    def grade(self, submission: bytes) -> bytes:
        thread = threading.get_ident()
        with self._lock:
            if self._closed.is_set():
                raise NotJoined
            if is_new := thread not in self._judges:
                self._judges[thread] = Judge()
            judge = self._judges[thread]
            self._busy += 1
        try:
            if is_new:
                judge.ask((self.plan, self.secrets), Unfit)
            return bytes(judge.ask(submission, Failed))
        except Unfit, Failed:
            judge.stop()
            del self._judges[thread]
            raise
        finally:
            with self._lock:
                self._busy -= 1
                self._used = time.monotonic()

    def _expire(self) -> None:
        while not self._closed.wait(IDLE_SECONDS / 4):
            with self._lock:
                if not self._busy and time.monotonic() > self._used + IDLE_SECONDS:
                    self.close()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if _stations.get(self.run) is self:
                del _stations[self.run]
            for judge in list(self._judges.values()):
                judge.stop()


_stations: dict[str, Station] = {}


def join(run: str, plan: bytes, dask_worker: Any) -> None:
    if run not in _stations:
        _stations[run] = Station(run, plan, _secrets(dask_worker))


def grade(run: str, submission: bytes) -> bytes:
    if not (station := _stations.get(run)):
        raise NotJoined
    return station.grade(submission)


def leave(run: str) -> None:
    if station := _stations.get(run):
        station.close()


def _secrets(worker: Any) -> list[str]:
    """Dask may spill any task to its folder, and a key or its config would admit a stranger."""
    security = worker.security
    tls = [getattr(security, name) for name in security.__slots__ if name.endswith(TLS_FILES)]
    files = [each for each in tls if each and "\n" not in each]  # or else the key itself
    paths = [Path(worker.local_directory).parent, Path.cwd(), *dask.config.paths, *files]
    return [str(Path(path).absolute()) for path in paths]
