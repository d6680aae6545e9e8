"""A copy of a course's teaching material, cut off from the course's students and grades."""

import shutil
from itertools import count
from pathlib import Path

from autograder.course.course import STEPS, Course
from autograder.grading.rubrics import PACKAGE
from autograder.starter.new_course import CONFIG

LOOSE_FILES = ("*.py", "*.yml")  # the config, its plugins and AUTOTEST's templates
PREAMBLE = """
# This is a copy for a simulated class. All that it writes stays in this folder.
from pathlib import Path

here = Path(__file__).resolve().parent
c = get_config()
c.CourseDirectory.root = str(here)
"""
PATHS = {
    "CourseDirectory.db_url": "sqlite:///{here}/gradebook.db",
    "Exchange.root": "{here}/exchange",
    "Exchange.cache": "{here}/students/cache",
}
SETTINGS: dict[str, object] = {
    "CourseDirectory.directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "CourseDirectory.course_id": "simulated",
    "CourseDirectory.student_id": "*",
    "CourseDirectory.notebook_id": "*",
    "Autograde.create_student": True,
    **{f"CourseDirectory.{step}_directory": step for step in STEPS},
}


def unused_folder(stem: Path) -> Path:
    """A new folder that only its owner can read. An earlier one may hold somebody's changes."""
    numbers = count(2)
    folder = stem
    while True:
        try:
            folder.mkdir(0o700)
        except FileExistsError:
            folder = stem.with_name(f"{stem.name}-{next(numbers)}")
        else:
            return folder


def copy_course(course: Course, folder: Path) -> Course:
    for assignment in course.assignments():
        _copy_folder(course.path("source", assignment), folder / "source" / assignment)
    if (course.root / PACKAGE).is_dir():
        _copy_folder(course.root / PACKAGE, folder / PACKAGE)
    for path in (path for pattern in LOOSE_FILES for path in course.root.glob(pattern)):
        if path.is_file():
            shutil.copyfile(path, folder / path.name)
    frame = course.config.IncludeHeaderFooter
    header_and_footer = {
        f"IncludeHeaderFooter.{part}": str(course.root / frame[part])
        for part in ("header", "footer")
        if frame.get(part)
    }
    return cut_off(folder, header_and_footer)


def cut_off(folder: Path, more_settings: dict[str, str] | None = None) -> Course:
    """Point every path at the folder, whatever its config or the user's own says.

    The settings go into the config too, for commands that are run there later.
    """
    folder, settings = folder.resolve(), SETTINGS | (more_settings or {})
    with (folder / CONFIG).open("a", encoding="utf-8") as config:
        config.write(PREAMBLE)
        config.writelines(f"c.{name} = f{path!r}\n" for name, path in PATHS.items())
        config.writelines(f"c.{name} = {value!r}\n" for name, value in settings.items())
    settings |= {name: path.format(here=folder) for name, path in PATHS.items()}
    return Course.load(folder, [f"--{name}={value}" for name, value in settings.items()])


def _copy_folder(source: Path, target: Path) -> None:
    litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
    shutil.copytree(source, target, ignore=litter, ignore_dangling_symlinks=True)
