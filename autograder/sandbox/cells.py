"""Runs cells statement by statement, on the shell's parts but with little of its overhead."""

import ast
import copy
import inspect
import linecache
import numbers
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.error import StdinNotImplementedError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult

from autograder.sandbox.shell import Shell, outputs, show_error

TEST_FILE = "<test>"
# Whatever IPython would rewrite fails to parse as Python, but for prompts and a bare `ls`.
PROMPT = re.compile(r"^[ \t]*(>>>|\.\.\.|In \[)", re.MULTILINE)
DEFINITIONS = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef),
    *(ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign),
)
MAGICS_RUN_THROUGH = (
    *("showtraceback", "showsyntaxerror", "showindentationerror", "run_cell_magic"),
    *("run_line_magic", "run_cell", "run_ast_nodes", "run_code", "transform_ast"),
)


class Cells:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.namespace: dict[str, Any] = shell.user_ns
        self.progress: Any = bytearray(8)  # the index of the statement that is running
        self.missing_modules: list[str] = []
        self._missing_names: set[str] = set()
        self._transform = TransformerManager().transform_cell
        self._defaults = {name: getattr(shell, name) for name in MAGICS_RUN_THROUGH}
        self._defaults |= {"transform_cell": self._transform, "custom_exceptions": ()}

    def run(self, source: str, stop_at: int | None) -> BaseException | None:
        """An ordinary cell, up to the statement `stop_at`. Returns the error that ended it."""
        shell, count = self.shell, self.shell.execution_count
        shell.execution_count += 1
        self.missing_modules = []
        result = ExecutionResult(ExecutionInfo(source, True, False, True, None))
        shell.events.trigger("pre_execute")
        shell.events.trigger("pre_run_cell", result.info)
        try:
            has_hooks = shell.input_transformers_post or len(shell.input_transformers_cleanup) > 4
            text, tree = _parse(source, shell.transform_cell, bool(has_hooks))
            shell.history_manager.store_inputs(count, text, source)
            name = shell.compile.cache(text, count, raw_code=source)
            statements = list(_one_import_each(shell.transform_ast(tree).body))
            self._run_leniently(statements, stop_at, name)
        except BaseException as error:
            result.error_in_exec = error
            show_error(error)
        shell.events.trigger("post_execute")
        shell.events.trigger("post_run_cell", result)
        return result.error_in_exec  # type: ignore[no-any-return]

    def _run_leniently(self, statements: list[ast.stmt], stop_at: int | None, name: str) -> None:
        """A fault that arises only because the cell runs here spares the rest of it."""
        only_definitions = False
        for index, node in enumerate(statements[:stop_at]):
            if only_definitions and not isinstance(node, DEFINITIONS):
                continue
            try:
                value = self._execute(index, node, name)
            except StdinNotImplementedError as error:
                only_definitions = True
                show_error(error)
            except (ImportError, NameError) as error:
                if not self._is_for_lack_of_module(node, error):
                    raise
            else:
                shown = self.shell.ast_node_interactivity if value is not None else "none"
                if shown == "all" or (shown != "none" and node is statements[-1]):
                    self.shell.displayhook(value)

    def _is_for_lack_of_module(self, node: ast.stmt, error: ImportError | NameError) -> bool:
        if isinstance(error, NameError) and error.name not in self._missing_names:
            return False
        if isinstance(node, ast.ImportFrom) and type(error) is ImportError:
            self.missing_modules.append(f"{node.module}.{node.names[0].name}")
        elif isinstance(error, ImportError) and error.name:
            self.missing_modules.append(error.name)
        for part in ast.walk(node):
            if isinstance(part, ast.alias):
                self._missing_names.add((part.asname or part.name).partition(".")[0])
            elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                self._missing_names.add(part.id)
        show_error(error)
        return True

    def test(self, source: str, stop_at: int | None) -> tuple[BaseException | None, float | None]:
        """An nbgrader test, out of reach of a student's hooks: its error, or its last number."""
        shell, shown, value = self.shell, self.shell.errors_shown, None
        shell.execution_count += 1
        try:
            text, tree = _parse(source, self._transform)
            linecache.cache[TEST_FILE] = (len(text), None, text.splitlines(True), TEST_FILE)
            with self._default_hooks():
                for index, node in enumerate(tree.body[:stop_at]):
                    value = self._execute(index, node, TEST_FILE)
            if shell.errors_shown > shown:  # a magic such as %%capture swallowed it
                raise AssertionError("the cell reported an error")
            if value is None or (";" in text and DisplayHook.semicolon_at_end_of_expression(text)):
                return None, None
            outputs.show("execute_result", {"text/plain": repr(value)}, {}, execution_count=0)
            return None, _as_number(value)
        except BaseException as error:
            show_error(error)
            return error, None
        finally:
            linecache.cache.pop(TEST_FILE, None)  # later tracebacks must not quote hidden tests
            shell.events.trigger("post_execute")

    @contextmanager
    def _default_hooks(self) -> Iterator[None]:
        state: Any = vars(self.shell)
        transformers = self.shell.ast_transformers
        students = {name: state[name] for name in self._defaults if name in state}
        their_transformers = transformers[:]
        transformers.clear()
        state.update(self._defaults)
        try:
            yield
        finally:
            for name in self._defaults:
                state.pop(name, None)
            state.update(students)
            transformers[:0] = their_transformers

    def _execute(self, index: int, node: ast.stmt, name: str) -> Any:
        """The statement's value, if it is an expression."""
        self.progress[:] = index.to_bytes(8)
        tree = ast.Expression(node.value) if isinstance(node, ast.Expr) else ast.Module([node], [])
        mode = "eval" if isinstance(node, ast.Expr) else "exec"
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            self.shell.compile(tree, name, mode)  # it remembers the feature for later cells
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | self.shell.compile.flags
        code = compile(tree, name, mode, flags, dont_inherit=True)
        value = eval(code, self.namespace)
        return self.shell.loop_runner(value) if code.co_flags & inspect.CO_COROUTINE else value


def _parse(
    source: str, transform: Callable[[str], str], must_transform: bool = False
) -> tuple[str, ast.Module]:
    """IPython's tokenising takes longer than most cells do, and plain Python needs none."""
    may_be_magic = "\n" not in source.strip() and "(" not in source
    if not (must_transform or may_be_magic or PROMPT.search(source)):
        with suppress(SyntaxError):
            return source, ast.parse(source, "<cell>")
    text = transform(source)
    return text, ast.parse(text, "<cell>")


def _one_import_each(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in node.names:
                single = copy.copy(node)
                single.names = [name]
                yield single
        else:
            yield node


def _as_number(value: Any) -> float | None:
    value = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if isinstance(value, bool | np.bool_):
        return None if value else 0.0
    with suppress(ValueError, OverflowError):
        return float(value if isinstance(value, numbers.Real) else repr(value))
    return None
