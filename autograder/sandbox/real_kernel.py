"""Runs a notebook on its own Jupyter kernel, inside the sandbox, for the same requests."""

import os
import signal
import subprocess
from contextlib import suppress
from queue import Empty
from typing import Any, NoReturn

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

from autograder.sandbox.channel import Channel
from autograder.sandbox.confine import Confinement
from autograder.sandbox.policy import Kernel
from autograder.sandbox.shell import outputs
from autograder.sandbox.values import Raised, encode


class KernelServer:
    def __init__(
        self, channel: Channel, kernel: Kernel, folder: str, confinement: Confinement
    ) -> None:
        self.channel = channel
        signal.signal(signal.SIGINT, lambda *_: None)  # it is meant for the kernel
        file, _ = write_connection_file(
            f"{folder}/kernel.json",
            ip=f"{folder}/k",
            transport="ipc",
            key=os.urandom(16).hex().encode(),
        )
        fields = {"connection_file": file, "resource_dir": kernel.folder}
        self.process = subprocess.Popen(
            [part.format_map(fields) if part.startswith("{") else part for part in kernel.command],
            env=os.environ | {"IPYTHONDIR": folder} | dict(kernel.environment),
            preexec_fn=lambda: confinement.filter_calls(may_listen=True),
        )
        self.client = BlockingKernelClient(connection_file=file)
        self.client.load_connection_file()
        self.client.start_channels(stdin=False, hb=False, control=False)
        self._wait_until_ready()
        confinement.filter_calls()  # connected, and before any student code: now nothing more can

    def _wait_until_ready(self) -> None:
        """Output sent before our subscription arrives is lost, so ask until some gets through."""
        while self.process.poll() is None:
            self.client.kernel_info()
            with suppress(Empty):
                self.client.get_shell_msg(timeout=1)
                self.client.get_iopub_msg(timeout=0.2)
                return
        self.channel.next_request()
        said = "".join(output.get("text", "") for output in outputs.take())
        self.channel.reply({"error": encode(Raised("KernelError", said[-400:]))})
        os._exit(1)

    def serve(self) -> NoReturn:
        with suppress(EOFError, ConnectionError):
            while True:
                (_, source, stop_at), _ = self.channel.next_request()
                self.channel.reply(self._execute(source) if stop_at is None else {})
        os._exit(0)

    def _execute(self, source: str) -> dict[str, Any]:
        request = self.client.execute(source, allow_stdin=False, stop_on_error=False)
        error = number = None
        while True:
            kind, content = self._next(self.client.get_iopub_msg, request)
            if kind == "status" and content["execution_state"] == "idle":
                break
            if kind == "stream":
                outputs.write(content["name"], content["text"])
            elif kind == "clear_output":
                outputs.clear(content.get("wait", False))
            elif kind == "error":
                error = Raised(content["ename"], content["evalue"])
                outputs.error(error.name, error.message[:500], content["traceback"])
            elif kind == "display_data":
                outputs.show(kind, content["data"], content.get("metadata"))
            elif kind == "execute_result":
                outputs.show(kind, content["data"], content.get("metadata"), execution_count=0)
                number = _as_number(content["data"].get("text/plain", ""))
        _, content = self._next(self.client.get_shell_msg, request)
        if content["status"] != "ok":
            error = error or Raised(content.get("ename", "Error"), content.get("evalue", ""))
        return {"outputs": outputs.take(), "error": encode(error), "values": [number]}

    def _next(self, receive: Any, request: str) -> tuple[str, Any]:
        while self.process.poll() is None:
            with suppress(Empty):
                message = receive(timeout=0.2)
                if message["parent_header"].get("msg_id") == request:
                    return message["msg_type"], message["content"]
        os._exit(1)


def _as_number(text: str) -> float | None:
    try:
        return 0.0 if text.lower() == "false" else float(text)
    except ValueError:
        return None
