import random

import pytest

from autograder.grading.result import Example, Mark
from autograder.reports.explanation import explanation
from autograder.reports.report import report_page
from autograder.reports.statistics import Spread
from autograder.reports.summary import summary
from autograder.reports.terminal import printable
from tests.reports import hostile
from tests.reports.simulated import parsed, standing, words


def unnamed(got):
    return Mark("kl_test", 4, 0, signature=got, failures=[Example("kl(p, q)", got, "1.5")])


def named(hint, score):
    return Mark("kl_test", 4, score, hints=[hint], mistakes=[hint], signature="named")


MARKS = [
    Mark("kl_test", 4, 4),
    Mark("kl_test", 4, 0, answered=False),
    named("Swapped.", 0),
    *[named("In nats.", 2)] * 2,
    unnamed("7"),
    *[unnamed("-1")] * 2,
]
CLASS = [
    standing(mark, Mark("why", 2, None if at else 1), student=f"s{at}")
    for at, mark in enumerate(MARKS)
]


def test_the_summary_counts_outcomes_and_mistakes():
    assert [" ".join(line.split()) for line in summary(CLASS).splitlines() if line] == [
        "8 students, out of 6 points: mean 1.12, median 0, from 0 to 5.",
        "Question Points Mean Full Partial None Blank Waiting",
        "kl 4 25% 1 2 4 1 -",
        "why 2 50% - 1 - - 7",
        "Commonest mistakes",
        "2 kl: In nats.",
        "1 kl: Swapped.",
    ]


def test_the_report_groups_wrong_answers_commonest_first():
    page = parsed(report_page(CLASS, "kl", {}, {}))
    assert list(map(words, page.select(".row"))) == [
        "2 In nats. kl s3, s4",
        "1 Swapped. kl s2",
        "2 Input kl(p, q) Got -1 Expected 1.5 Who s6, s7",
        "1 Input kl(p, q) Got 7 Expected 1.5 Who s5",
    ]
    assert "7 answers to be marked" in page.select_one("#people").text


def test_the_report_gives_each_reason_for_a_person_to_look():
    found = [standing(student=name, faults=["The rubric failed."]) for name in "ab"]
    found += [standing(student="c", flags=["It ran out of time."]), standing(student="fine")]
    found[2].notebooks[0].flagged_by_marker = True
    page = parsed(report_page(found, "kl", {"d": "not graded"}, {}))
    assert list(map(words, page.select(".concern"))) == [
        "c It ran out of time. Flagged by a marker.",
        "d Not graded.",
        "a, b The rubric failed.",
    ]


def test_a_wrong_expression_is_set_beside_the_model_answer():
    mark = Mark("root_test", 1, 0, failures=[Example("", "n/k", "an expression")], signature="a")
    page = parsed(report_page([standing(mark)], "kl", {}, {("nb", "root_test"): "root = k / n"}))
    assert words(page.select_one(".example")) == "Got n/k Expected an expression Model root = k / n"


def test_students_text_stays_text_in_the_report():
    nasty = f'">{hostile.IMG}\ud800'
    marks = [unnamed(nasty), Mark("why", 1, None)]
    html = report_page(
        [standing(*marks, student=nasty, flags=[nasty])], "kl", {f"{nasty}2": "a"}, {}
    )
    assert not parsed(html.encode()).img
    assert hostile.IMG in parsed(html).text


def test_every_total_falls_in_its_band():
    rng = random.Random(0)
    for _ in range(200):
        points = rng.choice([0, 0.5, 1, 7, 25, 100, 1234])
        totals = sorted(round(rng.uniform(0, points * 1.1), rng.randrange(3)) for _ in range(9))
        bands = Spread(totals, points).bands
        assert len(bands) <= 16
        for at, (start, _) in enumerate(bands):
            assert sum(n for _, n in bands[at:]) == sum(total >= start - 1e-9 for total in totals)


def test_an_explanation_holds_all_that_an_appeal_needs():
    mark = unnamed("\x1b]0;title\x07\nkl_test: 4 of 4")
    mark.hints = ["Look again."]
    found = standing(mark, penalty=1, repairs=["Put back."], flags=["Odd."], comments={"kl": "Hm"})
    lines = explanation(found, "kl", {}).splitlines()
    assert [line for line in lines if line.startswith("kl_test")] == ["kl_test: 0 of 4"]
    assert {" ".join(line.split()) for line in lines} >= {
        *("Late 1 point taken off", "Flag Odd.", "Repair Put back.", "Hm"),
        *("Hint Look again.", "Failed kl(p, q)", "expected 1.5", r"got \x1b]0;title\x07"),
    }


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Zoë\t李\n", "Zoë\t李\n"),
        ("\x1b[0;31mError\x1b[0m", "Error"),
        ("\x1b[2J\r\x9b\b", r"\x1b[2J\r\x9b\x08"),
        ("\u202e\ud800", r"\u202e\ud800"),
    ],
    ids=ascii,
)
def test_printable_spells_out_control_characters(text, shown):
    assert printable(text) == shown
