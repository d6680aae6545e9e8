"""nbgrader's own exchange, in one folder, with one person playing every part."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator, NoAuthPlugin
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, default

from autograder.course.collect import Collect
from autograder.course.course import Course
from autograder.errors import UserError


class SimulatedExchange:
    """Whatever exchange the config names, this one writes only inside the course folder."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment

    def hand_out(self) -> None:
        self._run(default.ExchangeReleaseAssignment)

    def fetch_and_submit(self, student: str, files: Mapping[str, bytes]) -> None:
        home = self.course.root / "students" / student
        home.mkdir(parents=True)
        at_home = {"assignment_dir": str(home), "cache": str(home / "cache")}
        self._run(default.ExchangeFetchAssignment, student, **at_home)
        for name, content in files.items():
            Path(home, self.assignment, name).write_bytes(content)
        self._run(default.ExchangeSubmit, student, **at_home)

    def collect(self) -> None:
        self._run(Collect, check_owner=False)

    def _run(self, step: Any, student: str = "*", **settings: object) -> None:
        directory = self.course.configured(
            CourseDirectory, assignment_id=self.assignment, student_id=student
        )
        try:
            self.course.configured(
                step,
                coursedir=directory,
                authenticator=Authenticator(plugin_class=NoAuthPlugin),
                root=str(self.course.root / "exchange"),
                path_includes_course=False,
                **settings,
            ).start()
        except (ExchangeError, RuntimeError) as error:
            raise UserError(f"nbgrader's exchange refused {self.assignment}: {error}") from error
