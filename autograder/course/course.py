"""A course folder with its nbgrader config."""

import difflib
import fcntl
import glob
import logging
import os
import re
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import event
from sqlalchemy.engine import make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from traitlets import TraitError
from traitlets.config import Config, LoggingConfigurable

from autograder.course import records
from autograder.course.settings import Autograder
from autograder.errors import UserError

STEPS = ("source", "release", "submitted", "autograded", "feedback")
BUSY_MILLISECONDS = 60_000
GROUP_SHARED = 0o2770


class Course(LoggingConfigurable):
    """Pass it as `parent` to an nbgrader class, and that class gets the course's config."""

    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        super().__init__(config=config, log=directory.log)
        self.directory = directory
        self.root = Path(directory.root)
        if unknown := config.Autograder.keys() - Autograder.class_trait_names(config=True):
            raise TraitError(f"c.Autograder has no setting {', '.join(sorted(unknown))}.")
        self.settings = Autograder(config=config)

    @classmethod
    def load(cls, root: Path | str | None = None, options: Sequence[str] = ()) -> Course:
        """Read the config as nbgrader does. `options` are as on its command line."""
        if root is not None and not Path(root).is_dir():
            raise UserError(f"There is no folder {root}.")
        where = [f"--CourseDirectory.root={Path(root).absolute()}"] if root else []
        if root:
            _let_import_from(Path(root).absolute())
        app = NbGrader(raise_config_file_errors=True, log_level=logging.CRITICAL)
        app.load_cwd_config = root is None
        try:
            app.initialize([*where, *options])
            course = cls(app.coursedir, app.config)
        except Exception as error:
            raise _bad_config(error) from error
        except SystemExit as error:  # traitlets exits on a value of the wrong type
            raise _bad_config(error.__context__ or error) from error
        _let_import_from(course.root)
        if database := course.database_file():
            _, mark, query = course.directory.db_url.partition("?")
            course.directory.db_url = f"sqlite:///{database}{mark}{query}"
        return course

    def configured(self, kind: Any, **arguments: Any) -> Any:
        """An instance of one of nbgrader's classes, with the course's settings."""
        try:
            return kind(parent=self, **arguments)
        except (TraitError, ImportError) as error:
            raise _bad_config(error) from error

    def converter_settings(self) -> Any:
        """nbgrader's `Autograde`, for the settings that it reads."""
        return self.configured(Autograde, coursedir=self.directory)

    def database_file(self) -> Path | None:
        """None unless it is SQLite. As in nbgrader, a relative path starts at the course folder."""
        try:
            url = make_url(self.directory.db_url)
            url.get_dialect().import_dbapi()
        except (ArgumentError, ImportError) as error:
            raise UserError(
                f"The gradebook's URL cannot be used. {error}. An example: sqlite:///gradebook.db"
            ) from None
        is_file = url.get_backend_name() == "sqlite" and "uri" not in url.query
        return self.root / url.database if is_file and url.database else None

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is one of STEPS."""
        folder = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(folder, student, assignment))

    def assignments(self) -> list[str]:
        found = self._matching(self.path("source", "\0"))
        return [name for name in found if any(self.path("source", name).glob("*.ipynb"))]

    def find_assignment(self, name: str) -> str:
        """The assignment's name, given that or the path of its folder as a shell completes it."""
        known = self.assignments()
        if (name := Path(name).name) in known:
            return name
        if not known:
            raise UserError(
                f"There are no assignments in {self.path('source', '')}. Run this in a course "
                "folder, name one with --course-dir, or add an assignment with `autograder new`."
            )
        close = difflib.get_close_matches(name.lower(), known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The course has {', '.join(known)}."
        raise UserError(f"There is no assignment {name!r}. {advice}")

    def chosen_assignments(self, name: str | None) -> list[str]:
        """The one that is named, or else all."""
        return [
            self.find_assignment(each) for each in ([name] if name else self.assignments() or [""])
        ]

    def share_with_group(self, folder: Path) -> None:
        """Open a new folder, and those above and below it, to a group-shared course's staff."""
        if self.directory.groupshared:
            above = [path for path in folder.parents if self.root in path.parents]
            for path in (*above, folder, *filter(Path.is_dir, folder.rglob("*"))):
                if (mode := path.stat().st_mode) & GROUP_SHARED != GROUP_SHARED:
                    with suppress(PermissionError):  # a colleague's folder
                        path.chmod(mode | GROUP_SHARED)

    def students_in(self, step: str, assignment: str) -> list[str]:
        """The students who have a folder for the assignment at this step."""
        excluded = self.directory.student_id_exclude.split(",")
        found = self._matching(self.path(step, assignment, "\0"))
        return [student for student in found if student not in excluded]

    @staticmethod
    def _matching(template: Path) -> list[str]:
        """The names that make a folder's path when put for the NUL in the template."""
        parts = str(template).split("\0")
        pattern = re.compile("(.*)".join(map(re.escape, parts)) + "/", re.DOTALL)
        folders = glob.glob("*".join(map(glob.escape, parts)) + "/")  # noqa: PTH207
        return sorted(match[1] for folder in folders if (match := pattern.fullmatch(folder)))

    @contextmanager
    def gradebook(self) -> Iterator[Any]:
        """nbgrader's own `Gradebook` with our tables in it, made if the course has none."""
        put_scripts_on_path()
        try:
            if (database := self.database_file()) and not database.exists():
                self._create(database)
            with Gradebook(self.directory.db_url, self.directory.course_id) as gradebook:
                if gradebook.engine.name == "sqlite":
                    event.listen(gradebook.engine, "checkout", _wait_for_other_writers)
                records.create_tables(gradebook)
                yield gradebook
        except (DBAPIError, InvalidEntry) as error:
            cause = str(getattr(error, "orig", error))
            cure = "run `nbgrader db upgrade`" if "no such column" in cause else "mend the cause"
            raise UserError(
                f"The gradebook could not be read or written: {cause}. "
                f"Nothing that was saved is lost; {cure} and run the command again."
            ) from error

    def _create(self, database: Path) -> None:
        """Whole or not at all: nbgrader never finishes a gradebook that it left half made."""
        if not database.parent.is_dir():
            raise UserError(f"There is no folder {database.parent} for the gradebook.")
        with tempfile.TemporaryDirectory(prefix=f"{database.name}.", dir=database.parent) as folder:
            made = Path(folder, "new")
            Gradebook(f"sqlite:///{made}", self.directory.course_id).close()
            self._share_file(made)
            try:
                database.hardlink_to(made)  # unlike a rename, it spares one made meanwhile
            except OSError:
                if not database.exists():
                    made.rename(database)

    def _share_file(self, path: Path) -> None:
        if self.directory.groupshared:
            with suppress(PermissionError):
                path.chmod(path.stat().st_mode | 0o660)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock however its holder ends."""
        with (self.root / ".autograder.lock").open("a") as lock:
            self._share_file(Path(lock.name))
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                print("Waiting for another run in this course to finish.", file=sys.stderr)
                fcntl.lockf(lock, fcntl.LOCK_EX)
            yield


def put_scripts_on_path() -> None:
    """nbgrader runs `alembic` from PATH, which need not hold this environment's scripts."""
    scripts = sysconfig.get_path("scripts")
    if scripts not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])


def _let_import_from(root: Path) -> None:
    """For the course's own plugins, which nbgrader finds by being run in that folder."""
    if str(root) not in sys.path:
        sys.path.append(str(root))


def _bad_config(error: BaseException) -> UserError:
    return UserError(f"nbgrader_config.py failed to load: {type(error).__name__}: {error}")


def _wait_for_other_writers(connection: Any, *_: object) -> None:
    connection.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")
