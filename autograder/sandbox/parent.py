"""The warm parent: a fresh interpreter that imports once and forks a warden for each judge.

It never holds the solver, the gradebook or anything of a student's.
"""

import gc
import importlib
import os
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

from autograder.sandbox import hospitality, linux
from autograder.sandbox.cells import Cells
from autograder.sandbox.channel import Channel
from autograder.sandbox.policy import is_library
from autograder.sandbox.server import Server
from autograder.sandbox.shell import Shell
from autograder.sandbox.warden import Warden, remove_folder

# Each library does its first-use work here, once, rather than in every fork.
REHEARSALS = {
    "numpy": "import numpy as np\nx = np.random.default_rng(0).normal(size=(9, 2))\n"
    "print(np.linalg.lstsq(x, x[:, 0]), np.allclose(x, x), np.unique(x), np.median(x))\nx",
    "matplotlib.pyplot": "import matplotlib.pyplot as plt\n_, (a, b) = plt.subplots(1, 2)\n"
    "a.plot([1, 2], label='$x^2$')\na.scatter([1], [2])\na.legend()\na.set(title='t', xlabel='x')\n"
    "b.hist([1, 2])\nb.contour([[1, 2], [3, 4]])\nb.set_yscale('log')\nplt.show()",
    "scipy.optimize": "from scipy import optimize\noptimize.minimize(lambda x: x @ x, [1.0])",
    "sympy": "import sympy as sp\nx, y = sp.symbols('x y', positive=True)\n"
    "sp.solve(sp.diff(y * sp.log(x) - x / 2, x), x)\n"
    "sp.simplify(sp.sqrt(sp.pi * x) * sp.exp(-x**2) / x).subs(x, 0.5)\nsp.lambdify(x, sp.exp(x))",
    "pandas": "import pandas as pd\npd.DataFrame({'a': [1.0]})",
}


def main(descriptor: int, folder: str) -> None:
    grader = Channel(socket.socket(fileno=descriptor))
    try:
        sys.path[:] = filter(is_library, sys.path)
        sys.argv = [""]
        gc.disable()
        if linux.IS_LINUX:
            hospitality.do_without_shared_memory_folder()
            hospitality.do_without_proc_in_forks()
        server = Server(grader, Cells(Shell.make()))
        for name, module in sys.modules.items():
            if name.partition(".")[0] == "autograder":
                del module.__file__  # %autoreload would complain that it cannot read them
        with suppress(EOFError, ConnectionError):
            _serve(grader, server)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        grader.close()
        with suppress(ChildProcessError):
            while True:
                os.wait()
        remove_folder(folder)
        os._exit(0)


def _serve(grader: Channel, server: Server) -> None:
    rehearsed: set[str] = set()
    while True:
        request, descriptors = grader.next_request()
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not descriptors:
            _preload(request, server, rehearsed)
        elif os.fork():
            os.close(descriptors[0])
        else:
            try:
                grader.close()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                sys.dont_write_bytecode = True
                gc.freeze()  # a collection would touch, and so copy, every page in each fork
                gc.enable()
                Warden(
                    Channel(socket.socket(fileno=descriptors[0])), server.cells, *request
                ).serve()
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(0)


def _preload(modules: Sequence[str], server: Server, rehearsed: set[str]) -> None:
    for name in modules:
        with suppress(Exception):  # `from a import b` is tried as the module a.b
            importlib.import_module(name)
    due = [name for name in REHEARSALS if name in sys.modules and name not in rehearsed]
    for name in due:
        server.run(REHEARSALS[name], None)
    if due:
        rehearsed.update(due)
        for _ in range(10):  # enough for the interpreter to specialise the shell's own code
            server.run("def f(x):\n    return x / 0\nprint(1)\nf(1)", None)
            server.run("x = 1\nx", None)
            server.test("assert x\nf(x)", None)
        server.cells.shell.reset()
