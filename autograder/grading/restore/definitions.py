"""Find code answers by the names that they define, wherever the student put them."""

from autograder.grading.restore.blueprint import Slot
from autograder.grading.restore.copies import choose_version
from autograder.grading.restore.draft import MAX_ANALYSED_CELL, Draft, Piece, is_blank
from autograder.grading.restore.names import Code
from autograder.grading.restore.notes import Flag, Repair
from autograder.grading.restore.text import code_lines, joined, unfenced


def retype_answers(draft: Draft) -> None:
    for piece in draft.pieces:
        slot = piece.slot
        if slot and slot.is_answer and piece.kind != slot.kind:
            draft.note(Repair.RETYPED, slot)
            piece.kind = slot.kind
            if slot.is_code:
                piece.source = unfenced(piece.source)


def find_definitions(draft: Draft) -> None:
    placed = draft.placed()
    wanted = [s for s in draft.blueprint.answers if s.keys and _lacks_answer(s, placed.get(s))]
    if not any(_mentions(piece, wanted) for piece in draft.pieces):
        return
    unanswered = draft.unanswered()
    _retype_lost_code(draft, [slot for slot in wanted if slot in unanswered])
    found = _Search(draft, wanted).run()
    placed, positions = draft.placed(), draft.positions()
    replacements: dict[Piece, list[Piece]] = {}
    for slot, versions in found.items():
        tests = [placed[test] for test in draft.blueprint.tests_of(slot) if test in placed]
        current = placed.get(slot)
        chosen = choose_version(draft, slot, versions, tests, positions)
        if current and not is_blank(current, slot):
            if all(positions[chosen] < positions[test] for test in tests):
                continue  # the notebook works as it stands
            current.slot, current.origin = None, slot
        elif current:
            replacements[current] = []
        chosen.slot = slot
        draft.note(Repair.ADOPTED if current else Repair.RECOGNISED, slot)
        if not current or current in replacements:
            replacements[chosen] = _with_scaffold(draft, chosen, slot, current is not None)
    draft.replace(replacements)


def _lacks_answer(slot: Slot, piece: Piece | None) -> bool:
    if piece is None or is_blank(piece, slot):
        return True
    return not any(key in piece.source for key in slot.keys)


def _mentions(piece: Piece, wanted: list[Slot]) -> bool:
    is_untouched = piece.slot and piece.source == piece.slot.released
    if is_untouched or len(piece.source) > MAX_ANALYSED_CELL:
        return False
    return any(key in piece.source for slot in wanted for key in slot.keys)


def _retype_lost_code(draft: Draft, unanswered: list[Slot]) -> None:
    """Look in Markdown and raw cells for the answers that no code cell defines."""
    placed = draft.placed()
    for slot in unanswered:
        unknown = [piece for piece in draft.pieces if not piece.slot and _mentions(piece, [slot])]
        if any(slot.defined_by(draft.code(piece)) for piece in unknown):
            continue
        for piece in reversed(unknown):
            code = draft.analyse(unfenced(piece.source))
            is_runnable = code.is_python or code.functions or not draft.blueprint.is_python
            # Beside a stub, code that is quoted in a note is not offered as the answer.
            is_quoted = len(code_lines(piece.source)) > len(code_lines(code.text)) + 2
            if is_runnable and slot.defined_by(code) and not (is_quoted and slot in placed):
                piece.kind, piece.source = "code", code.text
                draft.note(Repair.RETYPED, slot)
                break


