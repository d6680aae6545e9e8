"""Whether a rubric's named mistakes lose points, and are told apart."""

from collections.abc import Iterator, Mapping

from autograder.audit.findings import Findings
from autograder.audit.model import named_seeds
from autograder.grading.rubrics import SCORING_SEED
from autograder.rubric.check import Check


def audit_mistakes(checks: Mapping[int, Check], findings: Findings) -> None:
    seeds: dict[tuple[str, str], list[int]] = {}
    for seed, check in checks.items():
        for confusion in confusions(check):
            seeds.setdefault(confusion, []).append(seed)
    problems = []
    for (hint, outcome), where in seeds.items():
        line = f"The mistake {quoted(hint)} {outcome} under {named_seeds(where)}"
        if SCORING_SEED in where:
            problems.append(f"{line}. Add an input that tells them apart.")
        else:
            findings.notes.append(f"{line}, though not under the one that scores.")
    if count := len(checks[SCORING_SEED].mistakes):
        findings.record(f"{count} mistake{'s' * (count > 1)}", problems)


def quoted(hint: str) -> str:
    return f'"{hint if len(hint) <= 70 else hint[:67] + "..."}"'


def confusions(check: Check) -> Iterator[tuple[str, str]]:
    """Each hint that does not work as it should, with what happens to its mistake instead."""
    for hint in check.mistakes:
        verdict = check.mark(check.imitate(hint))
        if verdict.credit == 1:
            yield hint, "earns full marks"
        elif not verdict.mistakes:
            yield hint, "gets no hint"
        elif verdict.mistakes != [hint]:
            other = next(each for each in verdict.mistakes if each != hint)
            yield hint, f"is taken for {quoted(other)}"
