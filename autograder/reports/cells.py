"""The cells of a graded notebook, with only what its student may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.grading.inert import RASTER, inert_attachments, inert_outputs, inert_text
from autograder.grading.master import Role

# The lines between which nbgrader keeps text from students: hidden tests first.
Regions = Sequence[tuple[str, str]]
SECRET_REGIONS = (
    ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS"),
    ("BEGIN MARK SCHEME", "END MARK SCHEME"),
)


@dataclass(frozen=True)
class ShownCell:
    kind: str
    source: str
    role: Role = Role.PLAIN
    name: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)
    withheld: bool = False  # some of its output is left out


def shown_cells(
    notebook: dict[str, Any], scored: Collection[str], *, by_stock: bool, secret: Regions
) -> list[ShownCell]:
    """`by_stock` says that stock nbgrader graded it, and so left hidden tests in it."""
    cells = []
    after_stock_test = False
    for cell in notebook["cells"]:
        ours = _section(cell, "autograder")
        if ours.get("note"):
            continue
        kind, written = cell["cell_type"], inert_text(cell["source"])
        name = str(_section(cell, "nbgrader").get("grade_id", ""))
        source, role = _without(secret, written), _role(cell, name in scored)
        # Stock nbgrader restores a test's source whatever the student did to its metadata.
        holds_test = kind == "code" and name in scored and _without(secret[:1], written) != written
        if holds_test or (by_stock and role is Role.TEST):
            cells.append(ShownCell(kind, "", Role.TEST, name))
            after_stock_test = True
            continue
        outputs = inert_outputs([each for each in cell.get("outputs", []) if not _is_ours(each)])
        guarded = after_stock_test or ours.get("after_hidden_test")
        kept = _raster_figures(outputs) if guarded else outputs
        attachments = inert_attachments(cell.get("attachments"))
        withheld = len(kept) < len(outputs)
        cells.append(ShownCell(kind, source, role, name, kept, attachments, withheld))
    return cells


def _section(cell: dict[str, Any], key: str) -> dict[str, Any]:
    section = cell.get("metadata", {}).get(key)
    return section if isinstance(section, dict) else {}


def _is_ours(output: dict[str, Any]) -> bool:
    return "autograder" in output.get("metadata", {})


def _role(cell: dict[str, Any], is_scored: bool) -> Role:
    flags = _section(cell, "nbgrader")
    if flags.get("task"):
        return Role.TASK
    if flags.get("solution"):
        return Role.MANUAL if is_scored else Role.ANSWER
    return Role.TEST if is_scored or flags.get("grade") else Role.PLAIN


def _without(regions: Regions, source: str) -> str:
    for begin, end in regions:
        if begin in source:
            kept, inside = [], False
            for line in source.split("\n"):
                inside = inside or begin in line
                if not inside:
                    kept.append(line)
                inside = inside and (begin in line or end not in line)
            source = "\n".join(kept)
    return source


def _raster_figures(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A function may have stored a hidden test's inputs, so no later text can be shown."""
    figures = (
        output | {"data": {kind: data for kind, data in output["data"].items() if kind in RASTER}}
        for output in outputs
        if "data" in output
    )
    return [figure for figure in figures if figure["data"]]
