"""Choose one cell where several claim to be the same master cell."""

from rapidfuzz import fuzz

from autograder.grading.master import Role
from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece, is_blank
from autograder.grading.restore.notes import Flag, Repair
from autograder.grading.restore.text import code_lines, lines_of, unfenced

Replacements = dict[Piece, list[Piece]]


def settle_copies(draft: Draft) -> None:
    claims: dict[Slot, list[Piece]] = {}
    for piece in draft.pieces:
        if piece.slot:
            claims.setdefault(piece.slot, []).append(piece)
    contested = [slot for slot, copies in claims.items() if len(copies) > 1]
    if not contested:
        return
    positions = draft.positions()
    dropped: Replacements = {}
    # Answers come first, because a test stays with the answer that was chosen.
    for slot in sorted(contested, key=lambda slot: not slot.is_answer):
        copies = claims[slot]
        if slot.is_answer:
            filled = [piece for piece in copies if not is_blank(piece, slot)] or copies[-1:]
            dropped |= {piece: [] for piece in set(copies).difference(filled)}
            if slot.is_code:
                tests = [p for test in draft.blueprint.tests_of(slot) for p in claims.get(test, [])]
                kept = choose_version(draft, slot, filled, tests, positions)
                _retype_helpers(draft, slot, filled)
            else:
                kept = _gather_written(draft, slot, filled, dropped)
        else:
            kept = _choose_given(slot, copies, claims, positions)
            if slot.is_fixed:
                same = [piece for piece in copies if lines_of(piece.source) == slot.lines]
                dropped |= {piece: [] for piece in same if piece is not kept}
        for piece in copies:
            if piece is not kept:
                piece.slot, piece.origin = None, slot
        claims[slot] = [kept]
        if not slot.is_plain:
            draft.note(Repair.COPIED, slot)
    draft.replace(dropped)


def choose_version(
    draft: Draft, answer: Slot, versions: list[Piece], tests: list[Piece], at: dict[Piece, int]
) -> Piece:
    """The version that is in force when the notebook reaches the answer's test."""
    running = [piece for piece in versions if piece.is_code]
    defining = (
        [piece for piece in running if answer.defined_by(draft.analyse(piece.source))]
        or [p for p in versions if answer.defined_by(draft.analyse(unfenced(p.source)))]
        or running
        or versions
    )
    last_test = max((at[test] for test in tests), default=-1)
    kept = ([piece for piece in defining if at[piece] < last_test] or defining)[-1]
    final = defining[-1]
    is_redefined = answer.defined_by(draft.code(final)) & draft.code(kept).binds
    if is_redefined and code_lines(final.source) != code_lines(kept.source):
        draft.note(Flag.LATER_VERSION, answer)
    return kept


def _retype_helpers(draft: Draft, answer: Slot, parts: list[Piece]) -> None:
    """A retyped part that only helps the answer should run. A shelved attempt should not."""
    for piece in parts:
        if not piece.is_code:
            code = draft.analyse(unfenced(piece.source))
            if code.binds and answer.keys and answer.keys.isdisjoint(code.binds):
                piece.kind, piece.source = "code", code.text


def _gather_written(draft: Draft, slot: Slot, copies: list[Piece], dropped: Replacements) -> Piece:
    """Halves and rival versions look alike, so the marker is given all that differ."""
    texts = list(dict.fromkeys(piece.source.strip() for piece in copies))
    longest = max(texts, key=len)
    texts = [text for text in texts if text == longest or not longest.startswith(text)]
    if len(texts) > 1:
        draft.note(Flag.TWO_WRITTEN, slot)
    kept = copies[-1]
    if texts != [kept.source.strip()]:
        kept.source = "\n\n".join(texts)
    kept.attachments = {name: data for p in copies for name, data in p.attachments.items()}
    dropped |= {piece: [] for piece in copies[:-1]}
    return kept


def _choose_given(
    slot: Slot, copies: list[Piece], claims: dict[Slot, list[Piece]], at: dict[Piece, int]
) -> Piece:
    likeness = {piece: fuzz.ratio(piece.source[:1500], slot.released[:1500]) for piece in copies}
    best = max(likeness.values())
    truest = [piece for piece in copies if likeness[piece] == best]
    if slot.role is Role.TEST:
        earlier = [need for need in slot.needs if need.is_answer]
    else:
        earlier = sorted((s for s in claims if s.index < slot.index), key=lambda s: s.index)[-1:]
    ready = max((at[claims[need][0]] for need in earlier if need in claims), default=-1)
    return next((piece for piece in truest if at[piece] > ready), truest[-1])
