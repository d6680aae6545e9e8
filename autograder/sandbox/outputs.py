"""Collects a cell's outputs in the notebook's format, up to a limit."""

import io
import json
import os
from base64 import b64encode
from typing import Any

MAX_TEXT, MAX_DISPLAY_BYTES, MAX_OUTPUTS = 500_000, 10 * 2**20, 2_000
CUT = "\n... Output truncated ...\n"


class Outputs:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.spill: int | None = None
        self._reset()

    def _reset(self) -> None:
        self.items: list[dict[str, Any]] = []
        self.text_left, self.bytes_left = MAX_TEXT, MAX_DISPLAY_BYTES
        self.clear_on_next = False

    def capture_descriptors(self, folder: str) -> None:
        """Send what C code and child processes write to a file, which each cell then empties."""
        self.owner, path = os.getpid(), f"{folder}/output"
        self.spill = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND)
        os.dup2(self.spill, 1)
        os.dup2(self.spill, 2)

    def write(self, name: str, text: str) -> None:
        if os.getpid() != self.owner:
            os.write(1, text.encode(errors="replace"))
            return
        self._clear_if_asked()
        if self.text_left <= 0 or not text:
            return
        kept = text if len(text) < self.text_left else text[: self.text_left] + CUT
        self.text_left -= len(text)
        if self.items and self.items[-1].get("name") == name:
            self.items[-1]["text"].append(kept)
        elif len(self.items) < MAX_OUTPUTS:
            self.items.append({"output_type": "stream", "name": name, "text": [kept]})

    def show(self, kind: str, data: dict[str, Any], metadata: Any, **fields: Any) -> None:
        self._clear_if_asked()
        data = {
            mime: b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in data.items()
        }
        output = {"output_type": kind, "data": data, "metadata": metadata or {}, **fields}
        size = len(json.dumps(output, default=str, skipkeys=True))
        if size > self.bytes_left or len(self.items) >= MAX_OUTPUTS:
            self.write("stdout", CUT)
        else:
            self.bytes_left -= size
            self.items.append(output)

    def error(self, name: str, message: str, lines: list[str]) -> None:
        if len(self.items) < MAX_OUTPUTS and self.bytes_left > 0:
            lines = [line[:2000] for line in lines[-100:]]
            self.bytes_left -= sum(map(len, lines))
            self.items.append(
                {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
            )

    def clear(self, wait: bool) -> None:
        self.clear_on_next = True
        if not wait:
            self._clear_if_asked()

    def _clear_if_asked(self) -> None:
        if self.clear_on_next:
            self._reset()

    def take(self) -> list[dict[str, Any]]:
        if self.spill is not None and (spilt := os.pread(self.spill, MAX_TEXT, 0)):
            os.ftruncate(self.spill, 0)
            self.write("stdout", spilt.decode(errors="replace"))
        items = self.items
        self._reset()
        return [
            item | {"text": "".join(item["text"])} if "text" in item else item for item in items
        ]


class Stream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self.outputs, self.name = outputs, name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self.outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """A cell that closes its stream must not silence later cells."""
