"""A question's inputs with the solver's results, and the marking of an answer's results."""

import copy
import hashlib
import math
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from autograder.rubric.standards import Arguments, Misfit, Standard, is_broken
from autograder.sandbox.values import Raised

Solver = Callable[..., Any]
# For each group, the results of its calls in order.
Results = Sequence[Sequence[Any]]
UNANSWERED = ("NotImplementedError", "NameError")
NO_MATCH, LOOSE_MATCH, EXACT_MATCH = 0, 1, 2


@dataclass(frozen=True)
class Mistake:
    """A wrong solver. `recognise(result, *arguments)` stands in for closeness where it fails."""

    wrong: Any
    recognise: Callable[..., Any] | None = None
    credit: float = 0.0


def units(wrong: Any) -> Mistake:
    """A pure mistake of units, which earns half."""
    return Mistake(wrong, credit=0.5)


@contextmanager
def _quietly() -> Iterator[None]:
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


@dataclass
class Case:
    arguments: Arguments
    expected: Any
    _wrong: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def solved(cls, solver: Solver, arguments: Arguments) -> Case:
        with _quietly():
            return cls(arguments, solver(*copy.deepcopy(arguments)))

    def under(self, hint: str, mistake: Mistake) -> Any:
        """What the wrong solver gives, worked out when first needed."""
        if hint not in self._wrong:
            try:
                self._wrong[hint] = Case.solved(mistake.wrong, self.arguments).expected
            except (ArithmeticError, ValueError, IndexError) as error:
                self._wrong[hint] = Raised.of(error)
        return self._wrong[hint]


@dataclass
class Group:
    name: str
    cases: list[Case]
    is_edge: bool = False
    repeats: int = 1
    seed: int = 0

    @cached_property
    def calls(self) -> list[bytes]:
        """Each call's arguments, pickled apart so that an answer may change them."""
        if self.repeats == 1:
            return [pickle.dumps(case.arguments) for case in self.cases]
        seeds = np.random.default_rng(self.seed).integers(
            2**63, size=len(self.cases) * self.repeats
        )
        cases = (case for case in self.cases for _ in range(self.repeats))
        return [
            pickle.dumps((*case.arguments, _NewGenerator(int(seed))))
            for case, seed in zip(cases, seeds, strict=True)
        ]

    def paired(self, results: Sequence[Any]) -> list[tuple[Case, Any]]:
        """Each case with its result: for a random answer, a list of them or the first exception."""
        if self.repeats > 1:
            runs = [results[at : at + self.repeats] for at in range(0, len(results), self.repeats)]
            results = [next((r for r in run if isinstance(r, Raised)), run) for run in runs]
        return list(zip(self.cases, results, strict=True))


@dataclass(frozen=True)
class _NewGenerator:
    """Unpickles as a Generator, in a fifth of the bytes and time of a pickled one."""

    seed: int

    def __reduce__(self) -> tuple[Any, ...]:
        return np.random.default_rng, (self.seed,)


@dataclass(frozen=True)
class Failure:
    group: Group
    case: Case
    result: Any
    misfit: str = ""


@dataclass(frozen=True)
class Verdict:
    credit: float
    failures: list[Failure]
    mistakes: list[str]


