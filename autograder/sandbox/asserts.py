"""Runs an ordinary nbgrader test cell, out of reach of the hooks that a student may have set."""

import ast
import inspect
import linecache
import numbers
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager

from autograder.sandbox.shell import Shell, is_plain_python, outputs, show_error
from autograder.sandbox.values import Raised

FILE_NAME = "<test>"
_transformer = TransformerManager()


def run_test(shell: Shell, source: str, namespace: dict[str, Any]) -> tuple[Raised | None, Any]:
    """The error, if any, and the last expression's value if that is a number."""
    source = source if is_plain_python(source) else _transformer.transform_cell(source)
    linecache.cache[FILE_NAME] = (len(source), None, source.splitlines(True), FILE_NAME)
    try:
        with _default_hooks(shell), shell.builtin_trap, shell.display_trap:
            shown = shell.errors_shown
            value = _evaluate(shell, source, namespace)
            if shell.errors_shown > shown:  # a magic such as %%capture swallowed it
                return Raised("Error", "the cell reported an error"), None
            if value is None or (
                ";" in source and DisplayHook.semicolon_at_end_of_expression(source)
            ):
                return None, None
            outputs.show(
                "execute_result", *shell.display_formatter.format(value), execution_count=0
            )
            return None, _as_number(value)
    except BaseException as error:
        show_error(error)
        return Raised.of(error), None
    finally:
        linecache.cache.pop(FILE_NAME, None)  # later tracebacks must not quote hidden tests
        shell.execution_count += 1
        shell.events.trigger("post_execute")


def _evaluate(shell: Shell, source: str, namespace: dict[str, Any]) -> Any:
    """The value of the last statement, if it is an expression."""
    value = None
    for index, node in enumerate(ast.parse(source, FILE_NAME).body[: shell.stop_at]):
        shell.progress[:] = index.to_bytes(8)
        tree = ast.Expression(node.value) if isinstance(node, ast.Expr) else ast.Module([node], [])
        mode = "eval" if isinstance(node, ast.Expr) else "exec"
        code = compile(tree, FILE_NAME, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        value = eval(code, namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            value = shell.loop_runner(value)
    return value


def _as_number(value: Any) -> float | None:
    value = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if isinstance(value, bool | np.bool_):
        return None if value else 0.0
    with suppress(ValueError, OverflowError):
        return float(value if isinstance(value, numbers.Real) else repr(value))
    return None


_METHODS = {
    name: getattr(Shell, name)
    for name in (
        *("showtraceback", "showsyntaxerror", "showindentationerror", "run_cell_magic"),
        *("run_line_magic", "run_cell", "run_ast_nodes", "run_code", "transform_ast"),
    )
}


@contextmanager
def _default_hooks(shell: Shell) -> Iterator[None]:
    """Magics in a test run their code through the shell, so it must be as it was at the start."""
    defaults = {name: method.__get__(shell) for name, method in _METHODS.items()}
    defaults |= {"transform_cell": _transformer.transform_cell, "custom_exceptions": (), "depth": 1}
    students = {name: vars(shell)[name] for name in defaults if name in vars(shell)}
    transformers = shell.ast_transformers[:]
    shell.ast_transformers.clear()
    vars(shell).update(defaults)
    try:
        yield
    finally:
        for name in defaults:
            vars(shell).pop(name, None)
        vars(shell).update(students)
        shell.ast_transformers[:0] = transformers
