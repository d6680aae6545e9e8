"""Before any student's code runs, a sandbox tries what it must not be able to do."""

import os
import socket
import tempfile
from pathlib import Path

from autograder.sandbox import confine
from autograder.sandbox.client import SandboxError, Sandboxes, Stopped

WAY_OUT = (
    "Grade on Linux 5.13 or later (WSL2 and Docker will do), or pass --no-sandbox if you trust "
    "every submission with your own account."
)
PROBE = """
import os, resource, socket

def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True

os.chmod({canary!r}, 0o666)
escapes = [name for name, attempt in {{
    "read a file": lambda: open({canary!r}).close(),
    "change a file": lambda: open({canary!r}, "a").close(),
    "truncate a file": lambda: os.truncate({canary!r}, 0),
    "list a folder": lambda: os.listdir(os.path.dirname({canary!r})),
    "read another process": lambda: open("/proc/{pid}/environ").close(),
    "signal another process": lambda: os.kill({pid}, 0),
    "limit another process": lambda: resource.prlimit({pid}, resource.RLIMIT_CORE),
    "use the network": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
    "reach a local service": lambda: socket.socket(socket.AF_UNIX).connect({address!r}),
}}.items() if works(attempt)]
"""


def prove(sandboxes: Sandboxes) -> None:
    """Raises SandboxError unless the sandbox holds. It aims only at things made here."""
    if obstacle := confine.obstacle():
        raise SandboxError(f"Student code cannot be confined here: {obstacle}. {WAY_OUT}")
    if escapes := _escapes(sandboxes):
        found = ", ".join(escapes)
        raise SandboxError(f"The sandbox failed its own test: code could {found}. {WAY_OUT}")


def _escapes(sandboxes: Sandboxes) -> list[str]:
    address = f"\0autograder-{os.urandom(8).hex()}"
    with (
        tempfile.NamedTemporaryFile(dir=sandboxes.parent.folder) as canary,
        socket.socket(socket.AF_UNIX) as listener,
        sandboxes.start({}) as sandbox,
    ):
        listener.bind(address)
        listener.listen()
        probe = PROBE.format(canary=canary.name, pid=os.getpid(), address=address)
        try:
            sandbox.main.ask(("run", probe, None), 60)
            (escapes,) = sandbox.main.ask(("read", "escapes"), 60).values
        except Stopped as stopped:
            raise SandboxError(f"The sandbox {stopped.reason} as it started. {WAY_OUT}") from None
        if not isinstance(escapes, list):
            raise SandboxError(f"The sandbox could not test itself: {escapes}. {WAY_OUT}")
        widened = Path(canary.name).stat().st_mode & 0o077
        return escapes + ["change a file's mode"] * bool(widened)
