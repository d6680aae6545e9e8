"""A small working assignment: a notebook, its rubrics, a solver and sample answers."""

import json
import keyword
import re
import unicodedata
from pathlib import Path

from autograder.course.course import Course
from autograder.course.samples import samples_path
from autograder.errors import UserError
from autograder.grading.rubrics import PACKAGE, rubric_path
from autograder.starter import filled
from autograder.starter.new_course import CONFIG

LONGEST_NAME = 60
NAME = re.compile(r"[^\W_][\w.-]*(?<!\.)(?<!\.ipynb)")
DELIMITERS = {
    ("ClearSolutions", "begin_solution_delimeter"): "BEGIN SOLUTION",
    ("ClearSolutions", "end_solution_delimeter"): "END SOLUTION",
    ("ClearHiddenTests", "begin_test_delimeter"): "BEGIN HIDDEN TESTS",
    ("ClearHiddenTests", "end_test_delimeter"): "END HIDDEN TESTS",
}


def add_assignment(course: Course, name: str) -> dict[str, Path]:
    """Returns each new file by what it is for. Nothing that exists is changed."""
    _check_name(course, name)
    rubrics = course.root / rubric_path(name)
    solver = _solver_path(course, rubrics.stem)
    package = ".".join(solver.parent.relative_to(course.root).parts)
    fields = {"assignment": name, "solver_package": package, "solver_module": solver.stem}
    files = {
        "notebook": (course.path("source", name) / f"{name}.ipynb", _notebook(course)),
        "rubrics": (rubrics, filled("rubric.py.txt", **fields)),
        "solver": (solver, filled("solver.py.txt", **fields)),
        "samples": (samples_path(course.root, name), filled("samples.toml")),
    }
    for path, _ in files.values():
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} exists already. Choose another name, or move that file.")
    for path, _ in files.values():
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, text in files.values():
        path.write_text(text, encoding="utf-8")
    return {purpose: path for purpose, (path, _) in files.items()}


def _check_name(course: Course, name: str) -> None:
    if not (course.root / CONFIG).exists() and not course.path("source", "").is_dir():
        raise UserError(
            f"{course.root} is not a course. Make one with `autograder init DIR`, "
            "and run this inside it."
        )
    is_plain = unicodedata.is_normalized("NFKC", name)  # or Python would import another spelling
    if not NAME.fullmatch(name) or len(name) > LONGEST_NAME or not is_plain:
        raise UserError(
            f"{name[: 2 * LONGEST_NAME]!r} cannot name an assignment. Use up to {LONGEST_NAME} "
            "letters, digits, - and _, starting with a letter or digit, as in week-1."
        )
    for other in course.assignments():
        if rubric_path(other).casefold() == rubric_path(name).casefold():
            likeness = "" if other == name else f", which would share its rubric file with {name}"
            raise UserError(f"The course has an assignment {other}{likeness}. Choose another name.")


def _solver_path(course: Course, module: str) -> Path:
    """One that is free, and that an `import` statement can name."""
    folder = course.root / PACKAGE / "solver"
    if folder.with_suffix(".py").exists():
        folder = folder.parent
    is_free = not (folder / f"{module}.py").exists() and not (folder / module).exists()
    is_usable = is_free and module.isidentifier() and not keyword.iskeyword(module)
    return folder / (f"{module}.py" if is_usable else f"for_{module}.py")


def _notebook(course: Course) -> str:
    """With the course's own words around solutions and hidden tests."""
    text = filled("notebook.ipynb")
    for (step, setting), usual in DELIMITERS.items():
        text = text.replace(usual, json.dumps(course.config[step].get(setting, usual))[1:-1])
    return text
