"""Answers the judge's requests from inside the sandbox."""

import inspect
import os
import pickle
import random
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.cells import Cells
from autograder.sandbox.channel import Channel
from autograder.sandbox.shell import outputs
from autograder.sandbox.values import Raised, encode

Reply = dict[str, Any]


class Server:
    def __init__(self, channel: Channel, cells: Cells) -> None:
        self.channel, self.cells, self.namespace = channel, cells, cells.namespace
        self.pid = os.getpid()
        self.busy = False

    def serve(self) -> NoReturn:
        with suppress(EOFError, ConnectionError):
            while True:
                # An interrupt goes to the whole group, and only the busy process should heed it.
                signal.signal(signal.SIGINT, self._interrupted)
                (verb, *arguments), descriptors = self.channel.next_request()
                try:
                    self.busy = True
                    reply = getattr(self, verb)(*arguments, *descriptors)
                    self.busy = False
                except BaseException as error:
                    self.busy = False
                    reply = _after_cell(error)
                if os.getpid() != self.pid:  # the student forked, and the child ran on to here
                    break
                if reply is not None:
                    self.channel.reply(reply)
        os._exit(0)

    def _interrupted(self, *_: object) -> None:
        if self.busy:
            raise KeyboardInterrupt

    def run(self, source: str, stop_at: int | None) -> Reply:
        error = self.cells.run(source, stop_at)
        return _after_cell(error) | {"missing_modules": self.cells.missing_modules}

    def test(self, source: str, stop_at: int | None) -> Reply:
        error, number = self.cells.test(source, stop_at)
        return _after_cell(error) | {"values": [number]}

    def read(self, name: str) -> Reply:
        return {"values": [_attempt(self._look_up, name)]}

    def fork(self, connection: int) -> Reply | None:
        """Leave a copy of the notebook, as it stands, waiting on a channel of its own."""
        state = random.getstate()
        if pid := os.fork():
            os.close(connection)
            return {"values": [pid]}
        random.setstate(state)  # Python reseeds it in a fork
        self.channel.close()
        self.channel = Channel(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, connection))
        self.pid = outputs.owner = os.getpid()
        return None

    def call(self, name: str, calls: Sequence[bytes], replaced: Sequence[str]) -> Reply:
        for earlier in replaced:
            self._replace(earlier)
        function = self._look_up(name)
        values, changed = [], False
        for arguments in map(pickle.loads, calls):
            before = _contents(arguments)
            values.append(_attempt(function, *arguments))
            changed |= _contents(arguments) != before
        outputs.take()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        return {"values": values, "changed_arguments": changed}

    def _look_up(self, name: str) -> Any:
        if name not in self.namespace:
            raise NameError(f"name {name!r} is not defined", name=name)
        return self.namespace[name]

    def _replace(self, name: str) -> None:
        """From now on the judge answers for this function, under whatever names it has."""
        original, lock = self.namespace.get(name), threading.Lock()
        if getattr(original, "asks_judge", False):
            return

        def ask_judge(*positional: Any, **named: Any) -> Any:
            if named:
                positional = inspect.signature(original).bind(*positional, **named).args  # type: ignore[arg-type]
            with lock:
                self.channel.reply({"ask": name, "values": [encode(each) for each in positional]})
                return self.channel.next_request()[0]

        vars(ask_judge)["asks_judge"] = True
        aliases = [key for key, value in self.namespace.items() if value is original]
        self.namespace.update(dict.fromkeys([name, *aliases * callable(original)], ask_judge))
        if inspect.isfunction(original) and original.__globals__ is self.namespace:
            _redirect(original, ask_judge)


def _redirect(function: FunctionType, target: Callable[..., Any]) -> None:
    """In place, since default arguments, closures and wrappers hold the function itself."""

    def relay(*positional: Any, _target: Any, **named: Any) -> Any:
        return _target(*positional, **named)

    vars(function)["__signature__"] = inspect.signature(function)
    function.__code__ = relay.__code__.replace(co_freevars=function.__code__.co_freevars)
    function.__defaults__, function.__kwdefaults__ = None, {"_target": target}


def _contents(arguments: Sequence[Any]) -> list[Any]:
    return [
        each.tobytes() if isinstance(each, np.ndarray) else list(map(id, each))
        for each in arguments
        if isinstance(each, np.ndarray | list)
    ]


def _after_cell(error: BaseException | None) -> Reply:
    return {"outputs": outputs.take(), "error": None if error is None else encode(Raised.of(error))}


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return encode(function(*arguments))
    except (Exception, SystemExit) as error:
        return encode(Raised.of(error))
