"""One assignment from release to feedback, by clicking in JupyterLab and formgrader."""

import re

import pytest

from autograder.sandbox.confine import obstacle
from tests.browser.lab import PATIENCE, running_lab
from tests.courses import SmallCourse, answer, cell, judged, written
from tests.reports import hostile
from tests.reports.browser import chromium

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(bool(obstacle()), reason="There is no sandbox here")

CELLS = [
    cell("## Spread\n\nReturn $\\frac{1}{n}\\sum_i (x_i - \\bar x)^2$.", kind="markdown"),
    answer(
        "variance",
        """
        def variance(xs):
            ### BEGIN SOLUTION
            return sum((x - sum(xs) / len(xs)) ** 2 for x in xs) / len(xs)
            ### END SOLUTION
        """,
    ),
    judged("variance", 4, "assert variance([3, 3]) == 0"),
    cell("import matplotlib.pyplot as plt\nplt.plot([variance([0, x]) for x in range(9)]);"),
    cell("## Why square?", kind="markdown"),
    written("why", 2),
    cell("# Room for experiments"),
]
RUBRIC = """
    import numpy as np
    from autograder.rubric import question

    @question
    def variance(answer, rng):
        "The variance of a list."
        answer.agrees_with(
            np.var,
            on={"short lists": [(rng.integers(0, 99, 4).tolist(),) for _ in range(5)]},
            edges={"equal numbers": [([int(rng.integers(99))] * 3,)]},
            mistakes={"You divide by $n - 1$.": lambda xs: np.var(xs, ddof=1)},
        )
"""
SAMPLE_VARIANCE = "import statistics\nvariance = statistics.variance"
ESSAY = "\n\n".join(["So that $(-d)^2 = d^2$ and **signs** vanish.", *hostile.MARKDOWN[:8]])
EXPERIMENTS = (
    "from IPython.display import HTML, Javascript, display\n"
    f"display(Javascript({hostile.RUN!r}), HTML({'<b>My table</b>' + hostile.IMG!r}))"
)


@pytest.fixture
def browser():
    with chromium() as launched:
        expect.set_options(timeout=PATIENCE * 1000)
        yield launched


def open_page(browser, address):
    """In a browser profile of its own, as if on that person's computer."""
    page = browser.new_page(viewport={"width": 1300, "height": 1000})
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    return page


def test_from_release_to_feedback(browser, tmp_path):
    (exchange := tmp_path / "exchange").mkdir()
    settings = (
        f"c.Exchange.root = {str(exchange)!r}\n"
        f"c.ExecutePreprocessor.timeout = c.ExecutePreprocessor.startup_timeout = {PATIENCE}\n"
    )
    course = SmallCourse(tmp_path / "course", CELLS, RUBRIC, settings)
    course.use_hooks()
    (desk := tmp_path / "desk").mkdir()
    (desk / "nbgrader_config.py").write_text(settings)

    with (
        running_lab(tmp_path / "instructor", course.root) as instructors_lab,
        running_lab(tmp_path / "student", desk) as students_lab,
    ):
        student = open_page(browser, students_lab.address("lab"))
        formgrader = open_page(browser, instructors_lab.address("formgrader"))
        press(formgrader, "assign")
        press(formgrader, "release")

        fetch(student)
        work(student)
        validate_and_submit(student)

        press(formgrader, "collect")
        formgrader.locator("td.num-submissions a").click()
        press(formgrader, "autograde")
        expect(formgrader.locator("td.status")).to_have_text("needs manual grading")
        submissions = formgrader.url
        check_the_graded_notebook(formgrader)
        mark_the_written_answer(formgrader)
        formgrader.goto(submissions)
        expect(formgrader.locator("td.score")).to_have_text("1.5 / 6")
        press(formgrader, "generate-feedback")
        press(formgrader, "release-feedback")

        check_the_feedback(feedback := open_feedback(student))
        follow_a_link(student, feedback)


def press(formgrader, button):
    formgrader.locator(f"td.{button} a").click()
    dialog = formgrader.locator(".modal.in")
    expect(dialog).to_be_visible()
    assert dialog.get_attribute("id") == "success-modal", dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()
    expect(formgrader.locator(".modal, .modal-backdrop")).to_have_count(0)


