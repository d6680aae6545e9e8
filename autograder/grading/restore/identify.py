"""Tell which master cell each submitted cell is: by metadata, by text, by id, by likeness."""

import hashlib
from collections import Counter

from rapidfuzz import fuzz

from autograder.grading.restore.blueprint import Blueprint, Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.reading import Submitted
from autograder.grading.restore.text import lines_of, unfenced

ALIKE_ANYWHERE = 85
ALIKE_IN_PLACE = 65
MAX_COMPARED_LENGTH = 1500
MAX_COMPARISONS = 20_000


def match_metadata(blueprint: Blueprint, cells: list[Submitted]) -> Draft:
    """Start a draft from what the cells say they are, where their text does not belie it."""
    pieces = [Piece(cell.kind, cell.source, None, None, cell.attachments) for cell in cells]
    draft = Draft(blueprint, pieces)
    confirmed = set()
    for cell, piece in zip(cells, pieces, strict=True):
        piece.slot = slot = blueprint.by_name.get(cell.label)
        if slot and cell.source != slot.released and _is_earlier_release(cell, slot):
            piece.source = slot.released
        if slot and piece.source == slot.released:
            confirmed.add(slot)
    trusts_ids = _are_ids_stable(blueprint, cells)
    labelled = Counter(piece.slot for piece in pieces)
    for cell, piece in zip(cells, pieces, strict=True):
        label = piece.slot
        by_text = blueprint.by_text.get(piece.source)
        by_id = blueprint.by_id.get(cell.id) if trusts_ids else None
        if label is None:
            found = by_id if by_id and by_id not in labelled else by_text
            is_free = found and (found not in labelled or found is by_id)
            piece.slot = found if is_free else by_id
        elif by_text and by_text.is_fixed and by_text not in confirmed:
            piece.slot = by_text
        elif by_id and not by_id.is_plain and by_id not in labelled and labelled[label] > 1:
            piece.slot = by_id
        if piece.slot and not piece.slot.is_plain:
            if piece.slot is not label:
                draft.note(Repair.RECOGNISED, piece.slot)
            if cell.is_skipped:
                draft.note(Repair.UNSKIPPED, piece.slot)
    return draft


def _are_ids_stable(blueprint: Blueprint, cells: list[Submitted]) -> bool:
    """Some tools number the cells afresh on saving, so that an id may name a neighbour."""
    agreeing = differing = 0
    for cell in cells:
        by_id = blueprint.by_id.get(cell.id)
        if by_id and (by_text := blueprint.by_text.get(cell.source)):
            agreeing += by_id is by_text
            differing += by_id is not by_text
    return agreeing > 0 and differing == 0


def _is_earlier_release(cell: Submitted, slot: Slot) -> bool:
    """Whether the cell is as it was handed out, before the instructor corrected it."""
    if not cell.checksum or (slot.is_answer and "YOUR " not in cell.source):
        return False
    is_grade, is_solution = cell.nbgrader.get("grade", False), cell.nbgrader.get("solution", False)
    locked = cell.nbgrader.get("locked", False)
    if not all(isinstance(flag, bool) for flag in (is_grade, is_solution, locked)):
        return False
    is_locked = not is_solution and (is_grade or locked)
    signed = f"{cell.source}{cell.kind}{is_grade}{is_solution}{is_locked}{cell.label}"
    if is_grade:
        try:
            signed += str(float(cell.nbgrader["points"]))
        except KeyError, TypeError, ValueError, OverflowError:
            return False
    return hashlib.md5(signed.encode(), usedforsecurity=False).hexdigest() == cell.checksum


def match_text(draft: Draft) -> None:
    """Match cells that differ only in spacing, and those whose text the master repeats."""
    missing = set(draft.missing())
    if not missing:
        return
    around = draft.surroundings()
    latest = -1
    for piece in draft.pieces:
        if piece.slot is None:
            lines = lines_of(piece.source)
            if not piece.is_code and lines not in draft.blueprint.by_lines:
                lines = lines_of(unfenced(piece.source[:20_000]))
            twins = draft.blueprint.by_lines.get(lines, [])
            free = [slot for slot in twins if slot in missing]
            if len(twins) > 1 or not lines:
                # Identical stubs are told apart later, along with the answers around them.
                free = [s for s in free if latest < s.index < around[piece][1] and not s.is_answer]
            if free and (lines or free[0].kind == piece.kind):
                missing.remove(free[0])
                _claim(draft, piece, free[0])
        latest = piece.slot.index if piece.slot else latest


def match_likeness(draft: Draft) -> None:
    """Match the instructor's cells that were edited and have lost their metadata."""
    missing = [slot for slot in draft.missing() if slot.lines and not slot.is_answer]
    unknown = [piece for piece in draft.pieces if not (piece.slot or piece.origin)]
    if not (missing and unknown):
        return
    around = draft.surroundings()
    matches = []
    for piece in unknown[: MAX_COMPARISONS // len(missing)]:
        before, after = around[piece]
        for slot in missing:
            if slot.kind == piece.kind:
                likeness = _likeness(draft, piece, slot, before < slot.index < after)
                matches += [(likeness, piece, slot)] if likeness else []
    taken = set()
    for _, piece, slot in sorted(matches, key=lambda match: -match[0]):
        if piece.slot is None and slot not in taken:
            taken.add(slot)
            _claim(draft, piece, slot)


def _likeness(draft: Draft, piece: Piece, slot: Slot, is_in_place: bool) -> float:
    score = fuzz.ratio(
        piece.source[:MAX_COMPARED_LENGTH],
        slot.released[:MAX_COMPARED_LENGTH],
        score_cutoff=ALIKE_IN_PLACE if is_in_place else ALIKE_ANYWHERE,
    )
    if not piece.is_code or not (score or is_in_place):
        return score
    if score and slot.is_plain and not any(key in piece.source for key in draft.blueprint.keys):
        return score
    binds = draft.code(piece).binds
    if (binds - slot.code.binds) & draft.blueprint.keys:
        return 0  # an answer, however much it resembles a worked example
    given = slot.code.binds - slot.code.imports - draft.blueprint.keys
    rebinds = given & binds & draft.blueprint.protected
    return score or float(bool(rebinds) and (slot.is_fixed or binds == slot.code.binds))


def _claim(draft: Draft, piece: Piece, slot: Slot) -> None:
    piece.slot = slot
    if not slot.is_plain:
        draft.note(Repair.RECOGNISED, slot)
