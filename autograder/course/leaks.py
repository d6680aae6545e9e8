"""Looks for anything hidden that would reach `release/`."""

import re
from collections.abc import Iterator, Sequence

from autograder.grading.rubrics import PACKAGE
from autograder.grading.submission import Plan

# nbgrader removes a region only if it opens exactly as configured, so any other spelling leaks.
MARKER = re.compile(
    r"(?:#|//|%|===)[ \t]*(?:begin|end)[ _-]*"
    r"(?:hidden[ _-]*tests?\b|mark[ _-]*scheme|(?:solutions?|hidden)(?=[ \t#=:]*(?:$|\\n|\")))",
    re.IGNORECASE | re.MULTILINE,
)
HIDDEN_IMPORT = re.compile(rf"^\s*(?:from|import) (?:{PACKAGE}|autograder\.rubric)\b", re.MULTILINE)
TELLING_LENGTH, TELLING_SHARE = 25, 0.5


def leaks(
    plan: Plan,
    files: dict[str, bytes],
    regions: Sequence[tuple[str, str]] = (),
    stubs: Sequence[str] = (),
) -> Iterator[str]:
    """`files` would be copied beside the notebooks. `regions` are the course's delimiters."""
    # Some courses' stubs show students where to write with nbgrader's own markers.
    stub_lines = {line.strip() for stub in stubs for line in stub.splitlines()}
    # A model of a file that students edit rightly shares most of its lines with their copy.
    models = f"{PACKAGE}/{plan.assignment}/"
    secrets = {
        path: lines
        for path, content in plan.solutions.items()
        if (lines := _telling_lines(content.decode(errors="replace")))
        and path.removeprefix(models) not in files.keys() - plan.files.keys()
    }
    copies = {content: path for path, content in plan.solutions.items() if b"def " in content}
    for master in plan.masters:
        for number, cell in enumerate(master.cells, start=1):
            where = f"{master.name}.ipynb, {cell.name or f'cell {number}'},"
            released = cell.released.splitlines()
            text = "\n".join(line for line in released if line.strip() not in stub_lines)
            if any(cell.model.count(end) > cell.model.count(begin) for begin, end in regions):
                yield f"{where} ends a hidden region that it never begins."
            elif reason := _reason(text, {}, regions):
                yield f"{where} {reason}"
    for path, content in files.items():
        if content in copies:
            yield f"{path} would be copied to students, and is the same as {copies[content]}."
        elif reason := _reason(content.decode(errors="replace"), secrets, regions):
            yield f"{path} would be copied to students, and {reason}"


def _reason(text: str, secrets: dict[str, set[str]], regions: Sequence[tuple[str, str]]) -> str:
    for begin, end in regions:
        if end in text.partition(begin)[2]:
            return f"holds a region that nbgrader would not remove ({begin!r})."
    if marker := MARKER.search(text):
        return f"holds a region that nbgrader would not remove ({marker[0]!r})."
    if HIDDEN_IMPORT.search(text):
        return "imports the hidden solver or a rubric."
    lines = _telling_lines(text) if secrets else set()
    for path, secret in secrets.items():
        if len(secret & lines) > TELLING_SHARE * len(secret):
            return f"holds most of {path}."
    return ""


def _telling_lines(text: str) -> set[str]:
    lines = map(str.strip, text.splitlines())
    return {
        line
        for line in lines
        if len(line) >= TELLING_LENGTH and not line.startswith(("import ", "from ", '"""', "#"))
    }