def fetch(student):
    student.get_by_role("menuitem", name="Nbgrader").click()
    student.get_by_role("menuitem", name="Assignment List").click()
    student.get_by_role("button", name="Fetch", exact=True).click()
    links = student.locator("#fetched_assignments_list a")
    links.nth(0).click()  # the assignment unfolds
    links.nth(1).click()  # its notebook opens
    # The kernel's arrival changes the notebook, and a change after saving would not be submitted.
    expect(student.locator("#jp-main-statusbar")).to_contain_text("Idle")


def work(student):
    cells = student.locator(".jp-NotebookPanel .jp-Cell")
    expect(cells).to_have_count(len(CELLS))
    expect(cells.nth(1)).to_contain_text("YOUR CODE HERE")
    for place, text in ((1, SAMPLE_VARIANCE), (6, EXPERIMENTS), (5, ESSAY)):
        cells.nth(place).dblclick()
        cells.nth(place).get_by_role("textbox").fill(text)


def validate_and_submit(student):
    student.locator(".jp-NotebookPanel-toolbar").get_by_text("Validate").click()  # it saves first
    dialog = student.locator(".jp-Dialog")
    assert "passes all the tests" in dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()
    student.get_by_role("tab", name="Assignments").click()
    student.get_by_role("button", name="Submit", exact=True).click()
    expect(student.locator("#submitted_assignments_list")).to_contain_text("UTC")


def check_the_graded_notebook(formgrader):
    requests = []
    formgrader.on("request", lambda request: requests.append(request.url))
    formgrader.locator("td.student-name a").click()
    formgrader.locator("td.name a").click()
    # The self-check passed, and the judge did not go by it.
    expect(formgrader.locator("#variance_test")).to_have_attribute("placeholder", "0")
    formgrader.wait_for_load_state()
    notebook = formgrader.locator("#notebook-container").last
    assert "You divide by" in notebook.inner_text()
    assert notebook.locator("strong, b").all_inner_texts() == ["signs", "My table"]
    assert notebook.locator("img").count() == 1  # the figure
    assert notebook.locator("script, iframe, svg, style, link").count() == 0
    assert formgrader.evaluate("window.ran") is None
    assert not [address for address in requests if address.startswith(hostile.AWAY)]


def mark_the_written_answer(formgrader):
    # Each box is filled in from the server, and then starts to listen.
    expect(formgrader.locator("#why")).to_have_class(re.compile("needs_manual_grade"))
    expect(formgrader.locator("#why-comment")).to_have_attribute("placeholder", re.compile("Type"))
    for box, text, kind in (("why", "1.5", "grade"), ("why-comment", "Why not $|d|$?", "comment")):
        with formgrader.expect_response(re.compile(f"/api/{kind}/")):
            formgrader.locator(f"#{box}").fill(text)
            formgrader.locator(f"#{box}").blur()


def open_feedback(student):
    student.get_by_role("button", name="Fetch Feedback").click()
    student.get_by_text("view feedback").click()
    student.locator(".jp-DirListing").get_by_text(".html").dblclick()
    return student.frame_locator(".jp-HTMLViewer iframe")


def check_the_feedback(page):
    expect(page.locator(".total")).to_have_text("1.5 / 6")
    expect(page.locator(".hint")).to_contain_text("You divide by")
    expect(page.locator(".comment")).to_contain_text("Why not")
    for formula in (".hint math", ".statement mfrac", ".comment math"):
        expect(page.locator(formula)).to_be_visible()
    expect(page.locator("figure img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("script, iframe, [onerror]")).to_have_count(0)


def follow_a_link(student, page):
    link = page.get_by_role("link", name="Why square?")
    assert link.evaluate("link => link.href == document.URL + '#question-2'")
    with student.expect_event("framenavigated"):  # Lab lets no link work in an untrusted page
        student.get_by_role("button", name="Trust HTML").click()
    link.click()
    expect(page.locator("#question-2:target")).to_be_in_viewport()
