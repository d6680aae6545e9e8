"""Cut the instructor's cells, and written answers, out of the cells they were merged into."""

import keyword
import re
from itertools import groupby

from autograder.grading.master import Role
from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import MAX_ANALYSED_CELL, Draft, Piece
from autograder.grading.restore.names import Code
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.text import code_lines, continues, joined

# Shorter text turns up by chance, so it counts only next to where it belongs.
DISTINCTIVE_LENGTH = 25

_SENTENCE = re.compile(r"([^\W\d]+),? +([^\W\d]+)\b")

Block = tuple[int, int, Slot]  # its first line, the line after its last, and whose text it is


def separate_merges(draft: Draft) -> None:
    missing = set(draft.missing())
    unanswered = set(draft.unanswered())
    replacements = {}
    for piece in draft.pieces:
        slot = piece.slot
        if (slot and piece.source == slot.released) or len(piece.source) > MAX_ANALYSED_CELL:
            continue
        if not missing and not (slot and _may_hold_more(draft, slot, unanswered)):
            continue
        if missing and piece.is_code and "```" in piece.source:
            _drop_fences(draft, piece)
        lines = piece.source.split("\n")
        blocks = _find_blocks(draft, piece, lines, missing, unanswered)
        parts = _cut(draft, piece, lines, blocks) if blocks else []
        if len(parts) > 1:
            replacements[piece] = parts
            found = [part.slot for part in parts if part.slot and part.slot is not slot]
            missing.difference_update(found)
            if found or any(block[2] is not slot for block in blocks):
                for each in filter(None, [slot, *found]):
                    if not each.is_plain:
                        draft.note(Repair.SEPARATED, each)
    draft.replace(replacements)


def _drop_fences(draft: Draft, piece: Piece) -> None:
    """Fences come along when code that was turned to Markdown is merged into a code cell."""
    bare = re.sub(r"(?m)^```\w*\r?$", "", piece.source)
    if not draft.analyse(piece.source).is_python and draft.analyse(bare).is_python:
        piece.source = bare
        if piece.slot:
            draft.note(Repair.SEPARATED, piece.slot)


def separate_assertions(draft: Draft) -> None:
    """Keep what is left of a merged test from stopping the answer below it."""
    if not any(slot.role is Role.TEST for slot in draft.missing()):
        return
    replacements = {}
    for slot, piece in draft.placed().items():
        if slot.is_answer and "assert" in piece.source:
            statements = draft.code(piece).statements
            start = next((n for n, each in enumerate(statements) if slot.defined_by(each)), 0)
            if any(each.is_assertion for each in statements[:start]):
                texts = [each.text for each in statements]
                cut = max(n for n in range(start) if statements[n].is_assertion) + 1
                piece.source = joined(texts[cut:])
                replacements[piece] = [Piece("code", joined(texts[:cut])), piece]
                draft.note(Repair.SEPARATED, slot)
    draft.replace(replacements)


def separate_prose(draft: Draft) -> None:
    """Take a lost written answer out of the code cell that it would stop from running."""
    lost = [slot for slot in draft.missing() if slot.is_answer and not slot.is_code]
    if not (lost and draft.blueprint.is_python):
        return
    replacements = {}
    for piece in draft.pieces:
        slot = piece.slot
        if not piece.is_code or (slot and (piece.source == slot.released or not slot.is_code)):
            continue
        statements = draft.analyse(piece.source).statements
        runs = [(is_prose, list(run)) for is_prose, run in groupby(statements, key=_is_sentence)]
        if not any(is_prose for is_prose, _ in runs):
            continue
        prose, code = (
            joined([each.text for is_prose, run in runs if is_prose == wanted for each in run])
            for wanted in (True, False)
        )
        written = Piece("markdown", prose)
        if code or piece.slot:
            piece.source = code
            replacements[piece] = [written, piece] if runs[0][0] else [piece, written]
        else:
            replacements[piece] = [written]
    draft.replace(replacements)


def _is_sentence(statement: Code) -> bool:
    if statement.is_python:
        return False
    first = "".join(code_lines(statement.text)[:1])
    words = _SENTENCE.match(first)
    return first.startswith("$") or bool(words and not keyword.iskeyword(words[1]))


def _may_hold_more(draft: Draft, slot: Slot, unanswered: set[Slot]) -> bool:
    """Whether text added to the instructor's own may be work that belongs elsewhere."""
    following = draft.blueprint.slots[slot.index + 1 : slot.index + 2]
    is_question = any(each in unanswered and not each.is_code for each in following)
    return slot.is_fixed or (slot.is_plain and not slot.is_code and is_question)


def _is_answer_lost(host: Slot, missing: set[Slot]) -> bool:
    return host.is_plain and any(slot.is_answer for slot in missing)


def neighbours(slots: list[Slot], slot: Slot, missing: set[Slot]) -> set[Slot]:
    """The unbroken runs of missing cells on each side of one."""
    found = set()
    for side in (slots[: slot.index][::-1], slots[slot.index + 1 :]):
        for each in side:
            if each not in missing:
                break
            found.add(each)
    return found


def _find_blocks(
    draft: Draft, piece: Piece, lines: list[str], missing: set[Slot], unanswered: set[Slot]
) -> list[Block]:
    host = piece.slot
    near = neighbours(draft.blueprint.slots, host, missing) if host else set()
    if host and host.is_answer and any(slot.is_answer for slot in near):
        near.add(host)  # its untouched stub would stop the answer that was merged into it
    if host and (_may_hold_more(draft, host, unanswered) or _is_answer_lost(host, missing)):
        near.add(host)
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    texts = tuple(lines[number].rstrip() for number in numbers)
    blocks: list[Block] = []
    used: set[Slot] = set()
    at = 0
    while at < len(texts):
        fitting = []
        for slot in draft.blueprint.by_first_line.get(texts[at], ()):
            end = at + len(slot.lines)
            if slot in used or texts[at:end] != slot.lines:
                continue
            if slot.is_code and continues("\n".join(texts[end : end + 5])):
                continue
            stands_out = len(slot.released) >= DISTINCTIVE_LENGTH
            is_at_edge = not host and (at == 0 or end == len(texts) or bool(blocks))
            if slot in near or (slot in missing and (stands_out or is_at_edge)):
                fitting.append(slot)
        if fitting:
            slot = max(fitting, key=lambda each: (len(each.lines), each in near))
            used.add(slot)
            blocks.append((numbers[at], numbers[at + len(slot.lines) - 1] + 1, slot))
            at += len(slot.lines)
        else:
            at += 1
    return blocks


def _cut(draft: Draft, piece: Piece, lines: list[str], blocks: list[Block]) -> list[Piece]:
    host = piece.slot
    parts: list[Piece] = []
    homes = []  # the parts that lie where the host's own text should be
    start, previous = 0, -1
    for first, end, slot in [*blocks, (len(lines), len(lines), None)]:
        following = slot.index if slot else len(draft.blueprint.slots)
        if (text := joined(lines[start:first])).strip():
            parts.append(Piece(piece.kind, text, None, host, piece.attachments))
            if host and previous < host.index < following:
                homes.append(parts[-1])
        if slot:
            # Several answers may have the same stub, so only its place tells whose it is.
            is_known = not slot.is_answer or len(draft.blueprint.by_lines[slot.lines]) == 1
            parts.append(Piece(slot.kind, slot.released, slot if is_known else None))
        start, previous = end, following
    has_own_text = host and any(slot.lines == host.lines for _, _, slot in blocks)
    if host and homes and not has_own_text:
        homes[0].slot, homes[0].origin = host, None
    return parts
