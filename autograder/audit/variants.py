"""Every set of numbers that a by-hand question can give a student."""

import math
import random
from collections.abc import Iterable
from itertools import chain, combinations, islice, product
from typing import Any

from autograder.audit.findings import Findings
from autograder.audit.mistakes import confusions, quoted
from autograder.grading.rubrics import describe_fault
from autograder.rubric.check import Check
from autograder.rubric.standards import Arguments, is_broken, show

MAX_VARIANTS = 20_000
GUESSED_VARIANTS, GUESSES = 200, 20
MOST_GUESSED = 0.5  # the share of students whom one guess may serve


def audit_variants(check: Check, findings: Findings) -> None:
    total = math.prod(map(len, check.numbers.values()))
    faults: dict[str, list[Arguments]] = {}
    sound: list[Check] = []
    for numbers in _variants(check, total):
        try:
            variant = check.for_numbers(numbers)
            found = _faults(variant)
        except Exception as error:
            found = [f"The rubric fails with {describe_fault(error)}"]
        for fault in found:
            faults.setdefault(fault, []).append(numbers)
        if not found:
            sound.append(variant)
    tried = f"all {total:,}" if total <= MAX_VARIANTS else f"{MAX_VARIANTS:,} of {total:,}"
    problems = [
        f"{fault} for {len(where):,} of the sets of numbers, such as {_named(check, where[0])}. "
        "Narrow the options, in the rubric and in the notebook."
        for fault, where in faults.items()
    ]
    findings.record(f"{tried} variants", problems)
    if sound and (share := _best_guess(sound)) > MOST_GUESSED:
        findings.problems.append(
            f"One guess is right for {share:.0%} of students. "
            "Widen the options, or ask for more digits."
        )


def _variants(check: Check, total: int) -> Iterable[Arguments]:
    options = list(check.numbers.values())
    if total <= MAX_VARIANTS:
        return product(*options)
    # Trouble lies most often at the ends of the ranges, so those come first.
    ends = product(*((each[0], each[-1]) for each in options))
    rng = random.Random(0)
    drawn = (tuple(map(rng.choice, options)) for _ in range(MAX_VARIANTS))
    return islice(chain(ends, drawn), MAX_VARIANTS)


def _faults(variant: Check) -> list[str]:
    (case,) = variant.groups[0].cases
    if is_broken(case.expected):
        return ["The right answer is not a finite number"]
    wrong = [case.under(*named) for named in variant.mistakes.items()]
    if _are_far_apart(variant, [case.expected, *wrong]):
        return []
    return [f"The mistake {quoted(hint)} {outcome}" for hint, outcome in confusions(variant)]


def _are_far_apart(variant: Check, values: list[Any]) -> bool:
    """The judge is asked only about close calls, since there are thousands of variants."""
    if any(mistake.credit >= 1 for mistake in variant.mistakes.values()):
        return False
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
        return False
    margin = 2 * (variant.standard.absolute + variant.standard.relative * max(map(abs, values)))
    return all(abs(one - other) > margin for one, other in combinations(values, 2))


def _best_guess(variants: list[Check]) -> float:
    """The share of students served by a classmate's answer, or an echo of their own numbers."""
    some = random.Random(0).sample(variants, min(len(variants), GUESSED_VARIANTS))
    cases = [variant.groups[0].cases[0] for variant in some]
    guesses = [[case.expected] * len(some) for case in cases[:GUESSES]]
    guesses += map(list, zip(*(case.arguments for case in cases), strict=True))
    return max(
        sum(
            not each.failures(each.groups[0], [result])
            for each, result in zip(some, guess, strict=True)
        )
        for guess in guesses
    ) / len(some)


def _named(check: Check, numbers: Arguments) -> str:
    return ", ".join(f"{name} = {show(n)}" for name, n in zip(check.numbers, numbers, strict=True))
