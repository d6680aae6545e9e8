"""System calls that Python does not wrap."""

import ctypes
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38
CLOSE_RANGE = 436
IS_LINUX = sys.platform == "linux"
libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(*arguments: int | bytes | None) -> int:
    wide = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return _checked(libc.syscall(*wide))


def prctl(option: int, value: int) -> None:
    _checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def close_descriptors(keep: Iterable[int]) -> None:
    """Above stderr. Some builds, such as conda's, run `os.closerange` one number at a time."""
    for low, high in pairwise([2, *sorted(keep), 2**31]):
        if IS_LINUX:
            with suppress(OSError):  # an empty range, or a kernel before 5.9
                syscall(CLOSE_RANGE, low + 1, high - 1, 0)
                continue
        os.closerange(low + 1, min(high, 2**16))


def drop_capabilities() -> None:
    version_3, this_process = 0x20080522, 0
    header = (ctypes.c_uint32 * 2)(version_3, this_process)
    _checked(libc.capset(header, bytes(24)))
