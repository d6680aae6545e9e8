"""Return to the instructor's order when questions that reuse a name have been shuffled."""

from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.notes import Repair


def sees_wrong_binding(draft: Draft) -> bool:
    """Whether some cell would read another question's value of a name."""
    pieces = [piece for piece in draft.pieces if piece.slot and piece.is_code]
    actual = _bindings_seen(draft, pieces)
    intended = _bindings_seen(draft, sorted(pieces, key=_index))
    return any(actual.get(reading, binder) is not binder for reading, binder in intended.items())


def _index(piece: Piece) -> int:
    return piece.slot.index if piece.slot else -1


def _bindings_seen(draft: Draft, pieces: list[Piece]) -> dict[tuple[Slot, str], Slot]:
    latest: dict[str, Slot] = {}
    seen: dict[tuple[Slot, str], Slot] = {}
    for piece in pieces:
        assert piece.slot
        code = draft.code(piece)
        if not piece.slot.is_plain:
            seen |= {(piece.slot, name): latest[name] for name in code.reads if name in latest}
        latest |= dict.fromkeys((code.binds - code.imports) | piece.slot.keys, piece.slot)
    return seen


def sort_as_master(draft: Draft) -> None:
    """The student's own cells keep their order, and follow the cells that they build on."""
    lowest_ahead, lowest = {}, len(draft.blueprint.slots)
    for piece in reversed(draft.pieces):
        lowest = min(lowest, piece.slot.index) if piece.slot else lowest
        lowest_ahead[piece] = lowest
    rank: dict[Piece, tuple[int, bool]] = {}
    binders: dict[str, Slot] = {}
    own_index = highest = -1
    for piece in draft.pieces:
        code = draft.code(piece)
        if piece.slot:
            rank[piece] = (piece.slot.index, False)
            binders |= dict.fromkeys(code.binds | piece.slot.keys, piece.slot)
            if piece.slot.index < highest and not piece.slot.is_plain:
                draft.note(Repair.MOVED, piece.slot)
            highest = max(highest, piece.slot.index)
            continue
        changed = code.binds | code.alters | code.touches
        related = [binders[name] for name in changed | code.reads_now if name in binders]
        own_index = max([own_index, *(slot.index for slot in related)])
        if not any(slot.keys & changed for slot in related):
            own_index = max(own_index, lowest_ahead[piece] - 1)
        rank[piece] = (own_index, True)
    draft.pieces.sort(key=rank.__getitem__)
