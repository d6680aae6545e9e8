"""A process that grades for one thread of a Dask worker, as a process of the local pool would.

It is a fresh interpreter, since judging forks and loads the solver, and a worker has threads and
outlives the run.
"""

import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jupyter_client.kernelspec import NoSuchKernel, get_kernel_spec

from autograder.errors import UserError
from autograder.grading.grade import grade_submission
from autograder.grading.kernels import kernel_of
from autograder.grading.pool import end_with, open_sandboxes
from autograder.grading.rubrics import describe_fault, load_rubrics
from autograder.grading.submission import Plan
from autograder.sandbox.channel import Channel
from autograder.sandbox.files import write_tree
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.policy import Kernel, personal_folders


def serve(worker: Channel) -> None:
    """Answers the plan with None and each submission with its pickled result, or says why not."""
    try:
        with WarmParent() as parent:
            (pickled, secrets), _ = worker.next_request()
            plan = _for_this_machine(pickle.loads(pickled), secrets, parent.folder)
            rubrics = load_rubrics(plan)
            with open_sandboxes(parent, plan) as sandboxes:
                worker.request(None)
                while True:
                    submission = pickle.loads(worker.next_request()[0])
                    graded = grade_submission(plan, rubrics, sandboxes, submission)
                    worker.request(pickle.dumps(graded))
    except Exception as error:
        with suppress(ConnectionError):  # the worker has gone
            worker.request(str(error) if isinstance(error, UserError) else describe_fault(error))


def _for_this_machine(plan: Plan, secrets: Sequence[str], private: str) -> Plan:
    if absent := [path for path in plan.policy.readable if not Path(path).exists()]:
        raise UserError(f"It has no {', '.join(absent)}, which c.Autograder.readable names.")
    # The data that a rubric may find from its __file__. The solver's code stays in memory.
    home = tempfile.mkdtemp(dir=private)
    sources = {f"source/{plan.assignment}/{path}": each for path, each in plan.files.items()}
    write_tree(home, sources | dict(plan.solution_data), 0o600)
    # The grader's secrets stay too: where there is a shared file system, the course is here.
    hidden = (*plan.policy.secrets, *secrets, private, *map(str, personal_folders()))
    return replace(
        plan,
        home=home,
        kernels={name: _own_kernel(kernel) for name, kernel in plan.kernels.items()},
        policy=replace(plan.policy, secrets=hidden),
    )


def _own_kernel(theirs: Kernel) -> Kernel:
    name = Path(theirs.folder).name
    try:
        return kernel_of(get_kernel_spec(name))
    except NoSuchKernel:
        raise UserError(f"It has no Jupyter kernel {name!r}.") from None


if __name__ == "__main__":
    end_with(int(sys.argv[2]))
    serve(Channel(socket.socket(fileno=int(sys.argv[1]))))
    os._exit(0)
