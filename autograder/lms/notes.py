"""What the instructor must be told, by name."""

from collections import defaultdict

from autograder.reports.terminal import printable


class Notes:
    """Names, grouped under what is true of them."""

    def __init__(self) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, *names: object) -> None:
        self._names[heading] += map(str, names)

    def __str__(self) -> str:
        groups = ([heading, *names] for heading, names in self._names.items())
        return "".join("\n" + "\n  ".join(map(_line, group)) + "\n" for group in groups)


def _line(text: str) -> str:
    """Students choose their names and their files' names; neither may pass for our own words."""
    return printable(text.replace("\n", " "))
