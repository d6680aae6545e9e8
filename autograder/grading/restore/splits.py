"""Join the parts of a split cell, where they would not work apart."""

import ast
import textwrap

from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.names import parse
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.text import continues, is_unclosed, lines_of, strip_fences

MAX_PARTS = 12
MAX_JOINED_LENGTH = 20_000


def join_splits(draft: Draft) -> None:
    pieces, result, start = _closed_up(draft.pieces), [], 0
    while start < len(pieces):
        head = pieces[start]
        count = 1
        if not (head.slot and head.source == head.slot.released):
            run = pieces[start : start + MAX_PARTS]
            count = _parts_of_given_cell(draft, run) or _parts_of_statement(draft, run) or 1
        result.append(head if count == 1 else _join(draft, pieces[start : start + count]))
        start += count
    draft.pieces = result


def _closed_up(pieces: list[Piece]) -> list[Piece]:
    """The pieces, with each labelled tail of a function directly after its head."""
    groups: list[list[Piece]] = []
    latest: dict[Slot, list[Piece]] = {}
    for piece in pieces:
        slot = piece.slot
        is_tail = slot in latest and continues(_as_code(piece))
        if slot and slot.is_code and is_tail and not continues(groups[-1][-1].source):
            latest[slot].append(piece)
            continue
        groups.append([piece])
        if slot and piece.source != slot.released:
            latest[slot] = groups[-1]
    return [piece for group in groups for piece in group]


def _join(draft: Draft, parts: list[Piece]) -> Piece:
    kind = "code" if any(part.is_code for part in parts) else parts[0].kind
    texts = (_as_code(part) if kind == "code" else part.source for part in parts)
    source = "\n".join(text.removesuffix("\n") for text in texts)
    slot = next((part.slot for part in parts if part.slot), None)
    twins = draft.blueprint.by_lines.get(lines_of(source), [])
    if len(twins) == 1 and slot not in twins and twins[0] not in draft.placed():
        slot = twins[0]
    title = slot.title if slot else repr(source.strip().partition("\n")[0][:40])
    if not (slot and slot.is_plain):
        draft.notes.add(Repair.REJOINED, title)
    attachments = {name: data for part in parts for name, data in part.attachments.items()}
    return Piece(kind, source, slot, attachments=attachments)


def _parts_of_given_cell(draft: Draft, run: list[Piece]) -> int:
    """How many of these cells add up to one that the instructor wrote, or 0."""
    first = run[0].source.lstrip("\r\n").partition("\n")[0].rstrip()
    for slot in draft.blueprint.by_first_line.get(first, ()):
        if run[0].slot and run[0].slot is not slot and not run[0].slot.is_plain:
            continue
        matched = 0
        for count, piece in enumerate(run, 1):
            if len(piece.source) > 2 * len(slot.released) or _is_other_cell(piece, slot):
                break
            lines = lines_of(piece.source)
            if lines != slot.lines[matched : matched + len(lines)]:
                break
            matched += len(lines)
            if matched == len(slot.lines):
                return count if count > 1 else 0
    return 0


def _is_other_cell(piece: Piece, slot: Slot) -> bool:
    return piece.slot is not None and piece.slot is not slot


def _parts_of_statement(draft: Draft, run: list[Piece]) -> int:
    """How many of these cells were cut in the middle of a function or a bracket, or 0."""
    slot: Slot | None = None
    texts: list[str] = []
    for piece in run:
        if (piece.slot and not piece.slot.is_code) or (slot and _is_other_cell(piece, slot)):
            break
        if sum(map(len, texts)) + len(piece.source) > MAX_JOINED_LENGTH:
            break
        if not (piece.is_code or piece.slot or draft.blueprint.is_python):
            break
        text = _as_code(piece)
        if texts and not (continues(text) or _is_cut_short("\n".join(texts))):
            break
        slot = slot or piece.slot
        texts.append(text)
    for count in range(len(texts), 1, -1):
        is_same_cell = slot is not None and run[0].slot is run[count - 1].slot is slot
        if _belong_together(draft, "\n".join(texts[: count - 1]), texts[count - 1], is_same_cell):
            return count
    return 0


def _as_code(piece: Piece) -> str:
    return piece.source if piece.is_code else strip_fences(piece.source)


def _is_cut_short(text: str) -> bool:
    last = text.rstrip().rpartition("\n")[2]
    if last.startswith("@") or last.endswith("\\"):
        return True
    is_uneven = any(text.count(a) != text.count(b) for a, b in ("()", "[]", "{}"))
    return (is_uneven or text.count('"""') % 2 == 1) and is_unclosed(text)


def _belong_together(draft: Draft, head: str, tail: str, is_same_cell: bool) -> bool:
    whole = f"{head}\n{tail}"
    if not draft.blueprint.is_python:
        return not is_unclosed(whole) and (is_same_cell or is_unclosed(head))
    if not draft.analyse(whole).is_python:
        return False
    # IPython runs an indented cell as it is, so indentation alone proves nothing.
    head_tree, tail_tree = parse(head), parse(textwrap.dedent(tail))
    if is_same_cell or head_tree is None or tail_tree is None:
        return True
    alone, together = draft.analyse(textwrap.dedent(tail)), draft.analyse(whole)
    uses_locals = alone.reads_now - together.reads - together.binds
    return bool(uses_locals or _returns(tail_tree) or _is_method(tail_tree, head_tree))


def _returns(tree: ast.Module) -> bool:
    statements = [s for s in tree.body if not isinstance(s, ast.FunctionDef | ast.ClassDef)]
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, ast.Return | ast.Yield) for node in nodes)


def _is_method(tail: ast.Module, head: ast.Module) -> bool:
    match head.body[-1:], tail.body[:1]:
        case [ast.ClassDef()], [ast.FunctionDef()]:
            return True
    return False
