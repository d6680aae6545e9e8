"""The limit: fork, then `exec` each cell. It is run as a script, on a job that is made beforehand.

It imports and warms up what the grader's warm parent does, then keeps one fork busy on each core.
A fork runs one student's cells, renders each figure to PNG as a notebook would, and makes the calls
that the judge makes. It has no sandbox or shell, compares no results, and records nothing but the
points of the ordinary tests that passed, as its exit status.
"""

import gc
import importlib
import io
import json
import os
import pickle
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

BROKEN = 255


def render_figures():
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums():
            pyplot.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
        pyplot.close("all")


def run(steps, calls):
    """Each step is a cell's source, its points, and the groups of calls to make before it."""
    names, earned = {"__name__": "__main__", "display": print}, 0
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        for source, points, groups in steps:
            for group in groups:
                for arguments in map(pickle.loads, calls[group]):
                    with suppress(Exception):
                        names[group[0]](*arguments)
            with suppress(Exception):
                exec(source, names)
                earned += points
            render_figures()
    return earned


def main(job):
    gc.disable()
    for name in job["modules"]:
        with suppress(ImportError):  # `from a import b` is tried as the module a.b
            importlib.import_module(name)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.show = render_figures
    run([(code, 0, []) for name, code in job["rehearsals"].items() if name in sys.modules], {})
    gc.freeze()
    gc.enable()
    forks, totals = [], {}

    def reap():
        fork, status = os.wait()
        totals[fork] = os.waitstatus_to_exitcode(status)
        if not 0 <= totals[fork] < BROKEN:
            sys.exit("A fork did not finish its notebook.")

    for steps in job["students"]:
        if len(forks) - len(totals) == job["cores"]:
            reap()
        if not (fork := os.fork()):
            try:
                os._exit(run(steps, job["calls"]))
            except BaseException:
                traceback.print_exc()
                os._exit(BROKEN)
        forks.append(fork)
    while len(totals) < len(forks):
        reap()
    return [totals[fork] for fork in forks]


if __name__ == "__main__":
    Path("totals.json").write_text(json.dumps(main(pickle.loads(Path(sys.argv[1]).read_bytes()))))
