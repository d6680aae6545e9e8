"""Judging one question against its rubric.

`look` comes while the notebook runs, and uses only practice inputs. `score` comes when all that
a student will see has been collected; from then on, only points and hints leave the sandbox.
"""

import hashlib
import pickle
import re
from collections.abc import Collection, Sequence
from typing import Any

from autograder.grading.result import Example, Mark
from autograder.grading.rubrics import Rubric
from autograder.grading.run import Moment, Run, values_of
from autograder.grading.stand_in import SolverFailed, StandIn
from autograder.rubric.check import Check, Failure, Group, Results, Verdict
from autograder.rubric.standards import show
from autograder.sandbox.values import Raised

ID_NAME = "student_id"
NO_ANSWER = "No answer was found: the name was not defined when its scoring cell was reached."
STILL_A_STUB = "No answer was found: the code still raises NotImplementedError."
FAILURES_KEPT = 3


class Attempt:
    def __init__(self, rubric: Rubric) -> None:
        self.rubric, self.name = rubric, rubric.question.name
        self.check = rubric.scoring
        self.entered_id: str | None = None  # for a question with the student's own numbers
        self.seen: Failure | None = None  # a failure that the student may be shown
        self.misleads = False  # its callers: it is wrong as it stands, or changes its arguments
        self._moment: Moment | None = None
        self._results: Results = []
        self._stopped = ""

    def look(self, run: Run) -> None:
        if self.check.is_function:
            self._practise(run)
            return
        if self.check.numbers:
            entered = run.read(ID_NAME)
            self.entered_id = str(entered) if isinstance(entered, str | int | float) else ""
            self.check = self.rubric.scoring.for_student(self.entered_id)
        self._results = [[run.read(self.name)]]
        self.seen = next(iter(self.check.failures(self.check.groups[0], self._results[0])), None)

    def _practise(self, run: Run) -> None:
        if self._moment:
            self._moment.finish()
        self._moment, self.seen = run.moment(), None
        for group in self.rubric.practice.groups:
            if failures := self.rubric.practice.failures(group, self._call(self._moment, group)):
                self.seen = min(failures, key=lambda each: len(pickle.dumps(each.case.arguments)))
                break

    @property
    def error(self) -> Raised | None:
        return self.seen.result if self.seen and isinstance(self.seen.result, Raised) else None

    @property
    def is_unanswered(self) -> bool:
        error = self.error
        return error is not None and (error.missing == self.name or self._is_stub)

    @property
    def _is_stub(self) -> bool:
        return self.error is not None and self.error.name == "NotImplementedError"

    def score(self, mark: Mark, misleading: Collection[str]) -> None:
        """Fill in the mark. `misleading` names the earlier functions that may spoil this one."""
        if self._moment:
            self._results = self._call_all(self._moment)
            if not self.seen and self._moment.is_fork and self.check.mark(self._results).failures:
                # Practice passed, so a file that a later cell changed may be to blame.
                self._moment.discard()
                self._results = self._call_all(self._moment)
        verdict = self.check.mark(self._results)
        self.misleads |= verdict.credit < 1
        lost = [name for name in self.rubric.question.uses if name in misleading]
        if verdict.credit < 1 and lost and (retried := self._retry(lost, verdict)):
            better, replaced = retried
            self.seen = None if better.credit > verdict.credit else self.seen
            verdict = better
            names = " and ".join(f"`{name}`" for name in sorted(replaced))
            mark.hints.append(
                f"Marked with the model's {names} in place of yours, so one mistake costs once."
            )
        if self._moment:
            self._moment.finish()
        mark.score = round(mark.points * verdict.credit, 6)
        if verdict.credit < 1:
            self._explain(mark, verdict)

    def _call(self, moment: Moment, group: Group, stand_in: StandIn | None = None) -> Sequence[Any]:
        request = ("call", self.name, group.calls, list(stand_in.solvers) if stand_in else [])
        reply = moment.ask(request, stand_in.respond if stand_in else None)
        self._stopped = reply.stopped
        self.misleads |= reply.changed_arguments
        return values_of(reply, len(group.calls))

    def _call_all(self, moment: Moment, stand_in: StandIn | None = None) -> Results:
        results: list[Sequence[Any]] = []
        stops: list[str] = []
        for group in self.check.groups:
            # One hang should not deny the other groups, but a function that always hangs is slow.
            if len(stops) == len(results) > 0 or len(stops) > 1:
                results.append([Raised("Skipped")] * len(group.calls))
                stops.append(stops[0])
            else:
                results.append(self._call(moment, group, stand_in))
                stops += [self._stopped] * bool(self._stopped)
        self._stopped = stops[0] if stops else ""
        return results

    def _retry(self, lost: list[str], first: Verdict) -> tuple[Verdict, set[str]] | None:
        """Judge again with the solver answering for the earlier functions; None unless better."""
        if not self._moment or (self.error and self.error.missing == self.name):
            return None
        solvers = {name: self.rubric.question.uses[name] for name in lost}
        inputs = [case.arguments for group in self.check.groups for case in group.cases]
        stopped = self._stopped
        with StandIn(solvers, inputs) as stand_in:
            try:
                results = self._call_all(self._moment, stand_in)
            except SolverFailed:
                self._stopped = stopped
                return None
        verdict = self.check.mark(results)
        forwards = all(
            stand_in.was_forwarded(case.arguments, result)
            for group, group_results in zip(self.check.groups, results, strict=True)
            for case, result in group.paired(group_results)
            if not isinstance(result, Raised)
        )
        is_better = (verdict.credit, bool(verdict.mistakes)) > (first.credit, bool(first.mistakes))
        if stand_in.asked and not forwards and is_better:
            return verdict, stand_in.asked
        self._stopped = stopped
        return None

    def _explain(self, mark: Mark, verdict: Verdict) -> None:
        if self.is_unanswered and not verdict.credit:
            mark.answered = False
            mark.hints.append(NO_ANSWER if not self._is_stub else STILL_A_STUB)
            return
        mark.mistakes = verdict.mistakes
        mark.hints += verdict.mistakes
        if self._stopped:
            mark.hints.append(self._stopped)
        elif not verdict.mistakes:
            advice = (self.seen and self.seen.misfit) or self.check.advice
            mark.hints += [advice] * bool(advice)
        if self.check.is_function:
            groups = dict.fromkeys(failure.group.name for failure in verdict.failures)
            mark.hints.append(f"Not right for: {'; '.join(groups)}.")
        elif not mark.hints:
            mark.hints.append("This is not the right answer.")
        if self.seen:
            # The right value is the whole answer, so only a function's is shown.
            mark.example = _example(self.name, self.check, self.seen, self.check.is_function)
        smallest = sorted(verdict.failures, key=lambda each: len(pickle.dumps(each.case.arguments)))
        mark.failures = [
            _example(self.name, self.check, failure, True) for failure in smallest[:FAILURES_KEPT]
        ]
        if not verdict.mistakes:
            mark.signature = _signature(self.check, verdict)


def _example(name: str, check: Check, failure: Failure, with_expected: bool) -> Example:
    arguments = [show(each) for each in failure.case.arguments]
    if check.is_function:
        call = f"{name}({', '.join(arguments + ['rng'] * (failure.group.repeats > 1))})"
    else:
        call = ", ".join(map(" = ".join, zip(check.numbers, arguments, strict=True)))
    expected = check.standard.describe(failure.case.expected) if with_expected else ""
    return Example(call, check.standard.describe_result(failure.result), expected)


def _signature(check: Check, verdict: Verdict) -> str:
    text = "".join(check.standard.describe_result(each.result) for each in verdict.failures[:6])
    rounded = re.sub(r"-?\d+\.\d+(e[-+]\d+)?", lambda number: f"{float(number[0]):.4g}", text)
    return hashlib.sha256(f"{len(verdict.failures)}{rounded}".encode(errors="replace")).hexdigest()[
        :16
    ]
