import random

import pytest

from autograder.course.standings import Grade, Student
from autograder.grading.result import Example, Mark
from autograder.reports.feedback import feedback_page
from tests.reports import hostile
from tests.reports.browser import chromium, visit
from tests.reports.simulated import cell, display, parsed, standing, stream, text, words

FIGURE = display({"image/png": hostile.PNG})
HIDDEN = "assert f(1)\n### BEGIN HIDDEN TESTS\nassert f(SECRET)\n### END HIDDEN TESTS"


def page_of(cells, found):
    return feedback_page({"cells": cells}, found, "nb", "ps1")


def question(name="q", **more):
    return [
        cell(f"def {name}(x): return x", name, solution=True),
        cell(f"assert {name}(1)", f"{name}_test", grade=True, **more),
    ]


def test_a_page_tells_the_whole_story():
    cells = [
        text("# Title\nBackground.\n## Question 1: halve (4 points)\nReturn $x/2$."),
        *question(),
        cell("plot()", outputs=[FIGURE]),
        text("Explain."),
        text("Because.", "why", solution=True, grade=True),
    ]
    wrong = Mark("q_test", 4, 3, hints=["Is a*b*c right?"], example=Example("q(8)", "8", "4"))
    found = standing(
        wrong,
        Mark("why", 2, None),
        penalty=0.5,
        comments={"q": "**Nearly**"},
        repairs=["A cell was put back."],
    )
    page = parsed(page_of(cells, found))
    assert words(page.select_one(".total")) == "2.5 / 6 so far"
    for line in ("Late penalty \N{MINUS SIGN}0.5", "1 answer, worth up to 2", "was put back"):
        assert line in words(page.main)
    first, second = page.select("section[id]")
    assert words(first.select_one(".heading")) == "Question 1: halve 3 / 4"
    assert words(first.select_one(".hint")) == "Is a*b*c right? Input q(8) Your result 8 Expected 4"
    assert first.select_one(".comment strong").text == "Nearly"
    assert first.select_one(".statement math")
    assert "Background" not in first.text
    assert "def q(x): return x" in first.text
    assert len(first.select("img")) == len(page.select("img")) == 1
    assert words(second) == "why to be marked / 2 The question Explain. Your answer Because."


def test_an_ordinary_course_is_gathered_into_questions():
    cells = [
        text("## Squares"),
        cell("a = 1", "cell-1", solution=True),
        cell("assert a", "right", grade=True),
        cell("assert a > 0", "positive", grade=True),
        text("---\n## Drawing\nDraw it.", "drawing", task=True),
    ]
    marks = [Mark("right", 1, 1), Mark("positive", 2, 0), Mark("drawing", 3, 3), Mark("lost", 1, 0)]
    page = parsed(page_of(cells, standing(*marks, comments={"drawing": "Neat"})))
    assert list(map(words, page.select(".contents li"))) == [
        "Squares 1 / 3",
        "Drawing 3 / 3",
        "lost 0 / 1",
    ]
    assert list(map(words, page.select(".part"))) == ["right 1 / 1", "positive 0 / 2"]
    assert "Neat" in page.select_one("#question-2").text


def test_every_grade_and_answer_appears_once_in_any_arrangement():
    rng = random.Random(0)
    roles = [{}, {"solution": True}, {"grade": True}, {"solution": True, "grade": True}]
    for _ in range(30):
        chosen = rng.choices([*roles, {"task": True}], k=rng.randrange(9))
        cells = [
            cell(f"source{at}", f"c{at}", kind=rng.choice(["code", "markdown"]), **flags)
            for at, flags in enumerate(chosen)
        ]
        marks = [
            Mark(f"c{at}", 2**at, 2**at)
            for at, flags in enumerate(chosen)
            if flags.keys() & {"grade", "task"}
        ]
        page = parsed(page_of(cells, standing(*marks)))
        shown = [int(badge.text.split()[0]) for badge in page.select(".contents .badge")]
        assert sum(shown) == sum(mark.points for mark in marks)
        assert all(page.main.text.count(each["source"]) == 1 for each in cells)


