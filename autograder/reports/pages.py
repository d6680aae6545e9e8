"""What the feedback and the report share: their templates."""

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
    "marks_so_far": wording.marks_so_far,
    "moment": wording.moment,
    "number": wording.number,
    "percent": wording.percent,
    "printable": printable,
    "sentence": markup.sentence,
}


def render(template: str, **values: object) -> str:
    page = _templates.get_template(f"{template}.html.j2").render(values)
    return page.encode(errors="replace").decode()  # JSON can hold lone surrogates; UTF-8 cannot
