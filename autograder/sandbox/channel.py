"""Messages over a socket. Pickles go towards the sandbox; only JSON comes back out of it."""

import json
import pickle
import socket
from collections.abc import Callable, Sequence
from typing import Any

MAX_REPLY_BYTES = 16 * 2**20
HEADER_BYTES = 4


class Channel:
    """While it waits on a socket with a timeout it calls `tick`, which may raise to give up."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.last_size = 0
        self.tick: Callable[[], None] = lambda: None

    def request(self, message: object, descriptors: Sequence[int] = ()) -> None:
        self._send(pickle.dumps(message), descriptors)

    def next_request(self) -> tuple[Any, list[int]]:
        """Only for requests from the grader, which is trusted. Raises EOFError when it has gone."""
        start, descriptors, _, _ = socket.recv_fds(self.socket, HEADER_BYTES, 1)
        size = int.from_bytes(start + self._read(HEADER_BYTES - len(start)))
        return pickle.loads(self._read(size)), descriptors

    def reply(self, message: object) -> None:
        self._send(json.dumps(message, default=str, skipkeys=True).encode())

    def next_reply(self) -> Any:
        """Raises ValueError for anything but JSON of a bounded size, and EOFError at the end."""
        size = self.last_size = int.from_bytes(self._read(HEADER_BYTES))
        if size > MAX_REPLY_BYTES:
            raise ValueError("the reply is too large")
        try:
            return json.loads(self._read(size))
        except RecursionError:
            raise ValueError("the reply is too deeply nested") from None

    def close(self) -> None:
        self.socket.close()

    def _send(self, body: bytes, descriptors: Sequence[int] = ()) -> None:
        rest = memoryview(len(body).to_bytes(HEADER_BYTES) + body)
        while rest:
            try:
                if descriptors:
                    sent, descriptors = socket.send_fds(self.socket, [rest], descriptors), ()
                else:
                    sent = self.socket.send(rest)
                rest = rest[sent:]
            except TimeoutError:
                pass
            if rest:
                self.tick()

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            try:
                if not (part := self.socket.recv(min(size, 2**18))):
                    raise EOFError
                parts.append(part)
                size -= len(part)
            except TimeoutError:
                pass
            if size:
                self.tick()
        return b"".join(parts)
