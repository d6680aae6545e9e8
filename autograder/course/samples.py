"""Sample answers, right and wrong, from `solutions/samples/<assignment>.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError

KEYS = {"right": ("code",), "wrong": ("code", "hint")}


@dataclass(frozen=True)
class Sample:
    code: str  # a whole answer cell
    hint: str | None = None  # part of the hint that a wrong answer must get


@dataclass(frozen=True)
class Samples:
    right: tuple[Sample, ...] = ()
    wrong: tuple[Sample, ...] = ()


def samples_path(course_root: Path, assignment: str) -> Path:
    return course_root / "solutions" / "samples" / f"{assignment}.toml"


def load_samples(course_root: Path, assignment: str) -> dict[str, Samples]:
    """The samples of each question, by its name. An assignment need not have any."""
    path = samples_path(course_root, assignment)
    if not path.exists():
        return {}
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        return {question: _samples(question, table) for question, table in tables.items()}
    except ValueError as error:
        raise UserError(f"Cannot read the samples in {path}: {error}") from error


def _samples(question: str, table: object) -> Samples:
    if not isinstance(table, dict) or not all(
        kind in KEYS and isinstance(entries, list) for kind, entries in table.items()
    ):
        raise ValueError(
            f"head each sample of {question} with [[{question}.right]] or [[{question}.wrong]]."
        )
    return Samples(
        **{
            kind: tuple(
                _sample(f"[[{question}.{kind}]] number {number}", entry, KEYS[kind])
                for number, entry in enumerate(entries, 1)
            )
            for kind, entries in table.items()
        }
    )


def _sample(where: str, entry: object, keys: tuple[str, ...]) -> Sample:
    if not isinstance(entry, dict) or "code" not in entry:
        raise ValueError(f"{where} needs `code`, the text of a whole answer cell.")
    for key, value in entry.items():
        if key not in keys:
            raise ValueError(f"{where} has `{key}`, but takes only {' and '.join(keys)}.")
        if not isinstance(value, str) or not value.strip():
            raise ValueError(f"the `{key}` of {where} must be text in quotes, and not empty.")
    return Sample(**entry)
