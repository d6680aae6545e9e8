"""The judge's side: starting a sandbox, and talking to a process in it under a time limit."""

import socket
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from autograder.errors import UserError
from autograder.sandbox import usage
from autograder.sandbox.channel import Channel
from autograder.sandbox.files import read_tree, write_tree
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.policy import Kernel, Policy
from autograder.sandbox.preload import Demand
from autograder.sandbox.replies import Reply, parse_reply

TICK_SECONDS, GRACE_SECONDS = 0.1, 1.0
Responder = Callable[[str, list[Any]], Any]


class SandboxError(UserError):
    """The sandbox itself is at fault, not the code in it."""


class Stopped(Exception):
    """A process is gone. `reason` completes "The code ...", for a person to read."""

    def __init__(
        self, reason: str, statement: int, over_limit: bool = False, timed_out: bool = False
    ) -> None:
        super().__init__(reason)
        self.reason, self.statement = reason, statement
        self.over_limit, self.timed_out = over_limit, timed_out


class Sandboxes:
    """Starts sandboxes under one policy. Each judging process has its own."""

    def __init__(self, parent: WarmParent, policy: Policy) -> None:
        self.parent, self.policy = parent, policy
        self._idle: list[tuple[Kernel | None, Channel]] = []
        self._wardens: list[Channel] = []
        self._demand = Demand()

    def expect(self, code: str) -> None:
        """Called between notebooks, with the next one's code."""
        if modules := self._demand.newly_common(code):
            self.close()  # its wardens were forked without them
            with suppress(ConnectionError):  # `start` tells of that
                self.parent.preload(modules)

    def start(self, files: Mapping[str, bytes], kernel: Kernel | None = None) -> Sandbox:
        folder = tempfile.mkdtemp(dir=self.parent.folder, prefix="")
        write_tree(f"{folder}/work", files)
        try:
            warden = self._warden_for(kernel)
            ours, theirs = socket.socketpair()
            with theirs:
                given = sum(len(content) + 4096 for content in files.values())
                warden.request((folder, given), [theirs.fileno()])
            leader = warden.next_reply()
        except (EOFError, ConnectionError) as error:
            raise SandboxError("the process that starts sandboxes has ended") from error
        return Sandbox(warden, leader, ours, folder, lambda: self._idle.append((kernel, warden)))

    def _warden_for(self, kernel: Kernel | None) -> Channel:
        for index, (its_kernel, _) in enumerate(self._idle):
            if its_kernel == kernel:
                return self._idle.pop(index)[1]
        self._wardens.append(self.parent.new_warden(self.policy, kernel))
        return self._wardens[-1]

    def close(self) -> None:
        for warden in self._wardens:
            with suppress(OSError):
                warden.socket.shutdown(socket.SHUT_RDWR)  # our forks may hold it open too
            warden.close()
        self._wardens.clear()
        self._idle.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Sandbox:
    """A folder and a process group: the notebook's process, its forks and their children."""

    def __init__(
        self,
        warden: Channel,
        leader: int,
        connection: socket.socket,
        folder: str,
        release: Callable[[], None],
    ) -> None:
        self._warden, self._release = warden, release
        self.leader, self.folder = leader, folder
        self.processes: list[Process] = []
        self.main = Process(self, connection, leader)
        self.is_open = True

    def files(self, max_bytes: int) -> dict[str, bytes]:
        """The regular files now in the notebook's folder, as far as they fit."""
        try:
            return read_tree(f"{self.folder}/work", max_bytes, follow_root=False).files
        except OSError:
            return {}

    def interrupt(self) -> None:
        self._warden.request("interrupt")

    def status(self) -> tuple[str, int]:
        """The limit that the sandbox broke, if any, and the statement that was last begun."""
        try:
            self._warden.request("status")
            breach, statement = self._warden.next_reply()
        except (EOFError, ConnectionError) as error:
            raise SandboxError("the process that watches the sandbox has ended") from error
        return breach, statement

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            with suppress(ConnectionError):
                self._warden.request("stop")
                self._release()
            for process in self.processes:
                process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Process:
    def __init__(self, sandbox: Sandbox, connection: socket.socket, pid: int) -> None:
        connection.settimeout(TICK_SECONDS)
        self.sandbox, self.pid, self._channel = sandbox, pid, Channel(connection)
        self.is_open = True
        self.lost_threads = False  # a fork has only the thread that made it
        self.seconds_used = 0.0  # by the last request
        sandbox.processes.append(self)

    def ask(
        self,
        request: tuple[Any, ...],
        seconds: float,
        respond: Responder | None = None,
        descriptors: Sequence[int] = (),
    ) -> Reply:
        """Interrupts the code after `seconds`. Raises Stopped if no reply is to be had."""
        watch = _Watch(self, seconds)
        self._channel.tick = watch.tick
        try:
            self._channel.request(request, descriptors)
            while (reply := parse_reply(self._channel.next_reply())).ask:
                if respond is None:
                    raise ValueError("the reply is a question")
                self._channel.request(respond(reply.ask, reply.values))
                watch.tick()
        except TimeUp:
            statement = self.sandbox.status()[1]
            self.sandbox.close()
            raise Stopped(ran_too_long(seconds), statement, timed_out=True) from None
        except (EOFError, ConnectionError, ValueError) as error:
            self.close()
            breach, statement = self.sandbox.status()
            garbled = isinstance(error, ValueError)
            reason = "sent the grader something unreadable" if garbled else "ended its process"
            raise Stopped(breach or reason, statement, bool(breach)) from None
        finally:
            self.seconds_used = watch.clock.elapsed
        reply.size = self._channel.last_size
        if watch.statement is not None:
            reply.timed_out, reply.statement = True, watch.statement
        return reply

    def fork(self, seconds: float) -> Process | None:
        """A copy of this process as it stands, or None if it would not make one."""
        ours, theirs = socket.socketpair()
        copy = Process(self.sandbox, ours, self.pid)
        with theirs:
            reply = self.ask(("fork",), seconds, descriptors=[theirs.fileno()])
        match reply.values:
            case [int(pid)]:
                copy.pid, copy.lost_threads = pid, usage.threads(self.pid) > 1
                return copy
        copy.close()
        return None

    def close(self) -> None:
        self.is_open = False
        self._channel.close()


class TimeUp(Exception):
    """The code ignored its interrupt."""


def ran_too_long(seconds: float) -> str:
    return f"ran for more than {seconds:.3g} seconds"


class _Watch:
    def __init__(self, process: Process, seconds: float) -> None:
        self.process, self.seconds = process, seconds
        self.clock = usage.FairClock(process.sandbox.leader)
        self.statement: int | None = None  # set when the interrupt goes out
        self.seemed_dead = False

    def tick(self) -> None:
        if time.monotonic() - self.clock.sampled < TICK_SECONDS:
            return
        # Its children may keep the socket open. One more tick lets a last reply arrive.
        if self.seemed_dead:
            raise EOFError
        self.seemed_dead = not usage.is_alive(self.process.pid)
        self.clock.sample()
        if self.statement is None and self.clock.elapsed > self.seconds:
            self.statement = self.process.sandbox.status()[1]
            self.process.sandbox.interrupt()
        elif self.clock.elapsed > self.seconds + GRACE_SECONDS:
            raise TimeUp
