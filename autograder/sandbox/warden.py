"""An unconfined process that starts sandboxes one at a time, watches each, and clears it away."""

import mmap
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from typing import NoReturn

from autograder.sandbox import inside, linux, usage
from autograder.sandbox.cells import Cells
from autograder.sandbox.channel import Channel
from autograder.sandbox.confine import Confinement
from autograder.sandbox.hospitality import SIGNAL_REQUEST
from autograder.sandbox.policy import Kernel, Policy, is_library

WATCH_SECONDS = 0.05


class Warden:
    def __init__(
        self, grader: Channel, cells: Cells, policy: Policy, kernel: Kernel | None
    ) -> None:
        if linux.IS_LINUX:
            linux.prctl(linux.SET_CHILD_SUBREAPER, 1)  # orphans come to us
        sys.path[:] = [
            entry
            for entry in sys.path
            if entry in policy.readable or is_library(entry, policy.secrets)
        ]
        os.environ.update(policy.environment)
        self.grader, self.cells, self.policy, self.kernel = grader, cells, policy, kernel
        self.confinement = Confinement(policy, kernel)

    def serve(self) -> None:
        """Until the grader's end of the channel closes, however the grader ended."""
        with suppress(EOFError, ConnectionError):
            while True:
                (folder, files_given), (connection,) = self.grader.next_request()
                self._guard(folder, files_given, connection)

    def _guard(self, folder: str, files_given: int, connection: int) -> None:
        # The shell counts statements here, so that we know which one killed it.
        progress = self.cells.progress = mmap.mmap(-1, 8)
        signals, asker = os.pipe()
        if (leader := os.fork()) == 0:
            self._become_sandbox(folder, connection, asker)
        try:
            with suppress(OSError):
                os.setpgid(leader, leader)
            os.close(connection)
            self.grader.reply(leader)
            self._watch(leader, folder, files_given, signals, progress)
        finally:
            _signal_group(leader, signal.SIGKILL)
            with suppress(ChildProcessError):
                while True:
                    os.waitpid(-leader, 0)
            os.close(signals)
            os.close(asker)
            progress.close()
            remove_folder(folder)

    def _become_sandbox(self, folder: str, connection: int, asker: int) -> NoReturn:
        try:
            self.confinement.enter(folder, keep=(connection, asker))
            channel = Channel(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, connection))
            inside.serve(channel, folder, self.confinement, self.kernel, asker, self.cells)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _watch(
        self, leader: int, folder: str, files_given: int, signals: int, progress: mmap.mmap
    ) -> None:
        breach, measured = "", time.monotonic()
        grader = self.grader.socket.fileno()
        while True:
            ready, _, _ = select.select([grader, signals], [], [], WATCH_SECONDS)
            if signals in ready:
                _pass_on_signal(leader, os.read(signals, SIGNAL_REQUEST.size))
            order = self.grader.next_request()[0] if grader in ready else None
            if order == "stop":
                return
            if not breach and (order or time.monotonic() - measured >= WATCH_SECONDS):
                pids = [pid for pid in usage.members(leader) if pid == leader or not _reaped(pid)]
                if breach := usage.breach(pids, folder, self.policy, files_given):
                    _signal_group(leader, signal.SIGKILL)
                measured = time.monotonic()
            if order == "interrupt":
                _signal_group(leader, signal.SIGINT)
            elif order == "status":
                self.grader.reply([breach, int.from_bytes(progress[:])])


def _signal_group(leader: int, number: int) -> None:
    """The leader is not reaped until the end, so its number cannot pass to another process."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _reaped(pid: int) -> bool:
    try:
        return os.waitpid(pid, os.WNOHANG)[0] == pid
    except ChildProcessError:
        return False


def _pass_on_signal(leader: int, request: bytes) -> None:
    with suppress(OSError, struct.error):
        pid, number = SIGNAL_REQUEST.unpack(request)
        if pid > 0 and os.getpgid(pid) == leader:
            os.kill(pid, number)


def remove_folder(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except OSError, RecursionError:  # unreadable or very deep folders
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True, check=False)