@dataclass(frozen=True)
class Check:
    """What one call on `Answer` asks for. A value is checked as a single case."""

    standard: Standard
    solver: Solver
    groups: list[Group]
    mistakes: Mapping[str, Mistake]
    advice: str
    is_function: bool
    numbers: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def for_student(self, student_id: str) -> Check:
        return self.for_numbers(tuple(pick(student_id, *named) for named in self.numbers.items()))

    def for_numbers(self, numbers: Arguments) -> Check:
        return replace(self, groups=[Group("", [Case.solved(self.solver, numbers)])])

    def failures(self, group: Group, results: Sequence[Any]) -> list[Failure]:
        with _quietly():
            found = [self._failure(group, *pair) for pair in group.paired(results)]
        return [failure for failure in found if failure]

    def mark(self, results: Results) -> Verdict:
        failures = [self.failures(*pair) for pair in zip(self.groups, results, strict=True)]
        passed = [not each for each in failures]
        credit = self._share(passed)
        hints: list[str] = []
        unexplained = {index for index, ok in enumerate(passed) if not ok}
        for hint, matched in self._matching_mistakes(results) if unexplained else []:
            if explained := {index for index in unexplained if matched[index]}:
                hints.append(hint)
                unexplained -= explained
                credit = max(credit, self.mistakes[hint].credit * self._share(matched))
        return Verdict(credit, [failure for each in failures for failure in each], hints)

    def imitate(self, hint: str | None = None) -> Results:
        """The results of an answer that makes one named mistake, or none."""
        rng = np.random.default_rng(0)

        def solved(case: Case) -> Any:
            return case.under(hint, self.mistakes[hint]) if hint else case.expected

        return [
            [result for case in group.cases for result in self.standard.imitate(solved(case), rng)]
            for group in self.groups
        ]

    def _failure(self, group: Group, case: Case, result: Any) -> Failure | None:
        if isinstance(result, Raised):
            return Failure(group, case, result)
        try:
            value = self.standard.conform(result, case.expected)
        except Misfit as misfit:
            return Failure(group, case, result, str(misfit))
        right = self.standard.accepts(value, case.expected, case.arguments)
        return None if right else Failure(group, case, result)

    def _share(self, passed: Sequence[bool]) -> float:
        ordinary = any(ok and not g.is_edge for g, ok in zip(self.groups, passed, strict=True))
        return sum(passed) / len(passed) if ordinary else 0.0

    def _matching_mistakes(self, results: Results) -> list[tuple[str, list[bool]]]:
        """The mistakes that match on all ordinary groups, with the groups matched; best first."""
        ranked = []
        for hint in self.mistakes:
            matches: list[int] = []
            for group, group_results in zip(self.groups, results, strict=True):
                matches.append(self._match_group(hint, group, group_results))
                if not matches[-1] and not group.is_edge:
                    break
            else:
                rank = (sum(map(bool, matches)), sum(matches))
                ranked.append((rank, hint, list(map(bool, matches))))
        ranked.sort(key=lambda entry: entry[0], reverse=True)
        return [(hint, matched) for _, hint, matched in ranked]

    def _match_group(self, hint: str, group: Group, results: Sequence[Any]) -> int:
        weakest = EXACT_MATCH
        with _quietly():
            for case, result in group.paired(results):
                if not (weakest := min(weakest, self._match(hint, group, case, result))):
                    break
        return weakest

    def _match(self, hint: str, group: Group, case: Case, result: Any) -> int:
        mistake = self.mistakes[hint]
        wrong = case.under(hint, mistake)
        if isinstance(result, Raised):
            return LOOSE_MATCH if is_broken(wrong) and result.name not in UNANSWERED else NO_MATCH
        try:
            value = self.standard.conform(
                result, case.expected if isinstance(wrong, Raised) else wrong
            )
        except Misfit:
            return NO_MATCH
        if not isinstance(wrong, Raised) and self.standard.resembles(value, wrong):
            return EXACT_MATCH
        right = self._failure(group, case, result) is None
        imitation = self.standard.imitate(wrong, np.random.default_rng(0))
        if self._failure(group, *replace(group, cases=[case]).paired(imitation)[0]) is None:
            return EXACT_MATCH if right else NO_MATCH  # the mistake does no harm here
        if right:
            return NO_MATCH
        if is_broken(wrong) and is_broken(value):
            return EXACT_MATCH if _has_nan(wrong) and _has_nan(value) else LOOSE_MATCH
        recognised = mistake.recognise and mistake.recognise(value, *case.arguments)
        return LOOSE_MATCH if recognised else NO_MATCH


def _has_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def plain_id(student_id: object) -> str:
    return "".join(str(student_id).split()).casefold()


def pick(student_id: str, name: str, options: Sequence[Any]) -> Any:
    """The same choice as `pick` makes in the student's notebook."""
    digest = hashlib.sha256(f"{plain_id(student_id)}/{name}".encode(errors="replace")).digest()
    return options[int.from_bytes(digest, "big") % len(options)]
