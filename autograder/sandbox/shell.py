"""An IPython shell that behaves like ipykernel's, without its sockets and its slow parts."""

import ast
import builtins
import getpass
import linecache
import re
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import IPython
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.figures import draw_figures_once
from autograder.sandbox.outputs import Outputs, Stream
from autograder.sandbox.values import Raised

OWN_FILES = (ast.__file__, str(Path(IPython.__file__).parent), str(Path(__file__).parent))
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
    errors_shown = 0

    @classmethod
    def make(cls) -> Shell:
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Shell = cls.instance(
            config=config, displayhook_class=ResultHook, display_pub_class=Publisher
        )
        shell.builtin_trap.__enter__()
        shell.display_trap.__enter__()
        shell.set_hook("show_in_pager", lambda *_, **__: None, 0)
        sys.stdout, sys.stderr = Stream(outputs, "stdout"), Stream(outputs, "stderr")
        builtins.input = getpass.getpass = _refuse_input
        draw_figures_once()
        return shell

    def init_virtualenv(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """A window or a widget, which the student's own machine had, is a plain figure here."""
        return super().enable_matplotlib(gui if gui == "agg" else "inline")

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def system(self, command: str) -> None:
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

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if (error := exc_tuple[1] if exc_tuple else sys.exception()) is not None:
            self.errors_shown += 1
            show_error(error)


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


def _refuse_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("nobody is there to type while the notebook is graded")
