"""Other people's text, made safe to print."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def printable(text: str) -> str:
    """The text without colours, and with every control character but newline and tab spelt out."""
    if text.isprintable():
        return text
    return "".join(
        each if each.isprintable() or each in "\n\t" else each.encode("unicode_escape").decode()
        for each in _COLOUR.sub("", text)
    )
