import json
from pathlib import Path

import pytest

from autograder.reports.markup import prose
from autograder.reports.maths import macros_in
from tests.reports.simulated import parsed


@pytest.mark.parametrize(
    "source",
    [
        r"$a_1 < b_1$",
        "$$\na\n- b\n$$",
        r"\(a*b*c\)",
        r"\\[ \frac{a}{b} \\]",
        "\\begin{align}\na &= b \\\\[2pt]\nc &= d\n\\end{align}",
        r"\begin{eqnarray} a &=& \mbox{b} \end{eqnarray}",
        "| a |\n|-|\n| $P(a|b)$ |",
    ],
)
def test_mathematics_becomes_mathml(source):
    page = parsed(prose(source))
    page.math.extract()
    assert page.text.strip() in ("", "a")


@pytest.mark.parametrize("source", ["`$a$`", "```\n$a$\n```", r"\$5 or \$6", "$5\n\n$6"])
def test_code_and_money_are_not_mathematics(source):
    page = parsed(prose(source))
    assert not page.math
    assert page.text.count("$") == 2


@pytest.mark.parametrize(
    "tex", [r"\unknown{a}", "{" * 14_000 + "}" * 14_000, r"\gdef\a#1{\a{#1#1}}\a b"], ids=len
)
def test_a_formula_that_cannot_be_set_is_shown_as_written(tex):
    assert parsed(prose(f"${tex}$")).code.text == f"${tex}$"


def test_macros_carry_from_cell_to_cell_unless_they_could_explode():
    macros = macros_in(r"$\newcommand{\E}[1]{\mathbb{E}[#1]} \def\b#1{\b{#1#1}} \def\c{{\c}}$")
    assert (
        parsed(prose(r"$\E{X}$", macros)).math.text == "\N{MATHEMATICAL DOUBLE-STRUCK CAPITAL E}[X]"
    )
    assert not parsed(prose(r"$\b x$ $\c$", macros)).math


def test_every_formula_in_the_course_is_set():
    notebooks = list((Path(__file__).parents[2] / "source").glob("*/*.ipynb"))
    cells = [cell for path in notebooks for cell in json.loads(path.read_bytes())["cells"]]
    pages = [prose("".join(cell["source"])) for cell in cells if cell["cell_type"] == "markdown"]
    assert any("<math" in page for page in pages)
    assert not [page for page in pages if "<code>$" in page or "<code>\\" in page]
