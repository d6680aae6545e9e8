"""A notebook's text and outputs as safe HTML. Most are the same for a whole class, so are kept."""

import base64
import re
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_alias
from pygments.util import ClassNotFound

from autograder.grading.inert import RASTER, SVG, markdown_as_html
from autograder.reports.maths import Macros, typeset
from autograder.reports.terminal import printable

LONGEST_HIGHLIGHTED = 10_000
LONGEST_OUTPUT = 5_000
_FORMATTER = HtmlFormatter(nowrap=True)


def prose(source: str, macros: Macros = (), attachments: dict[str, Any] | None = None) -> Markup:
    if attachments:
        return Markup(typeset(markdown_as_html(source, attachments), macros))
    return _prose(source, macros)


@lru_cache(maxsize=1024)
def _prose(source: str, macros: Macros) -> Markup:
    return Markup(typeset(markdown_as_html(source, {}), macros))


@lru_cache(maxsize=1024)
def sentence(text: str, macros: Macros = ()) -> Markup:
    """Plain text with `code` and $mathematics$, in which * and _ mean only themselves."""
    return Markup(typeset(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))), macros))


@lru_cache(maxsize=1024)
def code(source: str, language: str) -> Markup:
    lexer = _lexer(language if len(source) <= LONGEST_HIGHLIGHTED else "text")
    return Markup(f'<pre class="code">{highlight(source, lexer, _FORMATTER).rstrip()}</pre>')


@lru_cache(maxsize=16)
def _lexer(language: str) -> Any:
    try:
        return get_lexer_by_alias(language)
    except ClassNotFound:
        return TextLexer()


def figure(output: dict[str, Any]) -> Markup | None:
    """The picture in an inert output, if it has one."""
    data = output.get("data", {})
    if SVG in data:
        kind, encoded = SVG, base64.b64encode(data[SVG].encode()).decode()
    elif kind := next((kind for kind in RASTER if kind in data), ""):
        encoded = data[kind]
    else:
        return None
    width = output["metadata"].get(kind, {}).get("width")
    size = f' width="{width}"' if width else ""
    return Markup(f'<figure><img alt="Figure"{size} src="data:{kind};base64,{encoded}"></figure>')


def printed(output: dict[str, Any]) -> Markup:
    """An inert output that is not a picture."""
    if output["output_type"] == "error":
        return _plain(f"{output['ename']}: {output['evalue']}".removesuffix(": "), "output error")
    data = output.get("data", {})
    if page := data.get("text/html"):
        return Markup(f'<div class="output">{typeset(page)}</div>')
    if source := data.get("text/markdown"):
        return Markup(f'<div class="output">{prose(source)}</div>')
    if tex := data.get("text/latex"):
        return Markup(f'<div class="output">{typeset(str(escape(tex)))}</div>')
    return _plain(data.get("text/plain") or output.get("text", ""), "output")


def _plain(text: str, style: str) -> Markup:
    if len(text) > LONGEST_OUTPUT:
        text = f"{text[:LONGEST_OUTPUT]}\n[{len(text) - LONGEST_OUTPUT:,} more characters]"
    # A progress bar redraws its line after each carriage return.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
    return Markup('<pre class="{}">{}</pre>').format(style, printable("\n".join(lines)))
