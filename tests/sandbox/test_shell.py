"""The forked shell, held to a real ipykernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.sandbox.client import Sandboxes
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.policy import Policy

FILES = {"mine.py": b"def double(x):\n    return 2 * x\n", "data.txt": b"1 2\n"}
CELLS = [
    "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "print(plt.get_fignums())",
    "%matplotlib inline\nplt.figure(); plt.plot([1]); plt.show(); print('after')",
    "%config InlineBackend.figure_format = 'svg'\n_ = plt.plot([1])",
    "def f(x):\n    'Doubles.'\n    return 2 * x",
    "import inspect\nprint(inspect.getsource(f))",
    "f?",
    "ls data.txt",
    "!cat data.txt",
    "word = 'hi'\nlines = !echo {word} $word\nlines",
    "%%bash\necho from bash",
    "def broken(:\n    pass",
    "x = 1\n  y = 2",
    "print('before')\n1 / 0\nprint('never')",
    "6 * 7",
    "_ + 1",
    "6 * 7;",
    "   indented = 3\n   indented",
    ">>> prompted = 4\n>>> prompted",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "from IPython.display import HTML, Markdown\ndisplay(HTML('<b>a</b>'), Markdown('*b*'))",
    "from IPython.display import clear_output\nprint('gone')\nclear_output()\nprint('kept')",
    "import ipywidgets\nipywidgets.IntSlider(3).value",
    "chosen = []\nipywidgets.interact(lambda n=2: chosen.append(n))\nclear_output()\nchosen",
    "%%capture captured\nprint('caught')",
    "captured.stdout",
    "%%writefile made.py\nvalue = 5",
    "%load_ext autoreload\n%autoreload 2\nimport made, mine\nmine.double(made.value)",
    "%run made.py\nvalue",
    "%nonsense",
    "import sys, warnings\nprint('note', file=sys.stderr)",
    "import shutil, tempfile\nwith tempfile.TemporaryDirectory() as folder:\n"
    "    print(open(shutil.copy2('data.txt', folder)).read())",
    "import pickle\nclass Point:\n    pass\ntype(pickle.loads(pickle.dumps(Point()))), __name__",
    # The sandbox always forks. A kernel's default, forkserver, cannot see a cell's functions.
    "import multiprocessing as mp\nif not mp.get_start_method(allow_none=True):\n"
    "    mp.set_start_method('fork')",
    "from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor\n"
    "for kind in ThreadPoolExecutor, ProcessPoolExecutor:\n"
    "    with kind(2) as pool:\n        print(list(pool.map(f, [1, 2])))",
    "import multiprocessing as mp\nshared, queue = mp.Value('i', 1), mp.Queue()\n"
    "child = mp.Process(target=lambda: queue.put(shared.value))\n"
    "child.start()\nchild.join()\nqueue.get()",
    "import sqlite3\nsqlite3.connect('a.db').execute('create table t (a)').rowcount",
    "lazy import fractions, no_such_module\nlazy from decimal import Decimal\n"
    "fractions.Fraction(Decimal('0.5'))",
    "def early(x: Later) -> Later: ...\nclass Later: ...\nearly.__annotations__",
    "t'{1 + 1} items'.values, frozendict(a=1)",
    "from __future__ import annotations",
    "def g(x: undefined):\n    pass\ng.__annotations__",
    "get_ipython().ast_node_interactivity = 'all'",
    "1\n2",
    "input()",
    "raise SystemExit(3)",
]


def essence(outputs):
    found = []
    for output in outputs:
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
        text = re.sub(r"\x1b\[[\d;]*m|\r|\*$", "", text.strip(), flags=re.MULTILINE)
        if output["output_type"] == "error":
            found.append(output["ename"])
        elif text.startswith("UsageError"):
            found.append("UsageError")
        elif "To exit" not in text:
            kind = output.get("name", output["output_type"])
            if kind == "stdout" and found and found[-1][0] == kind:  # a kernel flushes at will
                text = f"{found.pop()[2]}\n{text}"
            found.append((kind, sorted(output.get("data", ())), text))
    return found


@pytest.fixture(scope="module")
def in_ipykernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, allow_errors=True, timeout=60).execute(cwd=folder)
    return [cell.outputs for cell in notebook.cells]


@pytest.fixture(scope="module", params=["cold", "preloaded"])
def in_sandbox(request):
    request.getfixturevalue("parent")  # it skips where there is no sandbox
    with WarmParent() as parent, Sandboxes(parent, Policy()) as sandboxes:
        parent.preload(["numpy", "matplotlib.pyplot"] * (request.param == "preloaded"))
        with sandboxes.start(FILES) as sandbox:
            return [sandbox.main.ask(("run", cell, None), 60).outputs for cell in CELLS]


def test_each_cell_gives_what_it_gives_in_ipykernel(in_ipykernel, in_sandbox):
    ours, theirs = (
        dict(zip(CELLS, map(essence, each), strict=True)) for each in (in_sandbox, in_ipykernel)
    )
    assert ours == theirs
