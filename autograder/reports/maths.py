"""TeX as MathML, which browsers show with no script or download."""

import html
import re
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from autograder.grading.inert import MATHS, TAG

Macros = tuple[tuple[str, str], ...]

# The converter recurses on the C stack, so a formula's size is bounded, with its macros expanded.
LONGEST_FORMULA = 2000
LONGEST_MACRO = 100
MOST_EXPANSIONS = 40

_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|def)\s*\{?\\(?P<name>[A-Za-z]+)\}?(?:\[\d\]|(?:#\d)*)\s*"
    r"\{(?P<body>(?>(?:[^{}]+|\{(?>(?:[^{}]+|\{[^{}]*+\})*)\})*))\}"
)
_DEFINES = re.compile(r"\\(?:\w{0,9}command|[egx]?def|let|futurelet|Declare\w+)(?![A-Za-z])")
_REPEATS_ARGUMENT = re.compile(r"(#\d).*\1", re.DOTALL)
_NOT_PROSE = re.compile(f"(<pre>.*?</pre>|<code>.*?</code>|{TAG.pattern})", re.DOTALL)


@lru_cache(maxsize=1024)
def macros_in(markdown: str) -> Macros:
    """The macros that the text defines, if they cannot make a formula grow without bound."""
    return tuple(
        (found["name"], found["body"])
        for found in _DEFINITION.finditer(markdown)
        if len(found["body"]) <= LONGEST_MACRO
        and not (_REPEATS_ARGUMENT.search(found["body"]) or _DEFINES.search(found["body"]))
    )


def typeset(page: str, macros: Macros = ()) -> str:
    """Clean HTML, with the TeX outside its code and tags as MathML."""
    parts = _NOT_PROSE.split(page)
    parts[::2] = [MATHS.sub(lambda found: _formula(found, macros), text) for text in parts[::2]]
    return "".join(parts)


def _formula(found: re.Match[str], macros: Macros) -> str:
    inline = found["inline"] or found["parenthesised"]
    written = inline or found["display"] or found["bracketed"] or found[0]
    tex = _DEFINITION.sub("", html.unescape(written)).replace(r"\mbox", r"\text")
    tex = re.sub(r"\{eqnarray\*?\}", "{align*}", tex)
    if not tex.strip():
        return ""
    if len(tex) <= LONGEST_FORMULA and not _DEFINES.search(tex):
        try:
            formula = _converter(macros).convert_with_local_state(tex, displaystyle=not inline)
            return f'<span class="{"inline" if inline else "display"}">{formula}</span>'
        except LatexError, UnicodeError:
            pass
    return f"<code>{found[0]}</code>"


@lru_cache(maxsize=16)
def _converter(macros: Macros) -> LatexToMathML:
    try:
        return LatexToMathML(
            macros=dict(macros),
            max_expansions=MOST_EXPANSIONS,
            allow_unreliable_rendering=True,
            fancy_error=False,
        )
    except LatexError, UnicodeError:  # a faulty macro must not spoil the formulas without it
        return _converter(())
