"""An IPython shell that behaves like ipykernel's, without its sockets and its slow parts."""

import ast
import builtins
import getpass
import linecache
import re
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import IPython
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.outputs import Outputs, Stream
from autograder.sandbox.values import Raised

OWN_FILES = (str(Path(IPython.__file__).parent), str(Path(__file__).parent))
# Whatever IPython would rewrite fails to parse as Python, but for pasted prompts.
PASTED_PROMPT = re.compile(r"^\s*(>>>|\.\.\.|In \[)", re.MULTILINE)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
outputs = Outputs()


class Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        if not options.get("update"):
            outputs.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        outputs.clear(wait)


class ResultHook(DisplayHook):
    def quiet(self) -> bool:
        return ";" in self.shell.history_manager.input_hist_parsed[-1] and super().quiet()

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        outputs.show("execute_result", format_dict, md_dict, execution_count=self.prompt_count)

    def log_output(self, format_dict: Any) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False


class Shell(InteractiveShell):
    progress: Any = bytearray(8)  # which top-level statement is running
    stop_at: int | None = None  # a replay stops short of the statement that killed the process
    depth = 0
    errors_shown = 0
    missing_modules: list[str]
    missing_names: set[str]

    @classmethod
    def make(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=ResultHook, display_pub_class=Publisher
        )
        shell.missing_modules, shell.missing_names = [], set()
        shell.set_hook("show_in_pager", lambda *_, **__: None, 0)
        sys.stdout, sys.stderr = Stream(outputs, "stdout"), Stream(outputs, "stderr")
        builtins.input = getpass.getpass = _refuse_input
        return shell

    def init_virtualenv(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def system(self, command: str) -> None:  # type: ignore[override]
        """`!command`, through a pipe: the sandbox has no terminals."""
        with subprocess.Popen(
            self.var_expand(command, depth=1),
            shell=True,
            executable="/bin/bash",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            while process.stdout and (text := process.stdout.read(2**16)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = process.returncode

    @contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        yield  # IPython would keep a second, unbounded copy of all output

    def transform_cell(self, raw_cell: str) -> str:
        """IPython's tokenising takes longer than most cells do, and plain Python needs none."""
        has_hooks = self.input_transformers_post or len(self.input_transformers_cleanup) > 4
        may_be_magic = "\n" not in raw_cell.strip() and "(" not in raw_cell
        if has_hooks or may_be_magic or not is_plain_python(raw_cell):
            return str(super().transform_cell(raw_cell))
        return raw_cell + "\n"

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        mentioned = "await" in raw_cell or "async" in raw_cell
        return mentioned and super().should_run_async(raw_cell, **options)

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if (error := exc_tuple[1] if exc_tuple else sys.exception()) is not None:
            self.errors_shown += 1
            show_error(error)

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        """Statement by statement, so that a fault which arises only here spares the rest."""
        if self.depth:
            return bool(await super().run_ast_nodes(nodelist, cell_name, interactivity, **options))
        result, only_definitions = options["result"], False
        statements = list(_one_import_each(nodelist))
        self.depth += 1
        try:
            for index, node in enumerate(statements[: self.stop_at]):
                if only_definitions and not _is_definition(node):
                    continue
                self.progress[:] = index.to_bytes(8)
                shows = interactivity == "all" or node is statements[-1]
                mode = interactivity if shows else "none"
                if await super().run_ast_nodes([node], cell_name, mode, **options):
                    if isinstance(result.error_in_exec, StdinNotImplementedError):
                        only_definitions = True
                    elif not self._excuses(node, result.error_in_exec):
                        return True
            return not result.success
        finally:
            self.depth -= 1

    def _excuses(self, node: ast.stmt, error: BaseException | None) -> bool:
        """Whether the statement failed only because a module is not installed here."""
        if isinstance(error, ModuleNotFoundError) and isinstance(node, ast.Import | ast.ImportFrom):
            self.missing_modules.append(str(error.name))
            self.missing_names |= {(a.asname or a.name).partition(".")[0] for a in node.names}
            return True
        if isinstance(error, NameError) and error.name in self.missing_names:
            stored = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            self.missing_names |= {each.id for each in stored if isinstance(each.ctx, ast.Store)}
            return True
        return False


def is_plain_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return not PASTED_PROMPT.search(source)


def show_error(error: BaseException) -> None:
    raised = Raised.of(error)
    lines = ["Traceback (most recent call last):"]
    frames = [
        (frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(OWN_FILES)
    ]
    for code, number in frames if len(frames) <= 12 else frames[:6] + frames[-6:]:
        cell = re.match(r"<ipython-input-(\d+)", code.co_filename)
        place = f"Cell In[{cell[1]}]" if cell else Path(code.co_filename).name
        lines.append(f"  {place}, line {number}, in {code.co_name}")
        if text := linecache.getline(code.co_filename, number or 0).strip():
            lines.append(f"    {text}")
    if isinstance(error, SyntaxError) and error.text:
        lines += [f"  line {error.lineno}", f"    {str(error.text).strip()}"]
    outputs.error(raised.name, raised.message, [*lines, str(raised)])


def _one_import_each(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.Import) and len(node.names) > 1:
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        else:
            yield node


def _is_definition(node: ast.stmt) -> bool:
    return isinstance(node, (*DEFINITIONS, ast.Assign, ast.AnnAssign))


def _refuse_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("nobody is there to type while the notebook is graded")
