"""Compare and cut the text of cells, in any language and despite syntax errors."""

import re
import textwrap

Lines = tuple[str, ...]

_COMMENT = ("#", "//")
_CONTINUATION = re.compile(r"[ \t)\]}{]|(?:else|elif|except|finally|end\w*)\b(?!\s*[=(.\[])")
_ALWAYS_STARTS = re.compile(r"(?:async +)?def +\w+ *\(|class +\w+ *[(:]")
_TOKEN = re.compile(
    r'''"""|\'\'\'|"(?>(?:[^"\\]|\\.){0,2000})"|'(?>(?:[^'\\]|\\.){0,2000})'|#.*|[()\[\]{}]'''
)
_FENCE = re.compile(r"\s*(?:```|~~~)[\w{} +-]*$")


def lines_of(text: str) -> Lines:
    """The text without blank lines and trailing space, which editors change unasked."""
    return tuple(filter(None, map(str.rstrip, text.split("\n"))))


def code_lines(text: str) -> Lines:
    lines = map(str.strip, text.split("\n"))
    return tuple(line for line in lines if line and not line.startswith(_COMMENT))


def continues(text: str) -> bool:
    """Whether the first line of code can only carry on from an earlier one."""
    for line in text[:2000].split("\n"):
        if line.strip() and not line.lstrip().startswith(_COMMENT):
            return bool(_CONTINUATION.match(line))
    return False


def split_statements(text: str) -> list[str]:
    """Top-level statements, each with the comments above it. Joined by newlines they are `text`."""
    statements: list[list[str]] = [[]]
    comments: list[str] = []
    depth, quote, is_open = 0, "", True
    for line in text.split("\n"):
        if not quote and (not line.strip() or line.startswith(_COMMENT)):
            comments.append(line)
            continue
        if not quote and _ALWAYS_STARTS.match(line):
            depth = 0  # an unclosed bracket spoils one statement, not all that follow
        if not (quote or depth or is_open or _CONTINUATION.match(line)):
            statements.append([])
        statements[-1] += [*comments, line]
        comments = []
        depth, quote = _scan(line, depth, quote)
        is_open = line.startswith("@") or line.rstrip().endswith(("\\", "%>%", "|>"))
    statements[-1] += comments
    return ["\n".join(lines) for lines in statements]


def is_unclosed(text: str) -> bool:
    depth, quote = 0, ""
    for line in text.split("\n"):
        depth, quote = _scan(line, depth, quote)
    return bool(depth or quote)


def _scan(line: str, depth: int, quote: str) -> tuple[int, str]:
    """The bracket depth and the open triple quote after one more line."""
    at = 0
    while True:
        if quote:
            end = line.find(quote, at)
            if end < 0:
                return depth, quote
            at, quote = end + 3, ""
        match = _TOKEN.search(line, at)
        if not match:
            return depth, quote
        token, at = match.group(), match.end()
        if token in ('"""', "'''"):
            quote = token
        elif token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth = max(0, depth - 1)


def unfenced(text: str) -> str:
    """The code in a Markdown cell, even if it was indented to show as code."""
    return textwrap.dedent(strip_fences(text))


def strip_fences(text: str) -> str:
    """What the fences hold, or all of the text if there is code outside them too."""
    code: list[str] = []
    everything: list[str] = []
    has_loose_code = False
    is_inside, quote = False, ""
    for line in text.split("\n"):
        if not quote and _FENCE.match(line.rstrip()):
            is_inside = not is_inside
            continue
        everything.append(line)
        if is_inside:
            code.append(line)
        elif _ALWAYS_STARTS.match(line):
            has_loose_code = True
        if is_inside or line.startswith((" ", "\t")):
            _, quote = _scan(line, 0, quote)  # a docstring may hold fences of its own
    return "\n".join(code if code and not has_loose_code else everything)


def joined(statements: list[str]) -> str:
    return "\n".join(statements).strip("\r\n")
