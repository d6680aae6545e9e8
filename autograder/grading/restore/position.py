"""Find the remaining answers by where they lie between the cells already recognised."""

from itertools import groupby

from autograder.grading.master import Role
from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.notes import Flag, Repair
from autograder.grading.restore.text import code_lines, lines_of, unfenced


def find_by_position(draft: Draft) -> None:
    unanswered = draft.unanswered()
    if not unanswered:
        return
    placed = draft.placed()
    if len(placed) < len(draft.pieces):
        _fill_gaps(draft, placed)
        _look_beside_stubs(draft, [s for s in unanswered if s in placed and s.role is Role.MANUAL])
    written = {slot for slot in unanswered if not slot.is_code}
    _account_for_lost(draft, may_be_mixed_up=not written.issubset(draft.unanswered()))


def _fill_gaps(draft: Draft, placed: dict[Slot, Piece]) -> None:
    slots = draft.blueprint.slots
    for is_placed, group in groupby(slots, key=placed.__contains__):
        gap = list(group)
        if is_placed or not any(slot.is_answer for slot in gap):
            continue
        first, last = gap[0].index, gap[-1].index
        above = placed[slots[first - 1]] if first else None
        below = placed[slots[last + 1]] if last + 1 < len(slots) else None
        following, preceding = _own_run(draft, above, +1), _own_run(draft, below, -1)
        answers = [slot for slot in gap if slot.is_answer]
        for is_code in (False, True):
            wanted = [slot for slot in answers if slot.is_code == is_code]
            if not wanted:
                continue
            is_alone = len(wanted) == len(answers)
            runs = (following, preceding) if above else (preceding,) if below else (following,)
            for run in runs:
                if fitting := _fitting(draft, run, wanted, is_alone and following == preceding):
                    _assign(draft, wanted, fitting)
                    break


def _own_run(draft: Draft, anchor: Piece | None, step: int) -> list[Piece]:
    """The unrecognised cells next to the anchor, or to the notebook's edge, in their order."""
    pieces = draft.pieces[::step]
    run = []
    for piece in pieces[pieces.index(anchor) + 1 if anchor else 0 :]:
        if piece.slot:
            break
        run.append(piece)
    return run[::step]


def _fitting(draft: Draft, run: list[Piece], wanted: list[Slot], any_kind: bool) -> list[Piece]:
    run = [piece for piece in run if not piece.slot and piece.source.strip()]
    if not wanted[0].is_code:
        prose = [piece for piece in run if _is_prose(draft, piece)]
        retyped = [piece for piece in run if piece.is_code and not draft.code(piece).binds]
        return prose or (retyped if any_kind else [])
    # A cell that defines some other answer is a version of that one.
    others = draft.blueprint.keys.difference(*(slot.code.binds for slot in wanted))
    code = [p for p in run if p.is_code and others.isdisjoint(draft.code(p).binds)]
    if code or not any_kind:
        return code
    return [piece for piece in run if not piece.is_code and _is_retyped_code(draft, piece)]


def _is_prose(draft: Draft, piece: Piece) -> bool:
    if not piece.is_code:
        lines = lines_of(piece.source)
        is_heading = len(lines) == 1 and lines[0].startswith("#") and len(lines[0]) < 40
        return bool(lines) and not is_heading and lines != ("---",)
    if not code_lines(piece.source):
        return bool(piece.source.strip())
    code = draft.code(piece)
    return draft.blueprint.is_python and not code.is_python and not code.binds


def _is_retyped_code(draft: Draft, piece: Piece) -> bool:
    code = draft.analyse(unfenced(piece.source))
    return bool(code_lines(code.text)) and (code.is_python or bool(code.functions))


def _assign(draft: Draft, wanted: list[Slot], pieces: list[Piece]) -> None:
    if len(wanted) == 1:
        _adopt(draft, wanted[0], pieces, Repair.RECOGNISED)
        return
    is_clear = len(wanted) == len(pieces)
    for slot, piece in zip(wanted, pieces, strict=False):
        # Code runs wherever it is, so only a marker's cell is worth a guess.
        if is_clear or slot.role is Role.MANUAL:
            _adopt(draft, slot, [piece], Repair.RECOGNISED)
        if not is_clear and slot.role is Role.MANUAL:
            draft.note(Flag.GUESSED, slot)


def _adopt(draft: Draft, slot: Slot, pieces: list[Piece], repair: Repair) -> None:
    filled = [piece for piece in pieces if lines_of(piece.source) != slot.lines] or pieces[:1]
    if slot.is_code:
        kept = max(filled, key=lambda piece: (piece.origin is slot, len(piece.source)))
        kept.source = kept.source if kept.is_code else unfenced(kept.source)
    else:
        kept = filled[0]
        if len(filled) > 1:
            kept.source = "\n\n".join(dict.fromkeys(piece.source for piece in filled))
            kept.attachments = {name: data for p in filled for name, data in p.attachments.items()}
        draft.replace({piece: [] for piece in pieces if piece is not kept})
    kept.kind, kept.slot = slot.kind, slot
    draft.note(repair, slot)


def _look_beside_stubs(draft: Draft, untouched: list[Slot]) -> None:
    """An untouched cell scores "No response." unseen, so work beside it must take its place."""
    for step in (+1, -1):
        for slot in list(untouched):
            stub = draft.placed()[slot]
            if fitting := _fitting(draft, _own_run(draft, stub, step), [slot], any_kind=False):
                if lines_of(stub.source) in ((), slot.lines) and not slot.given.binds:
                    draft.replace({stub: []})
                stub.slot = None
                _adopt(draft, slot, fitting, Repair.ADOPTED)
                untouched.remove(slot)


def _account_for_lost(draft: Draft, may_be_mixed_up: bool) -> None:
    """Before a deleted answer is called blank, see whether anything could be that answer."""
    missing = draft.missing()
    for slot in missing:
        if slot.role is not Role.MANUAL:
            if slot.keys and any(
                slot.defined_by(draft.code(p)) for p in draft.pieces if not p.slot
            ):
                draft.note(Flag.NOT_FOUND, slot)
            continue
        strays = _fitting(draft, draft.pieces, [slot], any_kind=False)
        rivals = [s for s in missing if s.role is Role.MANUAL and s.kind == slot.kind]
        if strays and len(rivals) == 1 and not slot.is_code:
            _adopt(draft, slot, [max(strays, key=lambda p: len(p.source))], Repair.RECOGNISED)
            draft.note(Flag.GUESSED, slot)
        elif strays or may_be_mixed_up or _has_grown_neighbour(draft, slot):
            draft.note(Flag.NOT_FOUND, slot)


def _has_grown_neighbour(draft: Draft, slot: Slot) -> bool:
    """Whether the answer may have been merged into the cell above or below."""
    return any(
        abs(other.index - slot.index) == 1 and len(piece.source) > len(other.released)
        for other, piece in draft.placed().items()
    )
