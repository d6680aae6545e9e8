"""Grading a class on this machine's cores."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import Any

from autograder.grading.grade import grade_submission
from autograder.grading.rubrics import load_rubrics
from autograder.grading.submission import Graded, Plan, Submission
from autograder.sandbox import linux
from autograder.sandbox.client import SandboxError, Sandboxes
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.preload import imported_modules
from autograder.sandbox.proof import prove

# Takes the plan, the submissions and their number; gives the results in any order.
Scheduler = Callable[[Plan, Iterable[Submission], int], Generator[Graded]]
_in_this_worker: list[Callable[[Any], Any]] = []


def open_sandboxes(parent: WarmParent, plan: Plan) -> Sandboxes:
    """Warmed for the plan's notebooks and, if they are to confine, proved."""
    code = "\n".join(cell.model for master in plan.masters for cell in master.cells)
    client = ["autograder.sandbox.real_kernel"] if plan.kernels else []
    parent.preload([*imported_modules(code), *client])
    sandboxes = Sandboxes(parent, plan.policy)
    try:
        if plan.policy.confined:
            prove(sandboxes)
    except BaseException:
        sandboxes.close()
        raise
    return sandboxes


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def grade_locally(
    parent: WarmParent, jobs: int | None, plan: Plan, submissions: Iterable[Submission], count: int
) -> Generator[Graded]:
    """With its first two arguments given, this is a Scheduler."""
    jobs = min(jobs or usable_cores(), count)
    rubrics = load_rubrics(plan)
    with open_sandboxes(parent, plan) as sandboxes:
        if jobs <= 1:
            yield from map(partial(grade_submission, plan, rubrics, sandboxes), submissions)
            return
    # Forked, so that each worker inherits the solved rubrics and the warm parent.
    grade = partial(grade_submission, plan, rubrics, Sandboxes(parent, plan.policy))
    yield from in_forks(grade, submissions, jobs)


def in_forks[Task, Done](
    work: Callable[[Task], Done], tasks: Iterable[Task], jobs: int
) -> Iterator[Done]:
    """Tasks are handed out in order, and their results come as they are finished."""
    fork = multiprocessing.get_context("fork")
    gc.freeze()
    pool = ProcessPoolExecutor(jobs, fork, _become_worker, (work, os.getpid()))
    others = set(multiprocessing.active_children())
    try:
        yield from as_finished(lambda each: pool.submit(_work, each), tasks, 2 * jobs + 2)
    except BrokenExecutor as error:
        raise SandboxError("A grading process was killed. Run the command again.") from error
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def as_finished[Task, Done](
    submit: Callable[[Task], Future[Done]], tasks: Iterable[Task], window: int
) -> Iterator[Done]:
    """Only a window of tasks is in memory at a time."""
    waiting = iter(tasks)
    running = set(map(submit, islice(waiting, window)))
    while running:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        running |= set(map(submit, islice(waiting, len(finished))))
        yield from (future.result() for future in finished)


def end_with(grader: int) -> None:
    """Called in a new child of that process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader ends its workers itself
    if linux.IS_LINUX:
        linux.prctl(linux.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    if os.getppid() != grader:
        os._exit(1)


def _become_worker(work: Callable[[Any], Any], grader: int) -> None:
    end_with(grader)
    _in_this_worker.append(work)


def _work(task: Any) -> Any:
    return _in_this_worker[0](task)
