"""Keep the student's order, except where a cell would run before what it needs."""

from autograder.grading.master import Role
from autograder.grading.restore.draft import Draft, Piece
from autograder.grading.restore.names import BUILTINS
from autograder.grading.restore.notes import Repair


def is_in_master_order(draft: Draft) -> bool:
    indexes = [piece.slot.index for piece in draft.pieces if piece.slot]
    return indexes == sorted(indexes)


def run_after_prerequisites(draft: Draft) -> None:
    """Bring set-up cells forward, and hold tests and answers back."""
    draft.pieces = _Sequence(draft).arrange()


class _Sequence:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.placed, self.at = draft.placed(), draft.positions()
        self.first_binder: dict[str, Piece] = {}
        self.first_star_import = len(draft.pieces) if draft.blueprint.is_python else -1
        for piece in reversed(draft.pieces):
            code = draft.code(piece)
            self.first_binder |= dict.fromkeys(code.binds - BUILTINS, piece)
            if code.has_star_import:
                self.first_star_import = self.at[piece]
        for name in filter(draft.blueprint.is_shared, draft.blueprint.keys):
            self.first_binder.pop(name, None)  # a later binding answers a later question
        self.prerequisites = {piece: self._prerequisites(piece) for piece in draft.pieces}
        self.done: dict[Piece, None] = {}
        self.waiting: dict[Piece, list[Piece]] = {}

    def arrange(self) -> list[Piece]:
        for piece in self.draft.pieces:
            ready = [piece]
            while ready:
                for each in self._advance(ready.pop(0)):
                    ready += self.waiting.pop(each, [])
        # Cells that wait for each other keep the order that they came in.
        return [*self.done, *(piece for piece in self.draft.pieces if piece not in self.done)]

    def _advance(self, piece: Piece) -> list[Piece]:
        """Run the piece if it can be run, and return all that ran."""
        if piece in self.done:
            return []
        setup, blocker = self._outstanding(piece)
        if blocker and piece.slot:
            self.waiting.setdefault(blocker, []).append(piece)
            self.draft.note(Repair.MOVED, piece.slot)
            return []
        ran = [piece] if blocker else [*setup, piece]
        for each in ran[:-1]:
            assert each.slot
            self.draft.note(Repair.MOVED, each.slot)
        self.done |= dict.fromkeys(ran)
        return ran

    def _outstanding(self, piece: Piece) -> tuple[list[Piece], Piece | None]:
        """The set-up cells to bring forward, and a cell that can only be waited for."""
        setup: dict[Piece, int] = {}
        pending = list(self.prerequisites[piece])
        while pending:
            each = pending.pop()
            if each in self.done or each in setup or each is piece:
                continue
            if not (each.slot and each.slot.role in (Role.LOCKED, Role.PLAIN)):
                return [], each
            setup[each] = each.slot.index
            pending += self.prerequisites[each]
        return sorted(setup, key=setup.__getitem__), None

    def _prerequisites(self, piece: Piece) -> list[Piece]:
        slot, blueprint = piece.slot, self.draft.blueprint
        if not piece.is_code:
            return []
        if slot is None:
            return self._suppliers(piece)
        needs = set(slot.needs)
        if slot.is_answer:
            providers = (blueprint.provider(name, slot) for name in self.draft.code(piece).reads)
            needs = {each for each in providers if each and not each.is_answer}
        needs.update(
            each
            for each in blueprint.slots[: slot.index]
            if each.role is Role.LOCKED and each.is_code and each.is_opaque
            if not slot.is_plain and not any(need.is_answer for need in each.needs)
        )
        ordered = sorted(needs, key=lambda need: need.index)
        pieces = [self.placed[need] for need in ordered if need in self.placed]
        pieces += [self.draft.stand_ins[need] for need in ordered if need in self.draft.stand_ins]
        return pieces if slot.is_plain else pieces + self._suppliers(piece)

    def _suppliers(self, piece: Piece) -> list[Piece]:
        """The later cells that are first to bind a name that this one comes to read."""
        if self.first_star_import < self.at[piece]:
            return []  # any name may be bound already
        code = self.draft.code(piece)
        pending = sorted(code.reads if piece.slot and piece.slot.is_fixed else code.reads_now)
        seen = {piece}
        suppliers = []
        while pending:
            binder = self.first_binder.get(pending.pop())
            if binder is None or binder in seen:
                continue
            seen.add(binder)
            if piece.slot:
                pending += sorted(self.draft.code(binder).reads_later)
            if self.at[binder] > self.at[piece] and self._may_supply(binder, piece):
                suppliers.append(binder)
        return suppliers

    @staticmethod
    def _may_supply(binder: Piece, reader: Piece) -> bool:
        if binder.slot is None or binder.slot.is_answer:
            return reader.slot is not None
        is_earlier = reader.slot is None or binder.slot.index < reader.slot.index
        return is_earlier and binder.slot.role is not Role.TEST
