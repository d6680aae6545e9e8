"""Loads an assignment's rubrics from the text of `solutions/`, here or on a cluster's worker."""

import importlib
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from autograder.grading.master import MasterCell, Role
from autograder.grading.submission import Plan
from autograder.rubric.check import Check
from autograder.rubric.questions import Question, RubricError
from autograder.sandbox.values import identity

PACKAGE = "solutions"
SCORING_SEED, PRACTICE_SEED = 0, 1
TRIPWIRE_SIGN = "judged by a rubric"
TRIPWIRE = f"""\
### BEGIN HIDDEN TESTS
import os  # {TRIPWIRE_SIGN}
if os.environ.get("NBGRADER_EXECUTION") == "autograde":
    os._exit(1)
### END HIDDEN TESTS"""


@dataclass(frozen=True)
class Rubric:
    """A question with its inputs drawn and solved."""

    question: Question
    scoring: Check
    practice: Check

    @classmethod
    def of(cls, question: Question, seed: int = SCORING_SEED) -> Rubric:
        scoring = question.check(seed)
        if not scoring.is_function:
            return cls(question, scoring, scoring)
        practice = question.check(seed + PRACTICE_SEED)
        secret = {identity(case.arguments) for group in scoring.groups for case in group.cases}
        groups = [
            replace(group, cases=cases)
            for group in practice.groups
            if (cases := [case for case in group.cases if identity(case.arguments) not in secret])
        ]
        return cls(question, scoring, replace(practice, groups=groups))


@dataclass(frozen=True)
class Rubrics:
    by_cell: Mapping[str, Rubric]  # by the scoring cell's grade_id
    files: frozenset[str]  # those of solutions/ that they import

    def for_cell(self, cell: MasterCell | None) -> Rubric | None:
        return self.by_cell.get(cell.name) if cell and cell.role is Role.TEST else None


def rubric_path(assignment: str) -> str:
    return f"{PACKAGE}/rubrics/{assignment.replace('-', '_').replace('.', '_')}.py"


def load_rubrics(plan: Plan) -> Rubrics:
    """Raises RubricError if they fail to load, or do not match the scoring cells."""
    path = rubric_path(plan.assignment)
    rubrics = Rubrics({}, frozenset())
    if path in plan.solutions:
        # The data is part of the cache's key, since a rubric may read it as it loads.
        files = *plan.solutions.items(), *plan.solution_data.items()
        rubrics = _load(path, files, plan.home)
    tests = [cell for master in plan.masters for cell in master.cells if cell.role is Role.TEST]
    for cell in tests:
        if TRIPWIRE_SIGN in cell.graded and cell.name not in rubrics.by_cell:
            raise RubricError(
                f"{cell.name} is to be judged by a rubric, but {path} has none for it."
            )
    if orphans := set(rubrics.by_cell) - {cell.name for cell in tests}:
        raise RubricError(
            f"{path} has a rubric with no scoring cell: {', '.join(sorted(orphans))}."
        )
    return rubrics


@lru_cache(maxsize=1)
def _load(path: str, sources: tuple[tuple[str, bytes], ...], home: str) -> Rubrics:
    importer = _Importer(dict(sources), home)
    sys.meta_path[:] = [importer, *(old for old in sys.meta_path if not isinstance(old, _Importer))]
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    try:
        module = importlib.import_module(path.removesuffix(".py").replace("/", "."))
    except Exception as error:
        raise RubricError(f"{path} failed to load: {describe_fault(error)}") from error
    questions = [each for each in vars(module).values() if isinstance(each, Question)]
    try:
        by_cell = {f"{question.name}_test": Rubric.of(question) for question in questions}
    except RubricError as error:
        raise RubricError(f"{error}{_place(error.__cause__ or error)}") from error
    return Rubrics(by_cell, frozenset(importer.used))


def describe_fault(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}{_place(error)}"


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if f"/{PACKAGE}/" in frame.filename]
    return f" ({ours[-1].filename}, line {ours[-1].lineno})" if ours else ""


class _Importer(MetaPathFinder, Loader):
    """From memory, so that the solver is never on a worker's disk and no stale bytecode is used."""

    def __init__(self, sources: Mapping[str, bytes], home: str) -> None:
        self.sources, self.home = sources, home
        self.used: set[str] = set()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        if f"{stem}.py" in self.sources:
            return ModuleSpec(name, self, origin=f"{stem}.py")
        if any(each.startswith(f"{stem}/") for each in self.sources):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__spec__ and module.__spec__.origin)
        if path in self.sources:
            self.used.add(path)
            module.__file__ = f"{self.home}/{path}"
            exec(compile(self.sources[path], module.__file__, "exec"), vars(module))