def test_what_is_for_staff_never_reaches_a_student():
    mark = Mark("q_test", 1, 0, example=Example("", "0.5", "SECRET"), signature="SECRET")
    mark.mistakes, mark.failures = ["SECRET"], [Example("SECRET", "SECRET", "SECRET")]
    cells = [
        text("SECRET", ours={"note": True}),
        *question(outputs=[display({"text/plain": "SECRET"}, autograder={})]),
    ]
    page = page_of(cells, standing(mark, flags=["SECRET"], faults=["SECRET"]))
    assert "SECRET" not in page
    assert "Your result 0.5" in words(parsed(page))


def test_only_raster_figures_are_shown_after_a_hidden_test():
    outputs = [
        stream("SECRET"),
        {"output_type": "error", "ename": "SECRET", "evalue": "", "traceback": ["SECRET"]},
        display({"text/html": "SECRET"}),
        display({"image/svg+xml": "<svg>SECRET</svg>", "image/png": hostile.PNG}),
    ]
    cells = [*question(), cell("f()", outputs=outputs, ours={"after_hidden_test": True})]
    page = page_of(cells, standing(Mark("q_test", 1, 1)))
    assert "SECRET" not in page
    assert [img["src"] for img in parsed(page)("img")] == [f"data:image/png;base64,{hostile.PNG}"]


@pytest.mark.parametrize("has_old_result", [False, True])
@pytest.mark.parametrize("flags", [{"grade": True}, {"solution": True}, {"task": True}])
def test_stock_grading_leaks_no_test_or_mark_scheme(flags, has_old_result):
    cells = [
        text(
            "Do it.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===\nWell.",
            "t",
            task=True,
        ),
        cell("f = print", "q", solution=True, outputs=[stream("mine")]),
        cell(HIDDEN, "q_test", outputs=[stream("SECRET")], **flags),
        cell("print(stored)", outputs=[stream("SECRET")]),
    ]
    found = standing(Mark("t", 1, 1), Mark("q_test", 1, 0))
    if not has_old_result:
        found.notebooks[0].result = None
    page = page_of(cells, found)
    assert "SECRET" not in page
    assert all(kept in parsed(page).text for kept in ("Do it.", "Well.", "mine", "print(stored)"))


def test_a_marker_who_gives_full_marks_withdraws_the_hints():
    found = standing(Mark("q_test", 2, 0, hints=["Wrong"]))
    found.notebooks[0].grades["q_test"] = Grade(2, 2, by_marker=True, waiting=False)
    assert not parsed(page_of(question(), found)).select(".hint")


def test_nothing_runs_or_loads_and_the_page_fits_a_phone():
    nasty = hostile.IMG + "\ud800" + "w" * 300
    cells = [
        *map(text, hostile.MARKDOWN),
        text(f"## {nasty[:150]}\n$$" + "x+" * 200 + "x$$ and $" + "x+" * 200 + "x$"),
        *question(),
        cell(nasty, outputs=hostile.OUTPUTS),
        cell(nasty, kind="raw"),
    ]
    mark = Mark("q_test", 1, 0, nasty, hints=[nasty], example=Example(nasty, nasty, nasty))
    found = standing(mark, comments={"q": nasty}, repairs=[nasty])
    found.student = Student(nasty, nasty)
    html = page_of(cells, found)
    assert "default-src 'none'" in html
    with chromium() as browser:
        # The page must be safe even without its policy.
        page, requests = visit(browser, html.replace("Content-Security-Policy", ""), width=360)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not page.evaluate("window.ran")
        assert not [address for address in requests if "away" in address]
        assert page.locator("script, iframe, [onerror], a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("main > #question-1 math").count() >= 2
