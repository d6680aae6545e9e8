"""Finds the cells that failed only because a name they need is defined further down."""

from collections.abc import Mapping, Sequence

from autograder.grading.master import Cell, Role
from autograder.grading.restore.names import analyse


def cells_to_repeat(cells: Sequence[Cell], missing: Mapping[int, str]) -> list[int]:
    """`missing` maps a cell's index to the name of its NameError. The result is in order."""
    repeat: list[int] = []
    revived: set[str] = set()
    for index, name in sorted(missing.items()):
        if name in revived or _is_defined_below(name, cells[index], cells[index + 1 :]):
            repeat.append(index)
            if cells[index].role is not Role.TEST:
                revived |= _bound(cells[index].source)
    tests = [index for index in repeat if cells[index].role is Role.TEST]
    return [index for index in repeat if tests and index <= tests[-1]]


def _is_defined_below(name: str, cell: Cell, below: Sequence[Cell]) -> bool:
    code = [each for each in below if each.kind == "code" and each.role is not Role.TEST]
    binders = [each for each in code if name in each.source and name in _bound(each.source)]
    if cell.master and cell.role is Role.TEST and name in analyse(cell.master.graded, True).reads:
        # The test asks for this name itself. A later question's use of it is no answer to this one.
        return any(not (each.master and name in _bound(each.master.model)) for each in binders)
    return bool(binders) or any("import *" in each.source for each in code)


def _bound(source: str) -> set[str]:
    return set(analyse(source, True).binds)
