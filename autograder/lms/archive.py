"""The zip of submissions: checked whole, then sorted by who sent what."""

import hashlib
import re
import shutil
import stat
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.course.settings import MEGABYTE
from autograder.errors import UserError
from autograder.grading.submission import LATE_WITHOUT_TIME, SECRET, TIMESTAMP
from autograder.lms import canvas, moodle
from autograder.lms.notes import Notes
from autograder.lms.roster import Person, Upload

MAX_ARCHIVE_MB = 20_000
MAX_FILES = 200_000
RESERVED = (TIMESTAMP, SECRET, LATE_WITHOUT_TIME)
ESCAPING = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$)")


@dataclass(frozen=True)
class Attempt:
    """One person's latest files, by the names that they get in `submitted/`."""

    person: Person
    files: dict[str, ZipInfo]
    prefixes: dict[str, str]
    order: int
    late: bool

    @property
    def digest(self) -> str:
        return _digest((name, entry.file_size, entry.CRC) for name, entry in self.files.items())

    def unpack(self, archive: ZipFile, folder: Path) -> None:
        folder.mkdir()
        for name, entry in self.files.items():
            if "/" in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            # zipfile yields no more than the declared size, and fails if that was not the file.
            with archive.open(entry) as source, (folder / name).open("xb") as copy:
                shutil.copyfileobj(source, copy)


def folder_digest(folder: Path) -> str:
    """Equal to the digest of an attempt with the same files."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in RESERVED)
    return _digest(
        (str(path.relative_to(folder)), path.stat().st_size, zlib.crc32(path.read_bytes()))
        for path in files
    )


def _digest(files: Iterable[tuple[str, int, int]]) -> str:
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:32]


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    if not path.is_file():
        problem = f"{path} is a folder" if path.is_dir() else f"There is no file {path}"
        raise UserError(f"{problem}. Give the zip of submissions, as the LMS made it.")
    try:
        # Canvas writes its names in UTF-8 without saying so.
        with ZipFile(path, metadata_encoding="utf-8") as archive:
            _check(archive)
            yield archive
    except (BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError) as error:
        raise UserError(
            f"{path} is damaged, or is not a zip as the LMS gives it: {error}. Nothing was "
            "imported. Download the submissions again."
        ) from error


def _check(archive: ZipFile) -> None:
    entries = archive.infolist()
    megabytes = sum(entry.file_size for entry in entries) / MEGABYTE
    if megabytes > MAX_ARCHIVE_MB or len(entries) > MAX_FILES:
        raise UserError(
            f"{archive.filename} unpacks to {megabytes:,.0f} MB in {len(entries):,} files; the "
            f"limits are {MAX_ARCHIVE_MB:,} MB and {MAX_FILES:,}. Import a section at a time."
        )
    for entry in entries:
        if ESCAPING.search(_path(entry)):
            raise _refusal(archive, entry, "leads out of its folder")
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise _refusal(archive, entry, "is a link or a device")
        # Other methods would unpack a whole block into memory, whatever its size.
        if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _refusal(archive, entry, "is encrypted or compressed in an unusual way")


def _refusal(archive: ZipFile, entry: ZipInfo, fault: str) -> UserError:
    return UserError(
        f"{archive.filename} is refused: {entry.filename!r} {fault}. Nothing was imported. "
        "Download the submissions again, or remove that entry."
    )


def _path(entry: ZipInfo) -> str:
    return entry.filename.replace("\\", "/")


def attempts(
    archive: ZipFile, expected: Sequence[str], limit_mb: float, notes: Notes
) -> tuple[str, list[Attempt]]:
    """Which LMS made the zip, and what is in it. `expected` are the assignment's own files."""
    paths = {entry: _path(entry) for entry in archive.infolist()}
    paths = {
        entry: path
        for entry, path in paths.items()
        if path[-1:] != "/" and not CLUTTER.search(path)
    }
    readings = {
        moodle.MOODLE: [moodle.read_name(path) for path in paths.values()],
        canvas.CANVAS: [canvas.read_name(path) for path in paths.values()],
    }
    lms = min(readings, key=lambda each: readings[each].count(None))
    if not any(readings[lms]):
        raise UserError(
            f"No file in {archive.filename} is named as Canvas or Moodle names a submission. Use "
            "the zip from Download Submissions; for an anonymous Canvas assignment, turn "
            "anonymous grading off first."
        )
    sent = defaultdict(list)
    for entry, upload in zip(paths, readings[lms], strict=True):
        if upload is None:
            notes.add(f"Not imported, since {lms} does not name submissions so:", entry.filename)
        elif ESCAPING.search(upload.name) or upload.name == ".":
            raise _refusal(archive, entry, "leads out of its folder")
        else:
            sent[upload.person.number].append((upload, entry))
    found = []
    for uploads in sent.values():
        person = uploads[0][0].person
        if (size := sum(entry.file_size for _, entry in uploads) / MEGABYTE) > limit_mb:
            raise UserError(
                f"The files of {str(person)!r} unpack to {size:,.1f} MB, over the limit of "
                f"{limit_mb:g} MB. Nothing was imported. Remove them from the zip, or raise "
                "c.Autograder.max_submission_mb."
            )
        if files := [(upload, entry) for upload, entry in uploads if upload.name]:
            found.append(_latest(files, expected if lms == canvas.CANVAS else None, notes))
        else:
            notes.add("Not imported, since they sent text or a link but no file:", person)
    return lms, found


def _latest(
    uploads: list[tuple[Upload, ZipInfo]], expected: Sequence[str] | None, notes: Notes
) -> Attempt:
    """The last upload of each file. Repeats are numbered only where `expected` is given."""
    names = {upload.name for upload, _ in uploads}
    kept: dict[str, tuple[Upload, ZipInfo]] = {}
    for upload, entry in sorted(uploads, key=lambda each: (each[0].order, each[1].date_time)):
        original = upload.name
        if expected is not None:
            original = canvas.original_name(upload.name, names, expected)
            upload = canvas.as_kept(upload, original)
        if original in kept:
            notes.add(
                "Passed over for a later upload of the same file:", kept[original][1].filename
            )
        kept[original] = upload, entry
    last = max((upload for upload, _ in kept.values()), key=lambda upload: upload.order)
    files = {_harmless(upload.name): entry for upload, entry in kept.values()}
    prefixes = {upload.name: upload.prefix for upload, _ in kept.values()}
    return Attempt(last.person, files, prefixes, last.order, last.late)


def _harmless(name: str) -> str:
    """A student's own timestamp.txt is kept, under a name that means nothing to the grader."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    return "/".join(f"uploaded-{part}" if part.casefold() in RESERVED else part for part in parts)
