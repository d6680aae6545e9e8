"""Put missing cells back, and take misplaced ones to where they belong."""

from autograder.grading.master import Role
from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.names import BUILTINS
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.text import unfenced

# With less than this share of the instructor's cells, work was pasted into a new notebook.
FRESH_SHARE = 0.3


def put_back_missing(draft: Draft) -> bool:
    """Whether anything had to be put back."""
    missing = draft.missing()
    slots = [slot for slot in missing if not slot.is_plain] + _needed_plain_cells(draft, missing)
    for slot in sorted(slots, key=lambda slot: slot.index):
        _insert(draft, Piece(slot.kind, slot.released, slot))
        draft.note(Repair.PUT_BACK, slot)
    return bool(slots)


def _needed_plain_cells(draft: Draft, missing: list[Slot]) -> list[Slot]:
    """Students may delete or shelve plain cells, unless the rest cannot run without them."""
    blueprint = draft.blueprint
    shelved = {
        piece.slot: piece
        for piece in draft.pieces
        if piece.slot and piece.slot.is_code and not piece.is_code
    }
    absent = [slot for slot in [*missing, *shelved] if slot.is_plain and slot.is_code]
    if not absent:
        return []
    readers = [(piece.slot, draft.code(piece)) for piece in draft.pieces]
    readers += [(slot, slot.code) for slot in missing if slot.is_fixed]
    own = {name for slot, code in readers if not (slot and slot.is_fixed) for name in code.binds}
    unbound: set[str] = set()
    for reader, code in readers:
        for name in code.reads - own:
            provider = blueprint.provider(name, reader) if reader else None
            if provider in absent or (not provider and name not in blueprint.keys | BUILTINS):
                unbound.add(name)
    given = [slot for slot in blueprint.slots if not slot.is_answer]
    is_fresh = sum(not slot.is_answer for slot in draft.placed()) < FRESH_SHARE * len(given)
    is_anything_unknown = not unbound.issubset(blueprint.binders)
    needed = []
    for slot in sorted(absent, key=lambda slot: -slot.index):
        is_setup = not any(need.is_answer for need in slot.needs)
        is_overriding = (slot.code.binds - slot.code.imports) & own
        if (
            slot.code.binds & unbound
            or (slot.code.has_star_import and is_anything_unknown)
            or (is_fresh and is_setup and not is_overriding)
        ):
            unbound |= slot.code.reads - own
            if piece := shelved.get(slot):
                piece.kind, piece.source = "code", unfenced(piece.source)
                draft.note(Repair.RETYPED, slot)
            else:
                needed.append(slot)
    return needed


def raise_stubs(draft: Draft) -> bool:
    """Run a stub before the cell that answers for it. Whether there is any such cell."""
    for slot, stand_in in draft.stand_ins.items():
        stub = draft.placed()[slot]
        if draft.pieces.index(stub) > (position := draft.pieces.index(stand_in)):
            draft.pieces.remove(stub)
            draft.pieces.insert(position, stub)
            draft.note(Repair.MOVED, slot)
    return bool(draft.stand_ins)


def lower_early_tests(draft: Draft) -> None:
    """Move each test that is above an answer that it reads to just below it."""
    placed, at = draft.placed(), draft.positions()
    early = [
        slot
        for slot, piece in placed.items()
        if slot.is_fixed and any(n.is_answer and at[placed[n]] > at[piece] for n in slot.needs)
    ]
    draft.replace({placed[slot]: [] for slot in early})
    for slot in sorted(early, key=lambda slot: slot.index):
        _insert(draft, placed[slot])
        draft.note(Repair.MOVED, slot)


def _follows_answers(slot: Slot) -> bool:
    return slot.role is Role.TEST or (not slot.is_answer and any(n.is_answer for n in slot.needs))


def _insert(draft: Draft, piece: Piece) -> None:
    assert piece.slot
    at = {each.slot: position for position, each in enumerate(draft.pieces) if each.slot}
    find = _after_answers if _follows_answers(piece.slot) else _before_answers
    draft.pieces.insert(find(draft, piece.slot, at), piece)


def _after_answers(draft: Draft, slot: Slot, at: dict[Slot, int]) -> int:
    """Just after the answers that it reads, and after the student's cells that complete them."""
    answers = [need for need in slot.needs if need.is_answer and need in at]
    position = max((at[answer] for answer in answers), default=-1) + 1
    names: set[str] = set()
    for answer in answers:
        code = draft.code(draft.pieces[at[answer]])
        names |= answer.keys | code.binds | code.reads
    names -= draft.blueprint.protected | BUILTINS
    for ahead in range(position, len(draft.pieces)):
        piece = draft.pieces[ahead]
        if piece.slot:
            is_rival = piece.slot.is_answer and piece.slot.code.binds & slot.code.reads
            if piece.slot.index > slot.index or is_rival or not answers:
                break
            if all(piece.slot.index < answer.index for answer in answers):
                break
            position = ahead + 1
        else:
            code = draft.code(piece)
            if piece.origin in answers or names & (code.binds | code.alters | code.touches):
                position = ahead + 1
    return position


def _before_answers(draft: Draft, slot: Slot, at: dict[Slot, int]) -> int:
    """Ahead of the next answer, and of the student's cells that lead up to it."""
    later = [other for other in draft.blueprint.slots[slot.index + 1 :] if other in at]
    if not later:
        return len(draft.pieces)
    anchor = next((other for other in later if other.is_answer), later[0])
    position = at[anchor]
    while position:
        piece = draft.pieces[position - 1]
        if piece.slot and not slot.index < piece.slot.index < anchor.index:
            break
        if piece.origin and piece.origin.index < slot.index:
            break
        position -= 1
    return position
