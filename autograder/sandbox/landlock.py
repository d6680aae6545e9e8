"""Landlock: which files a process may touch and, on newer kernels, which ports and processes."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress

from autograder.sandbox.linux import IS_LINUX, syscall

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PATH_BENEATH, ASK_VERSION = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
MAKE_CHARACTER_DEVICE, MAKE_BLOCK_DEVICE = 1 << 6, 1 << 11
REFER, TRUNCATE, DEVICE_IOCTL = 1 << 13, 1 << 14, 1 << 15
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = ~(MAKE_CHARACTER_DEVICE | MAKE_BLOCK_DEVICE | DEVICE_IOCTL)
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
# The first version to cover each thing.
RENAMING, TRUNCATION, TCP, IOCTLS, SIGNALS = 2, 3, 4, 5, 6


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return syscall(CREATE_RULESET, None, 0, ASK_VERSION) if IS_LINUX else 0
    except OSError:
        return 0


class Rules:
    """Rules are packed once, since each sandbox applies the same ones and a few of its own."""

    def __init__(self, readable: Iterable[str], level: int) -> None:
        self.handled = REFER - 1
        for right, since in ((REFER, RENAMING), (TRUNCATE, TRUNCATION), (DEVICE_IOCTL, IOCTLS)):
            self.handled |= right if level >= since else 0
        both = 0b11  # bind and connect; abstract sockets and signals
        self.header = struct.pack(
            "QQQ", self.handled, both * (level >= TCP), both * (level >= SIGNALS)
        )
        self.shared = self._pack(readable, READ) + self._pack([os.devnull], WRITE)

    def apply(self, readable: Iterable[str], writable: Iterable[str]) -> None:
        """The caller then closes the descriptors that the rules opened."""
        ruleset = syscall(CREATE_RULESET, self.header, len(self.header), 0)
        for rule in self.shared + self._pack(readable, READ) + self._pack(writable, WRITE):
            syscall(ADD_RULE, ruleset, PATH_BENEATH, rule, 0)
        syscall(RESTRICT_SELF, ruleset, 0)

    def _pack(self, paths: Iterable[str], rights: int) -> list[bytes]:
        rules = []
        for path in paths:
            with suppress(FileNotFoundError, PermissionError):
                descriptor = os.open(path, os.O_PATH)
                possible = ~0 if stat.S_ISDIR(os.fstat(descriptor).st_mode) else FILE_RIGHTS
                allowed = rights & possible & self.handled
                rules.append(struct.pack("=Qi", allowed, descriptor))
        return rules
