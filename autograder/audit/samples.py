"""Whether each sample answer does what its file says of it."""

from collections.abc import Iterator

from autograder.audit.bench import Bench
from autograder.audit.mistakes import quoted
from autograder.simulation.samples import Sample, Samples


def sample_problems(bench: Bench, samples: Samples, student: str = "") -> Iterator[str]:
    for kind, fault_of in (("right", _fault_of_right), ("wrong", _fault_of_wrong)):
        for number, sample in enumerate(getattr(samples, kind), 1):
            if fault := fault_of(bench, sample, student):
                yield f"The sample [[{bench.exercise.name}.{kind}]] number {number} {fault}"


def _fault_of_right(bench: Bench, sample: Sample, student: str) -> str:
    trial = bench.mark(bench.exercise.answered_by(sample.code), student)
    if not trial.is_full:
        return f"{trial.earns}. {trial.why} Mend the sample or, if it is right, the marking."
    if trial.self_check:
        return f"fails the self-check with {trial.self_check}. Let every right answer pass it."
    return ""


def _fault_of_wrong(bench: Bench, sample: Sample, student: str) -> str:
    trial = bench.mark(bench.exercise.answered_by(sample.code), student)
    if trial.is_full:
        return "earns full marks. Add an input on which it goes wrong."
    if trial.held:
        return f"is not marked. {trial.why}"
    got = " and ".join(map(quoted, trial.mistakes)) or "no named hint"
    if sample.hint is None and trial.mistakes:
        return f"has no `hint`, but gets {got}. Give it that hint if it makes that mistake."
    if sample.hint and not any(sample.hint in hint for hint in trial.mistakes):
        return f"should get {quoted(sample.hint)}, but gets {got}. Mend the sample or the mistake."
    return ""
