"""What a student wrote, made safe for formgrader, which shows a notebook's HTML as it comes.

How to write each part of a cell to `autograded/`:

- Markdown that a student wrote or changed: `inert_markdown(source, attachments)`. Pass the cell's
  attachments, even if it has none: formgrader fails on a picture whose attachment is missing.
  The instructor's own text needs none of this, and is best left as it is.
- A raw cell: as a *Markdown* cell whose source is `preformatted(source)`. Left raw, it is put
  into the page as HTML.
- Outputs: `inert_outputs`. It keeps no metadata but a figure's size, so add your own afterwards.
- Code is escaped by the template. Never copy a student's cell or notebook metadata.
"""

import html
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

lazy import mistune
lazy import nh3

RASTER = ("image/png", "image/jpeg", "image/gif", "image/webp")
SVG = "image/svg+xml"

# Parsers take quadratic time on some input, so are given no more than this.
MOST_MARKDOWN = 30_000
MOST_TAGS = 10_000
MOST_BRACKETS = 300

_ENVIRONMENTS = "equation|align|alignat|aligned|gather|multline|eqnarray|cases|array|[pbBvV]?matrix"
_UNTAGGED = r"(?!</\w+>)"
MATHS = re.compile(
    rf"\$\$(?P<display>(?:{_UNTAGGED}(?:\\.|[^\\$]|\$(?!\$)))++)\$\$"
    rf"|\$(?P<inline>(?:{_UNTAGGED}(?!\n\s*\n)(?:\\.|[^\\$`]))++)\$"
    rf"|\\\\?\[(?P<bracketed>(?:{_UNTAGGED}(?!\\\\?\]|\\\[(?![\d.]+\w\w\])).)++)\\\\?\]"
    rf"|\\\\?\((?P<parenthesised>(?:{_UNTAGGED}(?!\\\\?[()]).)++)\\\\?\)"
    rf"|\\begin\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}"
    rf"(?:{_UNTAGGED}(?!\\(?:begin|end)\{{(?P=environment)\}}).)*+\\end\{{(?P=environment)\}}",
    re.DOTALL,
)
_CODE = r"(?P<code>(?<!`)(?P<fence>`++|~{3,}+).+?(?P=fence))"
_CODE_OR_MATHS = re.compile(rf"{_CODE}|(?P<dollar>\\\$)|{MATHS.pattern}", re.DOTALL)
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
# MathJax commands that make links, set styles or load files.
_ACTIVE_TEX = re.compile(r"\\(?=href|style|class|cssId|data|require|unicode|bbox|mmlToken)")
# A heading gets its text as its id, and formgrader finds its score boxes by id.
_HEADING = r"^[ \t>*+\d.):-]*#|^[ \t>:]*(?:=+|-+)[ \t]*$"
_NEEDS_CLEANING = re.compile(
    rf"{_TAG_START.pattern}|{_ACTIVE_TEX.pattern}|&#|&\w+;|\]:|{_HEADING}", re.MULTILINE
)
_PLAIN_LINK = re.compile(
    r"!\[[\w .-]*\]\(attachment:(?P<attachment>[\w.-]+)\)|\]\(https?://[\w./?=&%#~+:-]+\)", re.ASCII
)
_LINK = re.compile(r"(?:https?://|mailto:|#).*")
_PICTURE_FILE = re.compile(r"(?:\./)?(?:[\w%-]+/)*[\w%.-]+\.(?i:png|jpe?g|gif|webp|svg)")
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*")
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n"
# An SVG is shown as an <img>, where nothing runs or loads. This is for any viewer that inlines it.
_ACTIVE_SVG = re.compile(
    r"""<(?:\w+:)?(?:script|foreignObject|iframe|embed|set|animate)|<!ENTITY|[\s"'/]on[a-z]+\s*="""
    r"""|@import|(?:href\s*+=|src\s*+=|url\()\s*+["']?+(?!#|data:image/(?:png|jpeg))""",
    re.IGNORECASE,
)
TAG = re.compile(r'<(?>(?:[^>"]+|"[^"]*")*)>')
_EMPTY_PICTURE = re.compile(r'<img(?: (?:alt|width)="[^"]*")*>')
_TAGS = (
    "a abbr b blockquote br caption center cite code dd del details div dl dt em font h1 h2 h3 h4 "
    "h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strike strong sub summary sup "
    "table tbody td tfoot th thead tr tt u ul var"
)


