"""Small automatic changes to a model answer: an operator, a comparison, a constant, arguments."""

import ast
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {  # as it is written, then what replaces it
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "/"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.MatMult: ("@", "*"),
    ast.BitAnd: ("&", "|"),
    ast.BitOr: ("|", "&"),
    ast.And: ("and", "or"),
    ast.Or: ("or", "and"),
    ast.Lt: ("<", "<=", ">"),
    ast.LtE: ("<=", "<", ">="),
    ast.Gt: (">", ">=", "<"),
    ast.GtE: (">=", ">", "<="),
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
    ast.USub: ("-", ""),
    ast.Invert: ("~", ""),
    ast.Not: ("not ", ""),
}
ORDER_IS_FREE = {"max", "min", "maximum", "minimum", "hypot", "logaddexp", "isclose", "allclose"}
# What these do is no part of a result.
ASIDES = (ast.JoinedStr, ast.Assert, ast.Raise)
MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
Located = ast.expr | ast.arg
Edit = tuple[int, int, str]  # from and to, in bytes, and what goes there


@dataclass(frozen=True)
class Change:
    source: str  # the whole cell
    line: int
    old: str
    new: str

    def __str__(self) -> str:
        what = f"`{self.old}` to `{self.new}`" if self.new else f"`{self.old.strip()}` dropped"
        text = self.source.split("\n")[self.line - 1].strip()
        return f"line {self.line}, {' '.join(what.split())}: {text}"


def parse(cell: str) -> ast.Module | None:
    """The cell without its magics, each line in its place. None if it is not Python."""
    for text in (cell, MAGIC.sub(lambda line: f"{line[1]}_".ljust(len(line[0].encode())), cell)):
        try:
            return ast.parse(text)
        except SyntaxError, ValueError:
            continue
    return None


def solution_lines(model: str, released: str) -> set[int]:
    """The numbers of the model's lines that students are not given."""
    lines = model.split("\n")
    blocks = difflib.SequenceMatcher(None, lines, released.split("\n"), False).get_matching_blocks()
    given = {block.a + offset for block in blocks for offset in range(block.size)}
    return {index + 1 for index in range(len(lines)) if index not in given}


def changes_to(model: str, released: str) -> list[Change]:
    if not (tree := parse(model)):
        return []
    text, own = _Text(model), solution_lines(model, released)
    edits = sorted({edit for node in _nodes(tree) for edit in text.edits(node)})
    changes = [change for edit in edits if (change := text.changed(*edit)).line in own]
    # The `def` line is given, but an answer may still take one argument for another.
    changes[:0] = [
        text.changed(*edit)
        for function in functions_written(tree, own)
        for pair in pairwise(function.args.args)
        for edit in text.swap(*pair)
    ]
    return [change for change in changes if parse(change.source)]


def functions_written(tree: ast.Module, own_lines: set[int]) -> list[ast.FunctionDef]:
    """Those whose bodies students write."""
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return [each for each in functions if each.body[-1].end_lineno in own_lines]


def _nodes(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ASIDES) and _called(node) != "print":
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _nodes(child)


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


class _Text:
    """Edits are made in the text, so that a changed line looks as its author wrote it."""

    def __init__(self, source: str) -> None:
        self.bytes = source.encode()
        self._lines = [0, *accumulate(map(len, self.bytes.splitlines(keepends=True)))]

    def changed(self, start: int, stop: int, new: str) -> Change:
        before, old, after = self.bytes[:start], self.bytes[start:stop], self.bytes[stop:]
        source = before.decode() + new + after.decode()
        return Change(source, before.count(b"\n") + 1, old.decode(), new)

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                yield from self._operator(operator, self._stop(left), self._start(right))
            case ast.UnaryOp(operator, operand):
                yield from self._operator(operator, self._start(node), self._start(operand))
            case ast.BoolOp(operator, values):
                for left, right in pairwise(values):
                    yield from self._operator(operator, self._stop(left), self._start(right))
            case ast.Compare(first, tests, rest):
                for test, (left, right) in zip(tests, pairwise([first, *rest]), strict=True):
                    yield from self._operator(test, self._stop(left), self._start(right))
            case ast.Constant(bool(value)):
                yield self._start(node), self._stop(node), repr(not value)
            case ast.Constant(int(value) | float(value)):
                for other in _near(value):
                    yield self._start(node), self._stop(node), repr(other)
            case ast.Call(args=arguments) if _called(node) not in ORDER_IS_FREE:
                for left, right in pairwise(arguments):
                    yield from self.swap(left, right)

    def _operator(self, operator: ast.AST, start: int, stop: int) -> Iterator[Edit]:
        old, *others = OPERATORS.get(type(operator), ("",))
        gap = re.sub(rb"#.*", lambda comment: b" " * len(comment[0]), self.bytes[start:stop])
        if (at := gap.find(old.encode())) >= 0:
            yield from ((start + at, start + at + len(old), new) for new in others)

    def swap(self, left: Located, right: Located) -> Iterator[Edit]:
        cuts = self._start(left), self._stop(left), self._start(right), self._stop(right)
        first, comma, second = (self.bytes[start:stop].decode() for start, stop in pairwise(cuts))
        if first != second:
            yield cuts[0], cuts[-1], second + comma + first

    def _start(self, node: Located) -> int:
        return self._lines[node.lineno - 1] + node.col_offset

    def _stop(self, node: Located) -> int:
        return self._lines[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)


def _near(value: float) -> list[float]:
    if not float(value).is_integer():
        return [value * 2]
    return [value + 1, value - 1] if value == 1 else [value + 1]
