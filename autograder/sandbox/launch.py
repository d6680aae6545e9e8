"""Starts the warm parent. This module is light, so that a command can call it first of all."""

import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from autograder.sandbox.channel import Channel

INHERITED = ("LANG", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "OPENBLAS_CORETYPE")
SINGLE_THREADED = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
# Page faults are a third of a short notebook's time: use huge pages, and keep freed memory.
MALLOC_SETTINGS = ("hugetlb=1", f"mmap_threshold={2**23}", f"trim_threshold={2**25}")
BOOT = (
    "import sys; sys.path.append(sys.argv[1]); import autograder; sys.path.pop(); "
    "from autograder.sandbox.parent import main; main(int(sys.argv[2]), sys.argv[3])"
)


class WarmParent:
    """The grader's handle on it. Forks of the grader may share one."""

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="autograder-")
        self.is_used = False
        ours, theirs = socket.socketpair()
        package_home = Path(__file__).parents[2]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, package_home, str(theirs.fileno()), self.folder],
                cwd=self.folder,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # it must outlive a kill of our group, to clear up
            )
        self._channel = Channel(ours)

    def preload(self, modules: Sequence[str]) -> None:
        self._channel.request(modules)

    def new_warden(self, *settings: object) -> Channel:
        self.is_used = True
        ours, theirs = socket.socketpair()
        with theirs:
            self._channel.request(settings, [theirs.fileno()])
        return Channel(ours)

    def close(self) -> None:
        """Returns when every sandbox is gone. Close the wardens' channels first."""
        self._channel.socket.shutdown(socket.SHUT_WR)
        if not self.is_used:
            self._process.kill()
        self._process.wait()
        self._channel.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _environment(self) -> dict[str, str]:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "autograder"
        environment = {
            "PATH": f"{sysconfig.get_path('scripts')}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": self.folder,
            "PYTHONUSERBASE": site.getuserbase(),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "MPLCONFIGDIR": str(cache),  # the list of fonts takes seconds to make
            "JOBLIB_MULTIPROCESSING": "0",  # its workers need /dev/shm
            "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in MALLOC_SETTINGS),
            "NBGRADER_EXECUTION": "autograde",
        }
        environment |= {f"{library}_NUM_THREADS": "1" for library in SINGLE_THREADED}
        return environment | {name: os.environ[name] for name in INHERITED if name in os.environ}
