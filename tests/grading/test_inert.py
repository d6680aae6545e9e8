import json
import random
import subprocess
import sys
from importlib.resources import files

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html_mistune, strip_files_prefix
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.grading.inert import inert_attachments, inert_markdown, inert_outputs, preformatted
from tests.reports import hostile
from tests.reports.browser import chromium, visit


def shown(markdown):
    """As formgrader's template renders a Markdown cell."""
    return BeautifulSoup(strip_files_prefix(markdown2html_mistune(markdown)), "html.parser")


def assert_harmless(page):
    for tag in page.find_all():
        assert tag.name not in ("script", "style", "iframe", "link", "svg", "input", "textarea")
        assert not [name for name in tag.attrs if name.startswith("on") or name == "id"]
        assert tag.get("href", "#").startswith(("#", "http:", "https:", "mailto:"))
        assert not any(part in tag.get("src", "") for part in ("//", ".."))
        assert "url" not in tag.get("style", "")
    for code in page(["pre", "code"]):
        code.extract()
    assert not any("\\href" in text for text in page.strings)


def display(data, **more):
    return {"output_type": "display_data", "data": data, "metadata": {}} | more


@pytest.mark.parametrize(
    "text",
    [
        "It is **bold**, and 1 < 2 > 0 & so on.\n\n- `code`\n- $p_1 * q_1$",
        "$$\n\\begin{aligned} a &= b \\\\ c &\\le d \\end{aligned}\n$$",
        "See [the notes](https://example.org/a?b=1) and ![image.png](attachment:image.png)",
    ],
)
def test_plain_markdown_is_unchanged(text):
    assert inert_markdown(text, {"image.png": {"image/png": hostile.PNG}}) == text


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("As $a<b$ and $c>d$", "As $a< b$ and $c>d$"),
        ("`if a<b and c>d` and $x_1<y_1$", "if a<b and c>d and $x_1<y_1$"),
        ("```\n<script>\n\n# $a\n```", "<script>\n\n# $a"),
        ("# Why\n$$\na\n- b_1 * c_2 * d\n$$", "Why\n$$\na\n- b_1 * c_2 * d\n$$"),
        ("H<sub>2</sub>O when p<q", "H2O when p<q"),
        ("See ![a](https://example.org/a.png)", "See (picture not shown)"),
    ],
)
def test_honest_markdown_reads_as_meant(text, reads):
    assert shown(inert_markdown(text, {})).get_text().strip() == reads


@pytest.mark.parametrize("text", ["![a](attachment:a%20b.png)", '<img src="attachment:a b.png">'])
def test_a_pasted_picture_is_shown(text):
    cleaned = inert_markdown(text, {"a b.png": {"image/png": [hostile.PNG, "\n"]}})
    assert shown(cleaned).img["src"] == f"data:image/png;base64,{hostile.PNG}"


def test_no_mixture_of_hostile_markdown_is_active():
    rng = random.Random(0)
    glue = ["", " ", "\n", "\n\n", "\r", "`", "```\n", "$", "$$", "\\", "> ", "    ", "|", "[", "!"]
    for text in hostile.MARKDOWN:
        assert_harmless(shown(inert_markdown(text, {})))
    for _ in range(500):
        pieces = rng.choices(hostile.MARKDOWN, k=2) + rng.choices(glue, k=5)
        assert_harmless(shown(inert_markdown("".join(rng.sample(pieces, len(pieces))), {})))


@pytest.mark.parametrize("text", ["[" * 40_000, "<div>" * 7_000, "> " * 20_000 + "a"], ids=len)
def test_huge_markdown_is_shown_as_text(text):
    assert shown(inert_markdown(text)).pre.string == text


def test_a_raw_cell_is_shown_exactly():
    text = "\n\n".join(hostile.MARKDOWN).replace("files/", "")
    assert shown(preformatted(text)).pre.string == text


