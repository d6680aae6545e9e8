"""Turn a file's bytes into cells, trusting nothing about its shape."""

import json
from dataclasses import dataclass
from typing import Any

MAX_CELLS = 5000
KINDS = ("code", "markdown", "raw")


class UnreadableError(Exception):
    """The file is no usable notebook. The message completes "The file ..."."""


@dataclass(slots=True)
class Submitted:
    """One cell as it was handed in."""

    kind: str
    source: str
    id: str
    label: str  # the grade_id that its metadata claims
    checksum: str  # what nbgrader recorded at release
    nbgrader: dict[str, Any]
    attachments: dict[str, Any]
    is_skipped: bool = False  # tagged so that stock nbgrader would not run it


def read_notebook(content: bytes, max_bytes: int) -> list[Submitted]:
    if len(content) > max_bytes:
        raise UnreadableError(f"is over the size limit of {max_bytes:,} bytes")
    cells = _cells_of(_parse(content))
    if len(cells) > MAX_CELLS:
        raise UnreadableError(f"has too many cells (over {MAX_CELLS:,})")
    readable = [_read_cell(cell) for cell in cells if isinstance(cell, dict)]
    if not readable:
        raise UnreadableError("has no cells")
    return readable


def _parse(content: bytes) -> Any:
    try:
        try:
            return json.loads(content, strict=False)
        except UnicodeDecodeError:
            # An editor on Windows may have saved it in the local code page.
            return json.loads(content.decode("cp1252", "replace"), strict=False)
    except RecursionError:
        raise UnreadableError("is too deeply nested") from None
    except ValueError as error:
        raise UnreadableError(_diagnose(content, error)) from None


def _diagnose(content: bytes, error: ValueError) -> str:
    text = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").strip()
    if not text:
        return "is empty"
    if not text.startswith(b"{"):
        return "is not a notebook"
    if b"\n<<<<<<< " in text:
        return "holds an unresolved merge conflict"
    if not isinstance(error, json.JSONDecodeError):
        return "is not valid JSON"
    # The longest token that can be cut in the middle is a pair of \u escapes.
    if error.msg.startswith("Unterminated") or len(error.doc.rstrip()) - error.pos <= 12:
        return "is cut short"
    return f"is not valid JSON (line {error.lineno})"


def _cells_of(notebook: Any) -> list[Any]:
    cells = _mapping(notebook).get("cells")
    if isinstance(cells, list):
        return cells
    sheets = _mapping(notebook).get("worksheets")  # format 3
    if not isinstance(sheets, list):
        raise UnreadableError("is not a notebook")
    lists = (_mapping(sheet).get("cells") for sheet in sheets)
    return [cell for cells in lists if isinstance(cells, list) for cell in cells]


def _read_cell(cell: dict[str, Any]) -> Submitted:
    metadata = _mapping(cell.get("metadata"))
    nbgrader = _mapping(metadata.get("nbgrader"))
    kind = cell.get("cell_type")
    if kind not in KINDS:
        kind = "code" if "outputs" in cell or "execution_count" in cell else "markdown"
    tags = metadata.get("tags")
    return Submitted(
        kind,
        _text(cell.get("source", cell.get("input"))),
        _string(cell.get("id")) or _string(metadata.get("id")),
        _string(nbgrader.get("grade_id")),
        _string(nbgrader.get("checksum")),
        nbgrader,
        _attachments(cell["attachments"]) if kind != "code" and "attachments" in cell else {},
        isinstance(tags, list) and "skip-execution" in tags,
    )


def _text(source: Any) -> str:
    if isinstance(source, list):
        try:
            source = "".join(source)
        except TypeError:
            source = "".join(line for line in source if isinstance(line, str))
    return encodable(source) if isinstance(source, str) else ""


def encodable(text: str) -> str:
    """JSON and file names can hold lone surrogates, which nothing downstream could write."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _attachments(attachments: Any) -> dict[str, Any]:
    bundles = {
        encodable(name): {
            encodable(mime): text
            for mime, data in _mapping(bundle).items()
            if (text := _text(data))
        }
        for name, bundle in _mapping(attachments).items()
    }
    return {name: bundle for name, bundle in bundles.items() if bundle}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""
