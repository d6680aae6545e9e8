"""The model notebook, run once, with a fork of it for each answer that is tried."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from autograder.grading.handed_in import with_model_answers
from autograder.grading.master import Cell, Master
from autograder.grading.notebook import NotebookGrader
from autograder.grading.result import NotebookResult
from autograder.grading.rubrics import Rubrics
from autograder.grading.run import Run
from autograder.grading.submission import Plan
from autograder.sandbox.client import Process, Sandboxes, Stopped


class Trunk(Run):
    def __init__(
        self,
        plan: Plan,
        rubrics: Rubrics,
        sandboxes: Sandboxes,
        master: Master,
        files: Mapping[str, bytes],
    ) -> None:
        super().__init__(sandboxes, files, plan.limits, plan.kernels.get(master.name))
        self.master, self.rubrics = master, rubrics
        self._place = 0

    def advance_to(self, place: int) -> None:
        """Run the cells before this one, as grading would, but judge none."""
        cells = [
            Cell(cell.kind, with_model_answers(cell), None if self.rubrics.for_cell(cell) else cell)
            for cell in self.master.cells[self._place : place]
        ]
        self._place, self.seconds_left = place, self.limits.notebook_seconds
        NotebookGrader(cells, self, self.rubrics, NotebookResult(self.master.name)).run_cells()

    @contextmanager
    def branch(self, cell_seconds: float | None = None) -> Iterator[Branch]:
        self.seconds_left = self.limits.notebook_seconds
        fork, files = self._fork(), self.files_now()
        try:
            with Branch(self, fork, cell_seconds) as branch:
                yield branch
        finally:
            if fork:
                self._clear_away(fork, files)

    def _fork(self) -> Process | None:
        with suppress(Stopped):
            return None if self.kernel else self._live_main().fork(self.limits.cell_seconds)
        return None

    def _clear_away(self, fork: Process, files: Mapping[str, bytes]) -> None:
        fork.close()
        if fork.sandbox.is_open:
            # Unreaped forks would count against the sandbox's limit on tasks.
            with suppress(Stopped):
                reap = f"__import__('os').waitpid({fork.pid}, 0);"
                self.ask(fork.sandbox.main, ("run", reap, None))
        if self.files_now() != files:  # forks share a folder, and the next must find it as it was
            fork.sandbox.close()


class Branch(Run):
    """A run that starts where the trunk stands: in a fork of it or, failing that, a replay."""

    def __init__(self, trunk: Trunk, fork: Process | None, cell_seconds: float | None) -> None:
        limits = trunk.limits
        if fork and cell_seconds:
            limits = replace(limits, cell_seconds=min(cell_seconds, limits.cell_seconds))
        super().__init__(trunk.sandboxes, trunk.files, limits, trunk.kernel)
        self._steps, self._main = [replace(step) for step in trunk._steps], fork

    def end_moments(self) -> None:
        while self._moments:
            self._moments.pop().finish()

    def __exit__(self, *_: object) -> None:
        self.end_moments()
        super().__exit__()
