"""Keep placeholders from replacing what the student has defined."""

from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.names import Code
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.text import joined, lines_of


def silence_stubs(draft: Draft) -> None:
    """Remove each placeholder definition that follows a real one of the same name."""
    answers = [slot for slot in draft.blueprint.answers if slot.keys]
    placeholders = {line for slot in answers for line in slot.placeholders}
    editable = [p for p in draft.pieces if p.is_code and not (p.slot and p.slot.is_fixed)]
    written = [p for p in editable if not (p.slot and p.source == p.slot.released)]
    if not any(line in piece.source for piece in written for line in placeholders):
        return
    defined: set[str] = set()
    emptied: dict[Piece, list[Piece]] = {}
    for piece in written:
        # A name that several questions use starts afresh in each.
        defined = {name for name in defined if not draft.blueprint.is_shared(name)}
        statements = draft.code(piece).statements
        kept = []
        for statement in statements:
            owner = _stub_owner(answers, statement)
            if owner and statement.binds <= defined:
                draft.note(Repair.STUB_REMOVED, owner)
                continue
            kept.append(statement.text)
            if not owner:
                defined |= statement.binds & draft.blueprint.keys
        if len(kept) < len(statements):
            piece.source = joined(kept)
            if not kept and not piece.slot:
                emptied[piece] = []
    draft.replace(emptied)


def _stub_owner(answers: list[Slot], statement: Code) -> Slot | None:
    owners = (slot for slot in answers if slot.keys & statement.binds)
    return next((slot for slot in owners if slot.is_stub(statement.text)), None)


def reset_blank_answers(draft: Draft) -> None:
    """Give unanswered cells their released text, which is how "No response." is decided."""
    for piece in draft.pieces:
        slot = piece.slot
        if slot and slot.is_answer and piece.source != slot.released:
            is_short = len(piece.source) <= 2 * len(slot.released) + 100
            if not piece.source.strip() or (is_short and lines_of(piece.source) == slot.lines):
                piece.source = slot.released


def find_stand_ins(draft: Draft) -> None:
    """Note the cells that define an answer along with their own, as `a, b = ...` does."""
    for slot in draft.unanswered():
        names = {name for name in slot.keys if not draft.blueprint.is_shared(name)}
        for piece in draft.pieces:
            other = piece.slot
            if not (other and other.is_answer and other is not slot):
                continue
            if any(name in piece.source for name in names):
                for statement in draft.code(piece).statements:
                    if slot.defined_by(statement) & names and other.defined_by(statement):
                        draft.stand_ins[slot] = piece
