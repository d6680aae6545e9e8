"""An empty course that only its owner can read."""

import re
from pathlib import Path

from autograder.errors import UserError
from autograder.starter import filled

CONFIG = "nbgrader_config.py"
PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600


def make_course(folder: Path) -> None:
    """The folder may exist if all that it holds is hidden, such as `.git` or `.venv`."""
    if (folder / CONFIG).exists():
        raise UserError(f"{folder} is a course already. Add to it with `autograder new NAME`.")
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise UserError(f"{folder} exists and is not an empty folder. Choose another name.")
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    folder.chmod(PRIVATE_FOLDER)
    for name in ("source", "solutions"):
        (folder / name).mkdir(PRIVATE_FOLDER)
    # The exchange makes a folder of the id, and matches it by glob.
    course_id = "-".join(re.findall(r"\w+", folder.resolve().name)) or "course"
    _append(folder / ".gitignore", filled("gitignore.txt"))
    _append(folder / CONFIG, filled(f"{CONFIG}.txt", course_id=course_id))


def _append(path: Path, text: str) -> None:
    path.touch(PRIVATE_FILE)
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" * bool(file.tell()) + text)
