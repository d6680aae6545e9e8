"""Overwrite edited read-only cells, keeping only what is the student's own work."""

from autograder.grading.master import Role
from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.merges import neighbours
from autograder.grading.restore.names import BUILTINS, Code
from autograder.grading.restore.notes import Repair
from autograder.grading.restore.text import code_lines, joined, lines_of, unfenced


def overwrite_locked(draft: Draft) -> None:
    replacements = {}
    for piece in draft.pieces:
        slot = piece.slot
        if not (slot and slot.is_fixed):
            continue
        if piece.kind != slot.kind:
            draft.note(Repair.RETYPED, slot)
            piece.source = unfenced(piece.source) if slot.is_code else piece.source
            piece.kind = slot.kind
        if piece.source != slot.released and lines_of(piece.source) != slot.lines:
            draft.note(Repair.OVERWRITTEN, slot)
            edit = Piece(piece.kind, piece.source, None, slot, piece.attachments)
            replacements[piece] = [edit, piece] if slot.role is Role.TEST else [piece, edit]
        piece.source = slot.released
    draft.replace(replacements)
    edits = [(p, p.origin) for p in draft.pieces if not p.slot and p.origin and p.origin.is_fixed]
    if edits:
        _Salvage(draft, {piece for piece, _ in edits}).sift(edits)


class _Salvage:
    """Sifts text that was found under a read-only cell's metadata."""

    def __init__(self, draft: Draft, edits: set[Piece]) -> None:
        self.draft = draft
        self.missing = set(draft.missing())
        self.unanswered = set(draft.unanswered())
        self.bound: set[str] = set()  # by the student's other cells
        self.read: set[str] = set()
        for piece in draft.pieces:
            if piece not in edits and not (piece.slot and piece.slot.is_fixed):
                self.bound |= draft.code(piece).binds
                self.read |= draft.code(piece).reads
        blueprint = draft.blueprint
        wanted = {name for slot in self.unanswered for name in slot.keys}
        lost = {name for slot in self.missing if slot.is_plain for name in slot.code.binds}
        lost -= {name for slot in blueprint.slots if slot.is_fixed for name in slot.code.binds}
        self.read |= (lost & blueprint.protected) | wanted
        self.guarded = (blueprint.protected - lost) | ((blueprint.keys & self.bound) - wanted)
        self.modules = {name for slot in blueprint.slots for name in slot.code.imports}

    def sift(self, edits: list[tuple[Piece, Slot]]) -> None:
        dropped: dict[Piece, list[Piece]] = {}
        for piece, host in edits:
            near = neighbours(self.draft.blueprint.slots, host, self.missing)
            is_merge = any(slot.is_answer for slot in near)
            if piece.is_code:
                piece.source = self._own_code(piece, host, is_merge)
            else:
                piece.source = self._own_prose(piece, host, is_merge)
            if piece.source.strip():
                self.draft.note(Repair.SALVAGED, host)
            else:
                self.draft.note(Repair.OVERWRITTEN, host)
                dropped[piece] = []
        self.draft.replace(dropped)

    def _own_prose(self, piece: Piece, host: Slot, is_merge: bool) -> str:
        given = set(host.lines)
        own = [line for line in piece.source.split("\n") if line.rstrip() not in given]
        following = self.draft.blueprint.slots[host.index + 1 : host.index + 2]
        is_addition = given.isdisjoint(lines_of(piece.source))
        is_wanted = is_merge or host.role is Role.TASK or self.unanswered.intersection(following)
        return joined(own) if is_wanted or (is_addition and host.is_code) else ""

    def _own_code(self, piece: Piece, host: Slot, is_merge: bool) -> str:
        code = self.draft.code(piece)
        statements = [each for each in code.statements if not self._is_edit(each, host)]
        if not (is_merge or any(slot.defined_by(code) for slot in self.unanswered)):
            statements = self._helpers(statements, host)
        return joined([statement.text for statement in statements])

    def _is_edit(self, statement: Code, host: Slot) -> bool:
        """Whether the statement is the instructor's, or changes what the tests rely on."""
        lines = code_lines(statement.text)
        if statement.is_assertion or (lines and lines in host.given_statements):
            return True
        changed = (statement.binds - statement.imports) | statement.alters
        changed |= statement.touches - self.modules
        return not self.guarded.isdisjoint(changed) or bool(statement.alters & self.modules)

    def _helpers(self, statements: list[Code], host: Slot) -> list[Code]:
        """The statements that define what the student's cells read and would otherwise lack."""
        needed = self.read - self.bound - host.code.binds - BUILTINS - self.guarded
        available = {name for statement in statements for name in statement.binds}
        available -= self.bound | host.code.binds
        kept: set[int] = set()
        for _ in range(2):  # a helper may call one that is defined below it
            for number, statement in reversed(list(enumerate(statements))):
                changed = statement.binds | statement.alters | statement.touches
                if changed & needed & available:
                    kept.add(number)
                    needed |= statement.reads - BUILTINS
        return [statements[number] for number in sorted(kept)]
