"""What the feedback and the report share: their templates, and how they reach the disk."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.reports import markup, wording
from autograder.reports.terminal import printable

_templates = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "counted": wording.counted,
    "full_name": wording.full_name,
    "moment": wording.moment,
    "number": wording.number,
    "percent": wording.percent,
    "printable": printable,
    "sentence": markup.sentence,
}


def render(template: str, **values: object) -> str:
    page = _templates.get_template(f"{template}.html.j2").render(values)
    return page.encode(errors="replace").decode()  # JSON can hold lone surrogates; UTF-8 cannot


def write_whole(path: Path, content: bytes, mode: int) -> None:
    """A reader finds the old file or the new one, never a part."""
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
