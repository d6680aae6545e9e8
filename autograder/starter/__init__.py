"""A new course, and a small assignment to edit, from the files in `templates/`."""

from pathlib import Path
from string import Template

TEMPLATES = Path(__file__).with_name("templates")


def filled(template: str, **fields: str) -> str:
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).safe_substitute(fields)
