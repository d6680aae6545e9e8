"""Which names a piece of code binds and reads. Nothing here runs it."""

import ast
import builtins
import re
import warnings
from dataclasses import dataclass, field

from autograder.grading.restore.text import split_statements

BUILTINS = frozenset(dir(builtins)) | {"display", "get_ipython"}

_WORD = re.compile(r"[^\W\d]\w*")
_DOTTED_WORD = re.compile(r"[^\W\d][\w.]*")
_MAGIC = re.compile(r"^([ \t]*)(?:%%?time +(?=\S)|([%!].*|[\w.]+\?\??[ \t\r]*)$)", re.M)
_FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
_FUNCTION = re.compile(
    r"(?:async +)?(?:def|class|fn|func|struct) +(\w+)"
    r"|function +(?:[\w\[\], ]+= *)?(\w+)"
    r"|([\w.]+) *(?:<-|=) *function\b"
    r"|(\w+)\([\w, :]*\) *=(?!=)"
    r"|(?:[\w<>\[\]*]+ +){1,4}(\w+)\([^()]*\) *\{"
)
_VARIABLE = re.compile(r"(?:(?:let|const|var|val) +)?([\w.]+) *(?:<<?-|=(?!=))")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(slots=True)
class Code:
    """One top-level statement, or a whole cell with its `statements`."""

    text: str
    binds: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)  # among `binds`
    functions: set[str] = field(default_factory=set)  # among `binds`; classes too
    alters: set[str] = field(default_factory=set)  # x in `x.a = ...` and `x[i] = ...`
    touches: set[str] = field(default_factory=set)  # x in the statements `x.f()` and `f(x)`
    reads_now: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # when one of its functions is called
    is_python: bool = False  # it parses
    has_star_import: bool = False
    is_assertion: bool = False
    statements: list[Code] = field(default_factory=list)

    @property
    def reads(self) -> set[str]:
        return self.reads_now | self.reads_later


def analyse(text: str, python: bool) -> Code:
    cell = Code(text, is_python=python)
    if python and _FOREIGN_CELL.match(text):
        cell.statements = [Code(text)]
        return cell
    for part in split_statements(text):
        statement = _statement(part, python)
        cell.statements.append(statement)
        cell.reads_now |= statement.reads_now - cell.binds
        cell.reads_later |= statement.reads_later
        cell.binds |= statement.binds
        cell.imports |= statement.imports
        cell.functions |= statement.functions
        cell.alters |= statement.alters
        cell.touches |= statement.touches
        cell.is_python &= statement.is_python
        cell.has_star_import |= statement.has_star_import
    cell.reads_later -= cell.binds
    return cell


def parse(text: str) -> ast.Module | None:
    """The syntax tree, with IPython's magics left out, or None if there is none."""
    plain = _MAGIC.sub(lambda magic: magic[1] + ("pass" if magic[2] else ""), text)
    with warnings.catch_warnings(action="ignore"):
        for attempt in dict.fromkeys((text, plain)):
            try:
                return ast.parse(attempt)
            except SyntaxError, ValueError, RecursionError, MemoryError:
                continue
    return None


def _statement(text: str, python: bool) -> Code:
    tree = parse(text) if python else None
    if tree is None:
        return _guess(text, _WORD if python else _DOTTED_WORD)
    code = Code(text, is_python=True)
    pending: list[ast.AST] = list(tree.body)
    while pending:
        pending += _visit(pending.pop(), code)
    if not all(isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) for node in tree.body):
        code.reads_now -= code.binds  # a loop's own variables
    code.is_assertion = any(isinstance(node, ast.Assert) for node in tree.body)
    return code


def _visit(node: ast.AST, code: Code) -> list[ast.AST]:
    """Record one node, and return those under it that run in the notebook's own scope."""
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        code.reads_later |= _free_names(node)
        if isinstance(node, ast.Lambda):
            return []
        code.binds.add(node.name)
        code.functions.add(node.name)
        if isinstance(node, ast.ClassDef):
            return [*node.decorator_list, *node.bases]
        return [*node.decorator_list, node.args, *filter(None, [node.returns])]
    if isinstance(node, _COMPREHENSIONS):
        code.reads_now |= _free_names(node)
        return []
    match node:
        case ast.Name(id=name, ctx=ast.Store()):
            code.binds.add(name)
        case ast.Name(id=name) | ast.AugAssign(target=ast.Name(id=name)):
            code.reads_now.add(name)
        case ast.alias(name="*"):
            code.has_star_import = True
        case ast.alias():
            name = node.asname or node.name.partition(".")[0]
            code.binds.add(name)
            code.imports.add(name)
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            code.alters |= _root(node)
        case ast.Expr(value=ast.Call(func=function, args=arguments)):
            code.touches |= _root(function) if isinstance(function, ast.Attribute) else set()
            code.touches |= {each.id for each in arguments if isinstance(each, ast.Name)}
    return list(ast.iter_child_nodes(node))


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _free_names(scope: ast.AST) -> set[str]:
    read: set[str] = set()
    local: set[str] = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (local if isinstance(node.ctx, ast.Store) else read).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.alias):
            local.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef) and node is not scope:
            local.add(node.name)
    return read - local


def _guess(text: str, word: re.Pattern[str]) -> Code:
    """For other languages and broken Python: the first line says what is defined."""
    lines = [line for line in text.split("\n") if line.strip() and line[0] not in "#%/@"]
    code = Code(text)
    first = lines[0][:200] if lines else ""
    if function := _FUNCTION.match(first):
        code.functions = set(filter(None, function.groups()))
        code.binds = set(code.functions)
    elif variable := _VARIABLE.match(first):
        code.binds = {variable[1]}
    words = set(word.findall("\n".join(lines))) - code.binds
    if code.functions:
        code.reads_later = words
    else:
        code.reads_now = words
    return code
