"""A notebook being run. When its process dies, the cells so far are replayed in a fresh one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from autograder.grading.submission import Limits
from autograder.sandbox.client import (
    Process,
    Responder,
    Sandbox,
    SandboxError,
    Sandboxes,
    Stopped,
    ran_too_long,
)
from autograder.sandbox.policy import Kernel
from autograder.sandbox.replies import Reply
from autograder.sandbox.values import Raised

STOPPED = "Stopped"  # the name of the error that stands for a timeout, a crash or a broken limit
# A fork has another's /proc files, open files and child processes.
ERRORS_OF_FORKS = {"OSError", "PermissionError", "ChildProcessError", "AssertionError"}


@dataclass
class Step:
    verb: str
    source: str
    stop_at: int | None = None

    def request(self) -> tuple[Any, ...]:
        return self.verb, self.source, self.stop_at

    def stop_short_of(self, statement: int) -> None:
        self.stop_at = statement if self.stop_at is None else min(statement, self.stop_at - 1)


class Run:
    def __init__(
        self,
        sandboxes: Sandboxes,
        files: Mapping[str, bytes],
        limits: Limits,
        kernel: Kernel | None = None,
    ) -> None:
        self.sandboxes, self.files, self.limits, self.kernel = sandboxes, files, limits, kernel
        self.seconds_left = limits.notebook_seconds
        self._steps: list[Step] = []
        self._moments: list[Moment] = []
        self._started: list[Sandbox] = []
        self._main: Process | None = None
        self._may_fork = True

    def execute(self, source: str, as_test: bool = False) -> Reply:
        """Run a cell. A timeout or a crash comes back as an error, as an exception would."""
        step = Step("test" if as_test else "run", source)
        try:
            reply = self._ask_main(step.request())
        except Stopped as stopped:
            reply = stopped_reply(stopped.reason)
            step.stop_at = stopped.statement
        if reply.timed_out:
            step.stop_at = reply.statement
        self._steps.append(step)
        return reply

    def read(self, name: str) -> Any:
        try:
            return values_of(self._ask_main(("read", name)), 1)[0]
        except Stopped as stopped:
            return stopped_reply(stopped.reason).error

    def moment(self) -> Moment:
        """The notebook as it now stands, for calls that the rest of it must never see."""
        moment = Moment(self, len(self._steps))
        if self._main and self._main.is_open:
            self._park(self._main, moment)
        self._moments.append(moment)
        return moment

    def files_now(self) -> dict[str, bytes]:
        room = self.sandboxes.policy.disk_bytes + sum(map(len, self.files.values()))
        return self._main.sandbox.files(room) if self._main and self._main.sandbox.is_open else {}

    def ask(
        self, process: Process, request: tuple[Any, ...], respond: Responder | None = None
    ) -> Reply:
        """Under both the cell's time limit and the notebook's."""
        self._check_time()
        seconds = min(self.limits.cell_seconds, self.seconds_left)
        try:
            reply = process.ask(request, seconds, respond)
        except Stopped as stopped:
            if stopped.over_limit:
                process.sandbox.close()
            raise
        finally:
            self.seconds_left -= process.seconds_used
        if reply.timed_out:
            whole = seconds < self.limits.cell_seconds
            notice = stopped_reply(self._past_limit() if whole else ran_too_long(seconds))
            reply.outputs += notice.outputs
            reply.error, reply.stopped = notice.error, notice.stopped
        elif self.kernel and reply.error and reply.error.name == "KernelError" and not self._steps:
            raise SandboxError(f"The kernel did not start in the sandbox: {reply.error.message}")
        return reply

    def _past_limit(self) -> str:
        return f"ran past the notebook's limit of {self.limits.notebook_seconds:g} seconds"

    def _check_time(self) -> None:
        if self.seconds_left <= 0:
            raise Stopped(self._past_limit(), 0, timed_out=True)

    def _ask_main(self, request: tuple[Any, ...]) -> Reply:
        try:
            return self.ask(self._live_main(), request)
        except Stopped as stopped:
            if stopped.timed_out:
                raise
            could_fork, self._may_fork = self._may_fork, self._may_fork and not stopped.over_limit
        # An earlier cell's threads, or the memory that our own forks hold, may be to blame.
        try:
            return self.ask(self._live_main(), request)
        except Stopped:
            self._may_fork = could_fork
            raise

    def _live_main(self) -> Process:
        if self._main is None or not self._main.is_open:
            if self._main:
                self._main.sandbox.close()
            self._main = self.replay(len(self._steps), self._moments)
        return self._main

    def replay(self, count: int, moments: list[Moment]) -> Process:
        """A fresh sandbox that has run the first cells, each up to where it did harm."""
        while True:
            self._check_time()
            sandbox = self.sandboxes.start(self.files, self.kernel)
            self._started.append(sandbox)
            if self._replays(sandbox.main, count, moments):
                return sandbox.main
            sandbox.close()

    def _replays(self, main: Process, count: int, moments: list[Moment]) -> bool:
        for done, step in enumerate(self._steps[:count], start=1):
            try:
                if not main.is_open:  # it died as it forked
                    return False
                if step.stop_at is None or step.stop_at > 0:
                    if (reply := self.ask(main, step.request())).timed_out:
                        step.stop_short_of(reply.statement)
                    breach, statement = main.sandbox.status()
                    if breach:
                        raise Stopped(breach, statement)
            except Stopped as stopped:
                self._check_time()
                step.stop_short_of(stopped.statement)
                return False
            for moment in moments:
                if moment.steps == done and moment.is_wanted and main.is_open:
                    self._park(main, moment)
        return main.is_open

    def _park(self, main: Process, moment: Moment) -> None:
        if self._may_fork:
            try:
                moment.process = main.fork(self.limits.cell_seconds)
            except Stopped:
                self._may_fork = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for sandbox in self._started:
            sandbox.close()


class Moment:
    """The notebook at one cell: a waiting fork of it or, failing that, a replay up to there."""

    def __init__(self, run: Run, steps: int) -> None:
        self.run, self.steps = run, steps
        self.process: Process | None = None
        self.is_wanted = True

    @property
    def is_fork(self) -> bool:
        return self.process is not None and self.process is not self.process.sandbox.main

    def ask(self, request: tuple[Any, ...], respond: Responder | None = None) -> Reply:
        """A failure that being a fork could have caused is tried again in a replay."""
        fork_is_suspect = False
        try:
            if self.process is None or not self.process.is_open:
                self.discard()
                self.process = self.run.replay(self.steps, [])
            fork_is_suspect = self.process.lost_threads
            reply = self.run.ask(self.process, request, respond)
            errors = {value.name for value in reply.values if isinstance(value, Raised)}
            fork_is_suspect &= reply.timed_out or bool(errors)
            fork_is_suspect |= self.is_fork and not errors.isdisjoint(ERRORS_OF_FORKS)
        except Stopped as stopped:
            reply = stopped_reply(stopped.reason)
            fork_is_suspect |= stopped.over_limit and self.is_fork
        if fork_is_suspect:
            self.discard()
            return self.ask(request, respond)
        return reply

    def discard(self) -> None:
        """The next request goes to a replay."""
        if self.process:
            (self.process if self.is_fork else self.process.sandbox).close()
        self.process = None

    def finish(self) -> None:
        self.is_wanted = False
        self.discard()


def stopped_reply(reason: str) -> Reply:
    message = f"The code {reason}, and was stopped."
    output = {"output_type": "error", "ename": STOPPED, "evalue": message, "traceback": [message]}
    return Reply(outputs=[output], error=Raised(STOPPED, message), stopped=message)


def values_of(reply: Reply, count: int) -> list[Any]:
    if reply.error is None and len(reply.values) == count:
        return reply.values
    return [reply.error or Raised("Error", "the reply was incomplete")] * count
