"""What the instructor must be told, by name."""

from collections import defaultdict


class Notes:
    """Names, grouped under what is true of them."""

    def __init__(self) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, *names: object) -> None:
        self._names[heading] += map(str, names)

    def __str__(self) -> str:
        groups = ([heading, *names] for heading, names in self._names.items())
        return "".join("\n" + "\n  ".join(map(printable, group)) + "\n" for group in groups)


def printable(text: str) -> str:
    """Students choose their names and their files' names; neither may steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
