"""Grading a class on a Dask cluster.

Each submission is pinned to a worker that has passed its checks, and handed out again from here if
that worker is lost. Left to itself, Dask would send it to any worker that joins.
"""

import asyncio
import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.grading.rubrics import describe_fault
from autograder.grading.submission import Graded, Plan, Submission

try:
    import dask.config
    from distributed import Client, Security, connect
except ImportError as error:
    raise UserError(
        "--scheduler needs Dask. Install autograder's `cluster` extra, here and on each worker: "
        "pip install 'dask[distributed]'"
    ) from error

from autograder.grading.cluster import worker
from autograder.grading.cluster.worker import NotJoined, Unfit

POLL_SECONDS = 0.5
MOST_TRIES, SHOWN_DIFFERENCES = 3, 5


def grade_on_cluster(
    address: str,
    jobs: int | None,
    say: Callable[[str], None],
    plan: Plan,
    submissions: Iterable[Submission],
    count: int,
) -> Generator[Graded]:
    """With its first three arguments given, this is a Scheduler."""
    # Submissions are meant to travel in the tasks, since there is no shared file system.
    large_tasks = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    with dask.config.set(large_tasks), _connect(address) as client:
        workers = Workers(client, plan, say)
        try:
            yield from Dispatch(workers, submissions, jobs or count).results()
        finally:
            workers.dismiss()