class _Search:
    """Goes through the cells, cutting those that hold several answers."""

    def __init__(self, draft: Draft, wanted: list[Slot]) -> None:
        self.draft, self.wanted = draft, wanted
        self.placed, self.around = draft.placed(), draft.surroundings()
        self.found: dict[Slot, list[Piece]] = {}

    def run(self) -> dict[Slot, list[Piece]]:
        replacements = {}
        for piece in self.draft.pieces:
            if piece.is_code and _mentions(piece, self.wanted):
                replacements[piece] = self._divide(piece)
        self.draft.replace(replacements)
        return self.found

    def _divide(self, piece: Piece) -> list[Piece]:
        host = piece.slot
        runs: list[tuple[Slot | None, list[Code]]] = [(None, [])]
        for statement in self.draft.code(piece).statements:
            current, statements = runs[-1]
            owner = self._owner(piece, statement, [slot for slot, _ in runs[-50:]])
            if owner and owner is not current:
                if current or _must_stand_apart(statements, host, owner):
                    runs.append((owner, _take_preamble(statements, current, owner)))
                else:
                    runs[-1] = (owner, statements)
            runs[-1][1].append(statement)
        if all(owner in (None, host) for owner, _ in runs):
            return [piece]
        parts = []
        for owner, statements in runs:
            text = piece.source if len(runs) == 1 else joined([each.text for each in statements])
            parts.append(Piece("code", text, None, piece.origin))
            if owner and owner is not host:
                self.found.setdefault(owner, []).append(parts[-1])
                if len(runs) > 1:
                    self.draft.note(Repair.SEPARATED, owner)
        homes = [p for p, (owner, _) in zip(parts, runs, strict=True) if owner in (None, host)]
        if homes:
            homes[-1].slot = host
        return parts

    def _owner(self, piece: Piece, statement: Code, seen: list[Slot | None]) -> Slot | None:
        """The answer that a statement gives."""
        host = piece.slot
        if not statement.binds or (host and code_lines(statement.text) in host.given_statements):
            return None
        owners = [slot for slot in self.wanted if self._may_answer(piece, statement, slot)]
        if host and host.is_answer and host.keys & statement.binds:
            is_again = host in seen and not statement.reads_now & statement.binds
            owners = [s for s in owners if s.index == host.index + 1 and is_again] or [host]
        if len(owners) < 2:
            return owners[0] if owners else None
        fresh = [slot for slot in owners if slot not in seen and slot not in self.found]
        owner = fresh[0] if fresh else owners[-1]
        if len({frozenset(slot.defined_by(statement)) for slot in owners}) == 1:
            self.draft.note(Flag.GUESSED, owner)
        return owner

    def _may_answer(self, piece: Piece, statement: Code, slot: Slot) -> bool:
        host = piece.slot
        names = slot.defined_by(statement)
        if not names or slot is host:
            return False
        if host and slot in self.placed and host not in self.wanted and not statement.functions:
            return False  # a working variable of another answer
        if not all(map(self.draft.blueprint.is_shared, names)):
            return True
        before, after = self.around[piece]
        if slot in self.placed:
            return not host and slot.index in (before, after)
        return before < slot.index < after or self._is_only_claimant(slot, names, host)

    def _is_only_claimant(self, slot: Slot, names: set[str], host: Slot | None) -> bool:
        rivals = [s for s in self.draft.blueprint.answers if s is not slot and s.keys & names]
        return not host and not rivals


def _must_stand_apart(preamble: list[Code], host: Slot | None, owner: Slot) -> bool:
    """Whether what comes before an answer is another cell's, or could stop it being defined."""
    if not preamble or host is owner:
        return any(statement.is_assertion for statement in preamble)
    return host is not None or any(not statement.binds for statement in preamble)


def _take_preamble(statements: list[Code], current: Slot | None, owner: Slot) -> list[Code]:
    """Move the lines that the next answer's stub provides from the end of the run before it."""
    given = owner.given_statements - (current.given_statements if current else set())
    taken: list[Code] = []
    while len(statements) > 1 and code_lines(statements[-1].text) in given:
        taken.insert(0, statements.pop())
    return taken


def _with_scaffold(draft: Draft, piece: Piece, slot: Slot, had_stub: bool) -> list[Piece]:
    """The answer, between whatever else its stub defined before and after the gap."""
    sides: tuple[list[str], list[str]] = ([], [])
    provided = slot.given.binds - slot.keys - draft.code(piece).binds
    if provided and not had_stub:
        own = (each for each in draft.pieces if not each.slot)
        provided -= {name for each in own for name in draft.code(each).binds}
    is_after = False
    for statement in slot.given.statements:
        if slot.is_stub(statement.text):
            is_after = True
        elif statement.binds & provided:
            sides[is_after and bool(statement.reads_now)].append(statement.text)
    before, after = ([Piece("code", joined(side), None, slot)] if side else [] for side in sides)
    return [*before, piece, *after]