def test_honest_outputs_are_kept():
    import pandas as pd

    drawing = '<svg xmlns="http://www.w3.org/2000/svg"><use href="#a" clip-path="url(#b)"/></svg>'
    outputs = [
        {"output_type": "stream", "name": "stderr", "text": "a <b>\n"},
        display({"image/png": hostile.PNG}, metadata={"image/png": {"width": 300}}),
        display({"image/svg+xml": drawing, "text/latex": "$a < b$"}),
    ]
    assert inert_outputs(outputs) == outputs
    [table] = inert_outputs([display({"text/html": pd.DataFrame({"p": ["a<b"]})._repr_html_()})])
    assert BeautifulSoup(table["data"]["text/html"], "html.parser").text.split() == [
        "p",
        "0",
        "a<b",
    ]


def test_an_output_that_is_all_script_falls_back_to_its_text():
    output = display({"text/html": "<div></div><script>a()</script>", "text/plain": "Figure"})
    assert inert_outputs([output]) == [display({"text/plain": "Figure"})]


def test_a_student_cannot_pass_an_output_off_as_the_graders():
    output = display({"text/plain": "Full marks"}, metadata={"autograder": {}})
    assert inert_outputs([output])[0]["metadata"] == {}


WORDS = st.sampled_from(["a", "<b>\ud800", "", "stdout", hostile.PNG, "\ue0009\ue001", "&#xd800;"])
KINDS = st.sampled_from(["text/plain", "text/html", "text/markdown", "image/png", "image/svg+xml"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KINDS | st.just("width"), inner),
    max_leaves=4,
)
OUTPUT = st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data", "execute_result", []])},
    optional={"data": st.dictionaries(KINDS, WORDS | JSON) | JSON}
    | dict.fromkeys(["name", "text", "traceback", "metadata", "execution_count"], JSON),
)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(OUTPUT | JSON, max_size=3), st.dictionaries(WORDS, JSON) | JSON)
def test_any_json_gives_a_valid_notebook(outputs, attachments):
    code, text = new_code_cell(), new_markdown_cell()
    code.outputs, text.attachments = inert_outputs(outputs), inert_attachments(attachments)
    notebook = new_notebook(cells=[code, text])
    nbformat.validate(
        json.loads(json.dumps(notebook, ensure_ascii=False, allow_nan=False).encode())
    )


def test_text_and_figures_need_no_slow_import():
    program = (
        "import sys; from autograder.grading import inert; inert.inert_markdown('$a<b$');"
        f"inert.inert_outputs([{display({'image/png': hostile.PNG, 'text/plain': 'a'})}]);"
        "print(*{'nh3', 'mistune', 'nbformat', 'nbgrader'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def formgrader_page(cells):
    templates = files("nbgrader") / "server_extensions/formgrader/templates"
    exporter = HTMLExporter(template_name="formgrade", extra_template_basedirs=[str(templates)])
    notebook = nbformat.from_dict(new_notebook(cells=cells))
    return exporter.from_notebook_node(notebook, {"index": 0, "total": 1, "base_url": ""})[0]


def test_nothing_runs_or_loads_in_formgrader():
    attachments = inert_attachments(hostile.ATTACHMENTS)
    texts = [*hostile.MARKDOWN, "![a](attachment:a.png) ![b](attachment:b.png)"]
    scored = {"nbgrader": {"grade": True, "grade_id": "q_test", "points": 1}}
    cells = [
        *(
            new_markdown_cell(inert_markdown(t, attachments), attachments=attachments)
            for t in texts
        ),
        new_markdown_cell(preformatted("\n\n".join(texts))),
        new_code_cell(hostile.IMG, outputs=inert_outputs(hostile.OUTPUTS)),
        new_code_cell("", metadata=scored),
    ]
    untreated = [new_markdown_cell(f"{hostile.IMG} ![a]({hostile.AWAY}/a.png)")]
    with chromium() as browser:
        page, requests = visit(browser, formgrader_page(untreated))
        assert page.evaluate("window.ran")
        assert [address for address in requests if address.startswith(hostile.AWAY)]

        page, requests = visit(browser, formgrader_page(cells))
        assert not page.evaluate("window.ran")
        assert not [address for address in requests if "away" in address or "/api/" in address]
        assert page.evaluate("[...document.links].filter(a => a.protocol != 'http:').length") == 0
        assert page.locator("#q_test").count() == 1
        assert page.locator("#notebook-container > .cell").count() == len(cells)
