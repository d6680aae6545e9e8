"""Whether a rubric's named mistakes lose points, and are told apart."""

from collections.abc import Iterator

from autograder.rubric.check import Check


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
