"""Small changes to Python that keep honest code from noticing the sandbox."""

import _multiprocessing
import ctypes
import importlib
import mmap
import multiprocessing
import multiprocessing.heap
import multiprocessing.synchronize
import os
import struct
from typing import Any

from autograder.sandbox.linux import libc

SIGNAL_REQUEST = struct.Struct("ii")
_SemLock: Any = _multiprocessing.SemLock
_semaphore_pages: list[mmap.mmap] = []


def do_without_shared_memory_folder() -> None:
    """/dev/shm is shared by the whole machine, so locks and arrays use anonymous memory."""
    multiprocessing.set_start_method("fork", force=True)
    vars(_multiprocessing)["SemLock"] = _anonymous_semaphore
    arena: Any = multiprocessing.heap.Arena
    arena._dir_candidates = []


def _anonymous_semaphore(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
    page = mmap.mmap(-1, mmap.PAGESIZE)
    _semaphore_pages.append(page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    libc.sem_init(ctypes.c_void_p(address), 1, value)
    return _SemLock._rebuild(address, kind, most, None)


def do_without_proc_in_forks() -> None:
    """A fork cannot read its /proc/self/maps, where scikit-learn would look for its libraries."""
    vars(importlib.import_module("threadpoolctl"))["_HAS_PROCFS"] = False


def signal_through_warden(pipe: int) -> None:
    """On older kernels the filter cannot tell our children from other processes; the warden can."""
    direct = os.kill

    def kill(pid: int, number: int, /) -> None:
        try:
            direct(pid, number)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgrp():
                raise
            os.write(pipe, SIGNAL_REQUEST.pack(pid, number))

    os.kill = kill
