"""Copying a folder in and out as plain data. Only regular files count; no link is followed."""

import os
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

MAX_FILES, MAX_DEPTH, MAX_PATH_BYTES = 10_000, 30, 700
SAFELY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


@dataclass
class Tree:
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # each path with the reason
    is_too_large: bool = False


def read_tree(
    root: Path | str,
    max_bytes: float,
    ignore: Callable[[str], object] = lambda _: False,
    follow_root: bool = True,
) -> Tree:
    """Stops at the first file that passes a limit, without reading it."""
    tree, room, entries = Tree(), max_bytes, 0

    def visit(name: str, path: str, folder: int) -> None:
        nonlocal room, entries
        mode = os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            tree.left_out[path] = "it is a link" if stat.S_ISLNK(mode) else "it is not a file"
            return
        if len(os.fsencode(path)) > MAX_PATH_BYTES:  # it could not be written anywhere else
            tree.left_out[path] = "its path is too long"
            return
        descriptor = os.open(name, SAFELY, dir_fd=folder)
        try:
            status = os.fstat(descriptor)  # again, since it may have been swapped
            room -= status.st_size * stat.S_ISREG(status.st_mode)
            entries += 1
            if room < 0 or entries > MAX_FILES or path.count("/") > MAX_DEPTH:
                tree.is_too_large = True
            elif stat.S_ISDIR(status.st_mode):
                walk(descriptor, f"{path}/")
            elif stat.S_ISREG(status.st_mode):
                with os.fdopen(descriptor, "rb", closefd=False) as file:
                    tree.files[path] = file.read(status.st_size)
        finally:
            os.close(descriptor)

    def walk(folder: int, prefix: str) -> None:
        for name in sorted(os.listdir(folder)):
            if not (tree.is_too_large or ignore(name)):
                try:
                    visit(name, prefix + name, folder)
                except OSError as error:
                    tree.left_out[prefix + name] = f"it cannot be read ({error.strerror})"

    top = os.open(root, os.O_DIRECTORY | (os.O_RDONLY if follow_root else SAFELY))
    try:
        walk(top, "")
    finally:
        os.close(top)
    return tree


def write_tree(root: Path | str, files: Mapping[str, bytes], mode: int = 0o755) -> None:
    """Into a new folder. The default mode lets a notebook run the scripts that came with it."""
    for folder in {"", *(path.rpartition("/")[0] for path in files)}:
        Path(root, folder).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        descriptor = os.open(f"{root}/{path}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with os.fdopen(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(content)


def overlay(below: Mapping[str, bytes], above: Mapping[str, bytes]) -> dict[str, bytes]:
    """Both sets of files. Where one has a file and the other a folder, `above` wins."""

    def folders(path: str) -> list[str]:
        return [path[:at] for at, character in enumerate(path) if character == "/"]

    taken = {folder for path in above for folder in folders(path)}
    kept = {
        path: content
        for path, content in below.items()
        if path not in taken and not any(folder in above for folder in folders(path))
    }
    return kept | dict(above)
