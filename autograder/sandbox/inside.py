"""The first steps of a confined process, before any of the student's code."""

import os
import sys
import tempfile
from typing import NoReturn

import numpy as np

from autograder.sandbox import hospitality
from autograder.sandbox.cells import Cells
from autograder.sandbox.channel import Channel
from autograder.sandbox.confine import Confinement
from autograder.sandbox.policy import Kernel
from autograder.sandbox.server import Server
from autograder.sandbox.shell import outputs
lazy from autograder.sandbox.real_kernel import KernelServer


def serve(
    channel: Channel,
    folder: str,
    confinement: Confinement,
    kernel: Kernel | None,
    signal_pipe: int,
    cells: Cells,
) -> NoReturn:
    """`folder` is the home and the place for temporary files; its `work` holds the submission."""
    os.chdir(f"{folder}/work")
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), folder))
    tempfile.tempdir = folder
    outputs.capture_descriptors(folder)
    if kernel:
        KernelServer(channel, kernel, folder, confinement).serve()
    confinement.filter_calls()
    if not confinement.can_signal_children:
        hospitality.signal_through_warden(signal_pipe)
    _reseed()
    _prefer_local_modules()
    Server(channel, cells).serve()


def _reseed() -> None:
    """Every fork would otherwise draw the same numbers. Python's own `random` sees to itself."""
    np.random.seed(np.frombuffer(os.urandom(16), np.uint32))
    if sympy_random := sys.modules.get("sympy.core.random"):
        sympy_random.seed()


def _prefer_local_modules() -> None:
    """As in ipykernel, the notebook's folder comes after the standard library, before packages."""
    packages = (at for at, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(packages, len(sys.path)), "")
    local = {name.removesuffix(".py") for name in os.listdir() if name.endswith(".py")}  # noqa: PTH208
    for name in local - sys.stdlib_module_names:
        sys.modules.pop(name, None)