def inert_markdown(source: str, attachments: Mapping[str, Any] | None = None) -> str:
    """Plain Markdown as it is. Anything else as one line of clean HTML.

    Markdown parsers disagree about what is code, mathematics or a tag, but all of them pass such
    a line through untouched.
    """
    source = inert_text(source).replace("\r\n", "\n").replace("\r", "\n")
    pictures = None if attachments is None else inert_attachments(attachments)
    if len(source) <= MOST_MARKDOWN and source.count("[") <= MOST_BRACKETS:
        spaced = _CODE_OR_MATHS.sub(_space_inequalities, source) if "<" in source else source
        if _is_plain(spaced, pictures):
            return spaced
    return _one_line(markdown_as_html(source, pictures))


def preformatted(source: str) -> str:
    """Markdown that shows the text exactly."""
    return _one_line(_as_pre(inert_text(source)))


def markdown_as_html(source: str, attachments: Mapping[str, Any] | None = None) -> str:
    """Clean HTML, with its TeX left for whatever shows it. `attachments` must be inert."""
    source = inert_text(source)
    if len(without_pictures := _EMBEDDED.sub("", source)) > MOST_MARKDOWN:
        return _as_pre(without_pictures)
    held: list[str] = []

    def hold(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        held.append("<span>$</span>" if found["dollar"] else _escaped(html.unescape(found[0])))
        return f"\ue000{len(held) - 1}\ue001"

    try:
        page = _parser()(_CODE_OR_MATHS.sub(hold, source.replace("\ue000", "")))
    except RecursionError:
        return _as_pre(source)
    page = re.sub("\ue000([0-9]{1,6})\ue001", lambda at: "".join(held[int(at[1]) :][:1]), page)
    return _clean_html(page, attachments) or _as_pre(source)


def inert_attachments(attachments: object) -> dict[str, dict[str, str]]:
    """The pictures among a cell's attachments."""
    kept = {}
    for name, bundle in attachments.items() if isinstance(attachments, Mapping) else ():
        if isinstance(name, str) and (pictures := _encoded(bundle, (*RASTER, SVG))):
            kept[inert_text(name)] = pictures
    return kept


def inert_outputs(outputs: list[Any]) -> list[dict[str, Any]]:
    """Valid outputs, built afresh from whatever JSON the sandbox sent."""
    found = map(_output, outputs) if isinstance(outputs, list) else ()
    return [output for output in found if output]


def _output(output: object) -> dict[str, Any] | None:
    if not isinstance(output, dict):
        return None
    kind = output.get("output_type")
    if kind == "stream":
        name = "stderr" if output.get("name") == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": inert_text(output.get("text"))}
    if kind == "error":
        lines = output.get("traceback")
        return {
            "output_type": kind,
            "ename": inert_text(output.get("ename")),
            "evalue": inert_text(output.get("evalue")),
            "traceback": [inert_text(line) for line in lines] if isinstance(lines, list) else [],
        }
    if kind not in ("display_data", "execute_result") or not isinstance(output.get("data"), dict):
        return None
    data = _bundle(output["data"])
    shown = {"output_type": kind, "data": data, "metadata": _sizes(output.get("metadata"), data)}
    if kind == "execute_result":
        count = output.get("execution_count")
        shown["execution_count"] = count if type(count) is int and count >= 0 else None
    return shown


def _bundle(data: dict[str, Any]) -> dict[str, str]:
    kept = _encoded(data, RASTER)
    if text := inert_text(data.get("text/plain")):
        kept["text/plain"] = text
    if (page := inert_text(data.get("text/html"))) and (page := _clean_html(page, {})):
        kept["text/html"] = page
    if markdown := inert_text(data.get("text/markdown")):
        kept["text/markdown"] = inert_markdown(markdown, {})
    if tex := inert_text(data.get("text/latex")):
        kept["text/latex"] = _disarm_tex(_TAG_START.sub("< ", tex))
    if (drawing := inert_text(data.get(SVG))) and not _ACTIVE_SVG.search(drawing):
        kept[SVG] = drawing
    return kept or {"text/plain": "[This output is not shown.]"}


def _encoded(bundle: object, kinds: tuple[str, ...]) -> dict[str, str]:
    """The pictures of these kinds that hold nothing but base64."""
    if not isinstance(bundle, Mapping):
        return {}
    pictures = {kind: inert_text(bundle[kind]) for kind in kinds if kind in bundle}
    return {
        kind: picture.replace("\n", "").replace("\r", "")
        for kind, picture in pictures.items()
        if picture and not picture.encode().translate(None, _BASE64)
    }


def _sizes(metadata: object, data: dict[str, str]) -> dict[str, dict[str, int]]:
    sizes: dict[str, dict[str, int]] = {}
    for kind in RASTER:
        if kind in data and isinstance(metadata, dict) and isinstance(metadata.get(kind), dict):
            for side in ("width", "height"):
                if type(pixels := metadata[kind].get(side)) is int and 0 < pixels <= 5000:
                    sizes.setdefault(kind, {})[side] = pixels
    return sizes


def inert_text(value: object) -> str:
    """A notebook's string or list of strings, with no lone surrogate. Anything else is empty."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode(errors="replace").decode()


def _space_inequalities(found: re.Match[str]) -> str:
    return found[0] if found["code"] else _TAG_START.sub("< ", found[0])


def _is_plain(source: str, attachments: Mapping[str, Any] | None) -> bool:
    """Whether no parser could find a tag, a heading, or any but a harmless link or picture."""

    def skip(link: re.Match[str]) -> str:
        name = link["attachment"]
        return link[0] if name and attachments is not None and name not in attachments else " "

    rest = _PLAIN_LINK.sub(skip, source)
    return not (_NEEDS_CLEANING.search(source) or "](" in rest or "![" in rest)


def _clean_html(page: str, attachments: Mapping[str, Any] | None) -> str:
    """Empty if there is nothing to show, or too much."""

    def address(_tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return value if _LINK.fullmatch(value) else None
        return _picture(value, attachments) if attribute == "src" else value

    if page.count("<") > MOST_TAGS:
        return ""
    cell = {"colspan", "rowspan", "align", "style"}
    page = nh3.clean(
        page,
        tags=set(_TAGS.split()),
        attributes={
            **{"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}, "font": {"color"}},
            **{"td": cell, "th": cell, "table": {"border"}, "span": {"style"}, "p": {"style"}},
        },
        attribute_filter=address,
        url_schemes={"http", "https", "mailto", "data", "attachment"},
        filter_style_properties={"color", "background-color", "font-weight", "text-align"},
    )
    shows_something = "<img" in page or "<hr" in page or re.sub("<[^>]*>", "", page).strip()
    return _disarm_tex(TAG.sub(_unless_empty_picture, page)) if shows_something else ""


def _unless_empty_picture(tag: re.Match[str]) -> str:
    return "<em>(picture not shown)</em>" if _EMPTY_PICTURE.fullmatch(tag[0]) else tag[0]


def _picture(address: str, attachments: Mapping[str, Any] | None) -> str | None:
    """Only a picture that is in the notebook, or in a file beside it."""
    if address.startswith("attachment:"):
        if attachments is None:
            return address
        name = address.removeprefix("attachment:")
        bundle = attachments.get(name) or attachments.get(unquote(name), {})
        return next((f"data:{kind};base64,{data}" for kind, data in bundle.items()), None)
    is_beside = _PICTURE_FILE.fullmatch(address) and ".." not in unquote(address)
    return address if is_beside or _EMBEDDED.fullmatch(address) else None


def _disarm_tex(text: str) -> str:
    return _ACTIVE_TEX.sub("\\\\\N{WORD JOINER}", text)


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _as_pre(text: str) -> str:
    return f"<pre>{_escaped(text)}</pre>"


def _one_line(page: str) -> str:
    # Formgrader searches the rest of the line for a link after every "[".
    line = re.sub(r"\r\n?|\n", "&#10;", page.strip()).replace("[", "&#91;")
    return f"<div>{line}</div>"


@cache
def _parser() -> Any:

    # Addresses are judged when the HTML is cleaned.
    renderer = mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True)
    return mistune.create_markdown(renderer=renderer, plugins=["strikethrough", "table", "url"])
