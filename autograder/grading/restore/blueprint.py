"""What can be worked out once about the instructor's notebook, for the whole class."""

from collections import defaultdict
from functools import cached_property, lru_cache

from autograder.grading.master import Master, MasterCell, Role
from autograder.grading.restore.names import Code, analyse
from autograder.grading.restore.text import Lines, code_lines, lines_of

_NOT_IMPLEMENTED = {"raise NotImplementedError", "raise NotImplementedError()"}


class Slot:
    """A master cell, as a place that one submitted cell should fill."""

    def __init__(self, index: int, cell: MasterCell, python: bool) -> None:
        self.index = index
        self.kind, self.role, self.released = cell.kind, cell.role, cell.released
        self.name, self.id = cell.name, cell.id
        self.is_code = cell.kind == "code"
        self.is_plain = cell.role is Role.PLAIN
        self.is_answer = cell.is_answer
        self.is_fixed = not (self.is_plain or self.is_answer)  # the student may not change it
        self.lines = lines_of(cell.released)
        complete = cell.model if self.is_answer else cell.graded
        self.code = analyse(complete if self.is_code else "", python)
        self.given = analyse(cell.released if self.is_code else "", python)
        self.needs: set[Slot] = set()  # the earlier cells that bind what it reads
        self.keys: set[str] = set()  # the names that an answer is asked to define
        self._given_lines = set(code_lines(cell.released)) | _NOT_IMPLEMENTED
        self.placeholders = self._given_lines - set(code_lines(complete))
        modelled = {code_lines(each.text) for each in self.code.statements}
        self.given_statements = {code_lines(each.text) for each in self.given.statements}
        self._stubs = self.given_statements - modelled

    @property
    def title(self) -> str:
        """How messages refer to the cell."""
        return self.name or repr(self.lines[0][:40] if self.lines else "")

    @property
    def is_opaque(self) -> bool:
        """Whether it acts in ways that names do not show, as `library(x)` does."""
        return self.code.has_star_import or not self.code.binds or not self.code.is_python

    def is_stub(self, text: str) -> bool:
        """Whether a statement or a cell still stands where this answer should be."""
        lines = code_lines(text)
        if lines and lines in self._stubs:
            return True
        return self._given_lines.issuperset(lines) and not self.placeholders.isdisjoint(lines)

    def may_hold_stub(self, text: str) -> bool:
        return any(line in text for line in self.placeholders) or self.released in text

    def defined_by(self, code: Code) -> set[str]:
        """Which of this answer's names the code really defines."""
        names = set()
        if not self.keys.isdisjoint(code.binds):
            for statement in code.statements or [code]:
                if (bound := statement.binds & self.keys) and not self.is_stub(statement.text):
                    names |= bound
        return names


class Blueprint:
    """The slots of one master, with indexes to find them by."""

    def __init__(self, cells: list[MasterCell], python: bool) -> None:
        self.is_python = python
        self.slots = [Slot(index, cell, python) for index, cell in enumerate(cells)]
        self.answers = [slot for slot in self.slots if slot.is_answer]
        self.by_name = {slot.name: slot for slot in self.slots if slot.name and not slot.is_plain}
        self.by_id = {slot.id: slot for slot in self.slots if slot.id}
        self.by_lines: dict[Lines, list[Slot]] = {}
        self.by_first_line: dict[str, list[Slot]] = {}
        self.binders: dict[str, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.by_lines.setdefault(slot.lines, []).append(slot)
            if slot.lines:
                self.by_first_line.setdefault(slot.lines[0], []).append(slot)
            self._link(slot)
        self.by_text = {
            slots[0].released: slots[0]
            for lines, slots in self.by_lines.items()
            if lines and len(slots) == 1
        }
        for slot in self.answers:
            _settle_keys(slot)
        self.keys = {name for slot in self.answers for name in slot.keys}

    def provider(self, name: str, reader: Slot) -> Slot | None:
        """The cell whose binding of the name the reader sees in the instructor's notebook."""
        earlier = [slot for slot in self.binders.get(name, ()) if slot.index < reader.index]
        return earlier[-1] if earlier else None

    def is_shared(self, name: str) -> bool:
        """Whether several cells bind the name, so that it does not tell which one is meant."""
        return sum(name not in slot.code.imports for slot in self.binders.get(name, ())) > 1

    def tests_of(self, answer: Slot) -> list[Slot]:
        return [slot for slot in self.slots if slot.role is Role.TEST and answer in slot.needs]

    @cached_property
    def protected(self) -> set[str]:
        """Names that the instructor's cells bind for tests, and that no answer has to change."""
        fixed = [slot for slot in self.slots if slot.is_fixed]
        read = {name for slot in fixed for name in slot.code.reads}
        read |= {name for slot in self.answers for name in slot.code.reads}
        given = {name for slot in self.slots if not slot.is_answer for name in slot.code.binds}
        for slot in self.answers:
            given -= (slot.code.binds - slot.code.imports) | slot.code.alters
        return read & given

    def _link(self, slot: Slot) -> None:
        for name in slot.code.reads:
            if provider := self.provider(name, slot):
                slot.needs.add(provider)
                if provider.is_answer and name not in provider.code.imports:
                    provider.keys.add(name)
        if slot.role is Role.TEST and not any(need.is_answer for need in slot.needs):
            earlier = [each for each in self.answers if each.is_code and each.index < slot.index]
            slot.needs.update(earlier[-1:])
        # A test may swap the student's function for a mock, and then put it back.
        borrowed = slot.code.reads_now if slot.role is Role.TEST else set()
        for name in slot.code.binds - borrowed:
            self.binders[name].append(slot)


def _settle_keys(answer: Slot) -> None:
    """Add the names in the stub, and leave out those that it hands over ready made."""
    answer.keys |= answer.given.functions
    asked = set()
    for statement in answer.code.statements:
        if code_lines(statement.text) not in answer.given_statements:
            asked |= statement.binds
    answer.keys |= (answer.given.binds - answer.given.imports) & asked
    answer.keys = answer.keys & asked or answer.keys


def blueprint_of(master: Master) -> Blueprint:
    # Keyed by content, since a worker may get a new copy of the master with each submission.
    cells = tuple(
        (c.kind, c.role, c.released, c.graded, c.model, c.name, c.id) for c in master.cells
    )
    return _build(cells, master.is_python)


@lru_cache(maxsize=64)
def _build(cells: tuple[tuple[str, Role, str, str, str, str, str], ...], python: bool) -> Blueprint:
    return Blueprint([MasterCell(*fields[:6], id=fields[6]) for fields in cells], python)
