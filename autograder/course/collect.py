"""nbgrader's `collect`, without following the links that a student may leave in the exchange."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from autograder.course.course import Course
from autograder.course.submitted import read_folder
from autograder.sandbox.files import write_tree


class Collect(ExchangeCollect):
    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        course = Course(self.coursedir, self.config)
        files, notes, _ = read_folder(course, Path(src))
        for note in notes:
            self.log.warning("%s: %s", Path(src).name, note)
        write_tree(dest, files, 0o664 if self.coursedir.groupshared else 0o644)
        course.share_with_group(Path(dest))
