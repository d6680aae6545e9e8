"""nbgrader's `collect`, without following the links that a student may leave in the exchange."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from autograder.course.course import Course
from autograder.course.publish import replace_folder
from autograder.course.submitted import STAMPS, read_folder


class Collect(ExchangeCollect):
    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        course = Course(self.coursedir, self.config)
        files, notes, _ = read_folder(course, Path(src))
        for note in notes:
            self.log.warning("%s: %s", Path(src).name, note)
        unwanted = ignore_patterns(
            include=self.coursedir.include, max_file_size=self.coursedir.max_file_size, log=self.log
        )
        wanted = {
            path: content
            for path, content in files.items()
            if path in STAMPS or not unwanted(Path(src, path).parent, [Path(path).name])
        }
        replace_folder(course, Path(dest), wanted, 0o664 if self.coursedir.groupshared else 0o644)
