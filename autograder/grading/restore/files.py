"""Pick out the files that may be notebooks, and read each at most once."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from autograder.grading.restore.reading import Submitted, UnreadableError, read_notebook

MAX_ARCHIVES = 3
MAX_ARCHIVE_MEMBERS = 10

_COPY_MARK = re.compile(r"^copy of |[ _-]*(\(\d+\)|copy ?\d*|checkpoint)")
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


@dataclass(eq=False)
class File:
    path: str  # among the submitted files
    name: str  # the same, followed by the member's name if that file is an archive
    content: bytes
    max_bytes: int

    @cached_property
    def _reading(self) -> tuple[list[Submitted], str]:
        try:
            return read_notebook(self.content, self.max_bytes), ""
        except UnreadableError as error:
            return [], str(error)

    @property
    def cells(self) -> list[Submitted]:
        return self._reading[0]

    @property
    def fault(self) -> str:
        """Why it cannot be read, or nothing if it can."""
        return self._reading[1]

    @property
    def title(self) -> str:
        """The name, fit for one line of a message."""
        return "".join(c if c.isprintable() else "?" for c in self.name[-120:])

    @property
    def is_backup(self) -> bool:
        folders = self.name.split("/")[:-1]
        return any(f in (".ipynb_checkpoints", ".virtual_documents", ".Trash") for f in folders)

    def is_named_like(self, notebook: str) -> bool:
        stem = self.name.rpartition("/")[2].casefold().partition(".ipynb")[0]
        stem = _COPY_MARK.sub("", stem[:300].removesuffix(".json").removesuffix(".txt"))
        return _letters(stem) == _letters(notebook)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def notebook_files(files: Mapping[str, bytes], max_bytes: int) -> list[File]:
    found = []
    archives = []
    for path in sorted(files):
        content = files[path]
        if _is_litter(path):
            continue
        if content.startswith(b"PK\x03\x04") and path.lower().endswith((".zip", ".ipynb")):
            archives.append(path)
        if _is_notebook(path, content):
            found.append(File(path, path, content, max_bytes))
    for path in archives[:MAX_ARCHIVES]:
        found += _members(path, files[path], max_bytes)
    return found


def _is_litter(path: str) -> bool:
    parts = path.split("/")
    return "__MACOSX" in parts or parts[-1].startswith("._")


def _is_notebook(path: str, content: bytes) -> bool:
    name = path.rpartition("/")[2].lower()
    if name.endswith(".ipynb"):
        return True
    if ".ipynb" in name or name.endswith((".json", ".txt")) or "." not in name:
        edges = (content[:4000] + content[-4000:]).replace(b"\0", b"")
        return b'"nbformat"' in edges or b'"cell_type"' in edges
    return False


def _members(path: str, content: bytes, max_bytes: int) -> Iterator[File]:
    """The notebooks in a zip archive. Together they may unpack to the size of one."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".ipynb") and not _is_litter(member.filename)
                # Only these methods are unpacked a bounded amount at a time.
                if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            ]
            members.sort(key=lambda member: ".ipynb_checkpoints" in member.filename)
            allowance = max_bytes
            for member in members[:MAX_ARCHIVE_MEMBERS]:
                with archive.open(member) as stream:
                    unpacked = stream.read(allowance + 1)
                yield File(path, f"{path}/{member.filename}", unpacked, allowance)
                allowance -= len(unpacked)
                if allowance <= 0:
                    return
    except _ZIP_ERRORS:
        return
