"""How a class did, in a few lines for a terminal."""

import textwrap
from collections.abc import Sequence

from autograder.course.standings import Standing
from autograder.reports.statistics import OUTCOMES, Spread, by_question, commonest_mistakes
from autograder.reports.terminal import printable
from autograder.reports.wording import counted, number, percent

MISTAKES_SHOWN = 5
WIDTH = 88


def summary(standings: Sequence[Standing]) -> str:
    if not standings:
        return "Nothing has been graded."
    spread, questions = Spread.of(standings), by_question(standings)
    rows = [["Question", "Points", "Mean", *map(str.capitalize, OUTCOMES)]]
    for each in questions:
        counts = [str(each.outcomes[outcome] or "-") for outcome in OUTCOMES]
        rows.append([each.name, number(each.points), percent(each.share), *counts])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        f"{counted(len(standings), 'student')}, out of {counted(spread.points, 'point')}: "
        f"mean {number(spread.mean)}, median {number(spread.median)}, "
        f"from {number(spread.totals[0])} to {number(spread.totals[-1])}.",
        "",
        *(
            "  ".join([name.ljust(widths[0]), *map(str.rjust, row, widths[1:], strict=True)])
            for name, *row in rows
        ),
    ]
    if mistakes := commonest_mistakes(questions)[:MISTAKES_SHOWN]:
        lines += ["", "Commonest mistakes"]
    for question, hint, students in mistakes:
        count, text = f"{len(students):>5}  ", f"{question.name}: {hint}"
        lines += textwrap.wrap(
            text, WIDTH, initial_indent=count, subsequent_indent=" " * len(count)
        )
    return printable("\n".join(lines))
