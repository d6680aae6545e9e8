"""Decide which submitted file is the student's work on each master."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.grading.restore.blueprint import Blueprint
from autograder.grading.restore.draft import MAX_ANALYSED_CELL, Draft, is_blank
from autograder.grading.restore.files import File
from autograder.grading.restore.notebook import restore_notebook
from autograder.grading.restore.notes import listed
from autograder.grading.restore.text import Lines, lines_of

MAX_FILES_READ = 40
MAX_FILES_RESTORED = 8
COPY_RESEMBLANCE = 0.4  # the share of a master's marks that a copy of it shows
MIN_MARK_LENGTH = 12

_DEFINITION = re.compile(r"(?:def|class|function) +([\w.]+)|([\w.]+) *(?:=|<-)")


@dataclass
class Choice:
    """The file to grade and its restored notebook, or neither, and what to say of that."""

    file: File | None = None
    draft: Draft | None = None
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _Candidate:
    file: File
    blueprint: Blueprint
    resemblance: float

    @cached_property
    def draft(self) -> Draft:
        return restore_notebook(self.blueprint, self.file.cells)

    @cached_property
    def answers(self) -> set[tuple[int, Lines]]:
        return {
            (slot.index, lines_of(piece.source))
            for slot, piece in self.draft.placed().items()
            if slot.is_answer and not is_blank(piece, slot)
        }


class Chooser:
    def __init__(self, blueprints: dict[str, Blueprint], files: list[File]) -> None:
        self.blueprints = blueprints
        self.named = {name: f for f in files for name in blueprints if f.name == f"{name}.ipynb"}
        if len(files) > MAX_FILES_READ:
            files = sorted(files, key=self._promise)[: MAX_FILES_READ + len(blueprints)]
        self.files = files
        self._marks: dict[File, set[str]] = {}

    def _promise(self, file: File) -> tuple[bool, bool, bool]:
        is_alike = any(map(file.is_named_like, self.blueprints))
        return file not in self.named.values(), file.is_backup, not is_alike

    def choose(self, name: str) -> Choice:
        named = self.named.get(name)
        candidates = self._candidates(name, backups=False)
        has_backups = any(file.is_backup for file in self.files)
        if has_backups and not any(candidate.answers for candidate in candidates):
            backups = self._candidates(name, backups=True)
            candidates += [backup for backup in backups if backup.answers or not candidates]
        if not candidates:
            problem = self._explain_absence(name)
            return Choice(repairs=[problem], flags=[problem])
        best = _best(name, candidates, named)
        choice = Choice(best.file, best.draft)
        title = best.file.title
        if best.file is not named:
            choice.repairs.append(f"Graded {title} as {name}.ipynb.")
        if best.file is not named and named and named.fault:
            choice.flags.append(f"{named.title} {named.fault}, so {title} was graded instead.")
        elif best.file.is_backup:
            choice.flags.append(f"Only the automatic backup {title} could be graded.")
        if not best.draft.is_recognised and best.blueprint.slots:
            choice.flags.append(f"{title} does not look like this assignment's {name}.ipynb.")
        rivals = [c.file.title for c in candidates if c is not best and _is_rival(c, best)]
        if rivals:
            choice.flags.append(f"{title} was graded, but other answers are in {listed(rivals)}.")
        return choice

    def _candidates(self, name: str, backups: bool) -> list[_Candidate]:
        blueprint = self.blueprints[name]
        files = [file for file in self.files if file.is_backup == backups and not file.fault]
        if len(self.blueprints) == 1 and files == [self.named.get(name)]:
            return [_Candidate(files[0], blueprint, 1.0)]
        own = [file for file in files if self._owner(file) == name]
        # One notebook may hold the work for two.
        files = own or [file for file in files if self._share_defined(file, name) > 0.5]
        candidates = [_Candidate(file, blueprint, self._resemblance(file, name)) for file in files]
        candidates.sort(key=lambda c: (c.file is not self.named.get(name), -c.resemblance))
        return candidates[:MAX_FILES_RESTORED]

    def _owner(self, file: File) -> str | None:
        """The master that a file is a version of. Its content outweighs its name."""
        scores = {name: self._resemblance(file, name) for name in self.blueprints}
        best = max(scores, key=scores.__getitem__)
        namesakes = [name for name in scores if self.named.get(name) is file]
        for name in namesakes or filter(file.is_named_like, scores):
            if scores[best] <= 2 * scores[name] or scores[best] < COPY_RESEMBLANCE:
                return name
        if scores[best] >= COPY_RESEMBLANCE:
            return best
        best = max(scores, key=lambda name: self._share_defined(file, name))
        return best if self._share_defined(file, best) else None

    def _resemblance(self, file: File, name: str) -> float:
        marks = _distinctive_marks(self.blueprints[name], tuple(self.blueprints.values()))
        return len(marks & self._marks_of(file)) / max(len(marks), 1)

    def _share_defined(self, file: File, name: str) -> float:
        blueprint = self.blueprints[name]
        marks = _distinctive_marks(blueprint, tuple(self.blueprints.values()))
        keys = marks & {f"defines {key}" for key in blueprint.keys}
        return len(keys & self._marks_of(file)) / max(len(keys), 1)

    def _marks_of(self, file: File) -> set[str]:
        if file not in self._marks:
            marks = {f"label {cell.label}" for cell in file.cells}
            for cell in file.cells:
                marks.update(lines_of(cell.source[:MAX_ANALYSED_CELL]))
            definitions = filter(None, map(_DEFINITION.match, marks))
            self._marks[file] = marks | {f"defines {each[1] or each[2]}" for each in definitions}
        return self._marks[file]

    def _explain_absence(self, name: str) -> str:
        taken = [file for other, file in self.named.items() if other != name]
        spare = [file for file in self.files if file not in taken and not file.is_backup]
        broken = [file for file in spare if file.fault]
        broken.sort(key=lambda f: (f is not self.named.get(name), not f.is_named_like(name)))
        if broken and broken[0].is_named_like(name):
            return f"{broken[0].title} {broken[0].fault}, so it could not be graded."
        if broken:
            return f"{name}.ipynb is missing, and {broken[0].title} {broken[0].fault}."
        if spare:
            titles = listed([file.title for file in spare])
            return f"{name}.ipynb is missing: its questions are not in {titles}."
        return f"{name}.ipynb is missing."


def _best(name: str, candidates: list[_Candidate], named: File | None) -> _Candidate:
    """The file under the right name, unless another has all its answers and more."""
    first = candidates[0]
    if len(candidates) == 1:
        return first
    if first.file is named and (first.answers or first.resemblance >= COPY_RESEMBLANCE):
        candidates = [first, *(each for each in candidates if each.answers > first.answers)]
    return max(
        candidates,
        key=lambda each: (
            bool(each.answers) and each.resemblance >= COPY_RESEMBLANCE,
            len(each.answers),
            each.file.is_named_like(name),
            each.file.path == each.file.name,
            _natural_order(each.file.name),
        ),
    )


def _natural_order(name: str) -> list[int]:
    """A browser numbers downloads upwards, so "(2)" is newer than "(1)"."""
    return [int(number) for number in re.findall(r"(?:\(|copy)([0-9]{1,6})", name.lower())]


def _is_rival(other: _Candidate, best: _Candidate) -> bool:
    """Whether a person might have graded the other file instead."""
    answered = {index for index, _ in best.answers}
    if any(index not in answered for index, _ in other.answers):
        return True
    return len(other.answers) >= len(best.answers) and other.answers != best.answers


@lru_cache(maxsize=64)
def _distinctive_marks(blueprint: Blueprint, assignment: tuple[Blueprint, ...]) -> set[str]:
    """The labels, lines and names that tell one master from the others."""
    marks = _marks(blueprint)
    for other in assignment:
        if other is not blueprint:
            marks -= _marks(other) | {f"defines {name}" for name in other.binders}
    return marks or _marks(blueprint)


def _marks(blueprint: Blueprint) -> set[str]:
    lines = (line for slot in blueprint.slots for line in slot.lines)
    marks = {line for line in lines if len(line) >= MIN_MARK_LENGTH}
    marks |= {f"label {name}" for name in blueprint.by_name}
    return marks | {f"defines {key}" for key in blueprint.keys}
