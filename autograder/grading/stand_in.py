"""The solver, answering for a student's earlier functions. The student chooses its arguments."""

import multiprocessing
import os
import resource
import signal
from collections.abc import Iterable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NoReturn, Self

import numpy as np
import psutil

from autograder.rubric.check import Solver
from autograder.rubric.standards import Arguments
from autograder.sandbox.linux import close_descriptors

CPU_SECONDS, WAIT_SECONDS, MEMORY_BYTES = 10, 60, 2**29


class SolverFailed(Exception):
    """It only denies the credit."""


class StandIn:
    """Runs the solvers in a capped fork of the judge, made when it is first asked."""

    def __init__(self, solvers: Mapping[str, Solver], inputs: Iterable[Arguments]) -> None:
        self.solvers = solvers
        self.asked: set[str] = set()
        self._pid = 0
        self._inputs = {_numbers(arguments) for arguments in inputs}
        self._passed_on: set[tuple[str, str]] = set()

    def respond(self, name: str, arguments: list[Any]) -> Any:
        if name not in self.solvers:
            raise SolverFailed
        self.asked.add(name)
        if not self._pid:
            self._pipe, theirs = multiprocessing.Pipe()
            if (pid := os.fork()) == 0:
                self._serve(theirs)
            self._pid = pid
            theirs.close()
        with suppress(EOFError, OSError):
            self._pipe.send((name, arguments))
            if self._pipe.poll(WAIT_SECONDS):
                result = self._pipe.recv()
                if (asked := _numbers(arguments)) in self._inputs:
                    self._passed_on.add((asked, _numbers(result)))
                return result
        raise SolverFailed

    def was_forwarded(self, arguments: Arguments, result: Any) -> bool:
        """Whether this is just what the solver said when it was handed these very arguments."""
        return (_numbers(arguments), _numbers(result)) in self._passed_on

    def _serve(self, pipe: Connection) -> NoReturn:
        try:
            close_descriptors(keep=[pipe.fileno()])
            memory = psutil.Process().memory_info().vms + MEMORY_BYTES
            for limit, most in ((resource.RLIMIT_CPU, CPU_SECONDS), (resource.RLIMIT_AS, memory)):
                with suppress(ValueError):  # the limit is already lower
                    resource.setrlimit(limit, (most, most))
            np.seterr(all="ignore")
            while True:
                name, arguments = pipe.recv()
                pipe.send(self.solvers[name](*arguments))
        finally:
            os._exit(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pid:
            self._pipe.close()
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


def _numbers(value: Any) -> str:
    """Equal for equal numbers, whether they come as lists or arrays, integers or floats."""
    if isinstance(value, list | tuple):
        return ",".join(map(_numbers, value))
    if isinstance(value, np.ndarray | np.number | int | float):
        return ",".join(map(float.hex, np.asarray(value, float).ravel().tolist()))
    return repr(value)