def _connect(address: str) -> Client:
    async def knock() -> None:
        connection = await connect(address, **Security().get_connection_args("client"))
        await connection.close()

    try:
        asyncio.run(knock())  # a Client that fails to connect then hangs as it closes
        return Client(address, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise UserError(
            f"The Dask scheduler at {address} cannot be used: {error} "
            "(Check the address, and for tls:// Dask's TLS settings.)"
        ) from error


class Workers:
    """Those that are fit to grade. No other is sent the plan."""

    def __init__(self, client: Client, plan: Plan, say: Callable[[str], None]) -> None:
        self.client, self.say = client, say
        self.run = uuid.uuid4().hex
        # A worker must have each of these, but only if the local run would.
        readable = tuple(path for path in plan.policy.readable if Path(path).exists())
        self._plan = pickle.dumps(replace(plan, policy=replace(plan.policy, readable=readable)))
        self._packages = worker.packages()
        self.threads: dict[str, int] = {}  # by address
        self._names: dict[str, str] = {}
        self._refused: set[str] = set()
        self._some_were_lost = self._is_waiting = False

    def refresh(self) -> None:
        try:
            present = self.client.nthreads()
            for address in set(self.threads) - set(present):
                self.say(f"Worker {self._names[address]} is gone. Its work goes to the others.")
                self._some_were_lost = True
                del self.threads[address]
            if set(present) - set(self.threads) - self._refused:
                self._admit()
        except (OSError, RuntimeError, AttributeError) as error:  # the last, from a closed client
            raise UserError(
                "The Dask scheduler was lost. What is graded is saved; run the command again."
            ) from error
        if not self.threads:
            if self._refused and set(present) <= self._refused and not self._some_were_lost:
                names = ", ".join(sorted(self._names[address] for address in self._refused))
                raise UserError(f"Every worker was refused: {names}. Mend them and run this again.")
            if not self._is_waiting:
                self.say("Waiting for a worker to join the cluster. Ctrl-C stops.")
        self._is_waiting = not self.threads

    def _admit(self) -> None:
        facts = self.client.scheduler_info(n_workers=-1)["workers"]
        new = list(set(facts) - set(self.threads) - self._refused)
        for address in new:
            name = str(facts[address]["name"])
            self._names[address] = name if name == address else f"{name} ({address})"
        fit = []
        for address, theirs in self._ask(new, worker.packages).items():
            if difference := _difference(self._packages, theirs):
                self.refuse(address, f"Its packages differ: {difference}.")
            else:
                fit.append(address)
        for address in self._ask(fit, worker.join, self.run, self._plan):
            self.threads[address] = facts[address]["nthreads"]

    def _ask(
        self, addresses: list[str], function: Callable[..., object], *arguments: object
    ) -> dict[str, Any]:
        """The answers of those that give one."""
        if not addresses:
            return {}
        answers = self.client.run(function, *arguments, workers=addresses, on_error="return")
        for address, answer in answers.items():
            if isinstance(answer, Exception) and not isinstance(answer, OSError):  # else it left
                self.refuse(address, f"It cannot run this autograder: {describe_fault(answer)}")
        return {key: answer for key, answer in answers.items() if not isinstance(answer, Exception)}

    def refuse(self, address: str, reason: str) -> None:
        self.threads.pop(address, None)
        if address not in self._refused:
            self._refused.add(address)
            self.say(f"Worker {self._names[address]} is refused. {reason}")

    def send(self, address: str, submission: Submission) -> Future[bytes]:
        executor = self.client.get_executor(workers=[address], pure=False)
        sent: Future[bytes] = executor.submit(worker.grade, self.run, pickle.dumps(submission))
        return sent

    def dismiss(self) -> None:
        """A worker that misses this forgets the run by itself."""
        with suppress(Exception):
            self.client.run(worker.leave, self.run, on_error="ignore")


def _difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    lines = [
        f"{name} is {theirs.get(name, 'absent')} there and {ours.get(name, 'absent')} here"
        for name in sorted({*ours, *theirs})
        if ours.get(name) != theirs.get(name)
    ]
    more = len(lines) - SHOWN_DIFFERENCES
    return "; ".join(lines[:SHOWN_DIFFERENCES] + [f"and {more} more"] * (more > 0))


class Dispatch:
    """A submission is in just one of `_fresh`, `_next` and `_running`, so it has one result."""

    def __init__(self, workers: Workers, submissions: Iterable[Submission], most: int) -> None:
        self.workers, self.most = workers, most
        self._fresh = iter(submissions)
        self._next = deque(islice(self._fresh, 1))
        self._running: dict[Future[bytes], tuple[str, Submission]] = {}
        self._tries: Counter[str] = Counter()
        self._given_up: list[str] = []

    def results(self) -> Iterator[Graded]:
        refreshed = -POLL_SECONDS
        while self._next or self._running:
            if time.monotonic() > refreshed + POLL_SECONDS:
                self.workers.refresh()
                refreshed = time.monotonic()
            self._hand_out()
            if not self._running:
                time.sleep(POLL_SECONDS)
            wait(self._running, POLL_SECONDS, FIRST_COMPLETED)
            finished = self._take_back()
            self._hand_out()
            yield from finished
        if self._given_up:
            raise UserError(
                f"The rest is graded and saved, but these failed {MOST_TRIES} times. "
                + " ".join(self._given_up)
            )

    def _hand_out(self) -> None:
        load = Counter(address for address, _ in self._running.values())
        for address, threads in self.workers.threads.items():
            for _ in range(threads - load[address]):
                if self._next and len(self._running) < self.most:
                    submission = self._next.popleft()
                    self._running[self.workers.send(address, submission)] = address, submission
                    if not self._next:
                        self._next.extend(islice(self._fresh, 1))

    def _take_back(self) -> list[Graded]:
        finished = []
        for future, (address, submission) in list(self._running.items()):
            if not future.done() and address in self.workers.threads:
                continue
            del self._running[future]
            if future.cancel() or future.cancelled():
                self._try_again(submission, "Its worker was lost.")
            elif (error := future.exception()) is None:
                finished.append(pickle.loads(future.result()))
            elif isinstance(error, Unfit):
                self.workers.refuse(address, str(error))
                self._next.append(submission)
            elif isinstance(error, NotJoined):
                self.workers.threads.pop(address, None)
                self._next.append(submission)
            else:
                self._try_again(submission, str(error))
        return finished

    def _try_again(self, submission: Submission, reason: str) -> None:
        self._tries[submission.student] += 1
        if self._tries[submission.student] < MOST_TRIES:
            self._next.append(submission)
        else:
            self._given_up.append(f"{submission.student!r}: {reason}")
