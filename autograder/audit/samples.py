"""Whether each sample answer does what its file says of it."""

from collections.abc import Callable, Iterator

from autograder.audit.bench import Trial
from autograder.audit.exercises import Answers, Exercise
from autograder.audit.mistakes import quoted
from autograder.course.samples import Sample, Samples


def sample_problems(
    exercise: Exercise, samples: Samples, mark: Callable[[Answers, bool], Trial]
) -> Iterator[str]:
    """`mark` takes the answers, and whether to run the self-check."""
    for kind, listed in (("right", samples.right), ("wrong", samples.wrong)):
        for number, sample in enumerate(listed, 1):
            trial = mark(exercise.answered_by(sample.code), kind == "right")
            fault = _fault_of_right(trial) if kind == "right" else _fault_of_wrong(trial, sample)
            if fault:
                yield f"The sample [[{exercise.name}.{kind}]] number {number} {fault}"


def _fault_of_right(trial: Trial) -> str:
    if not trial.is_full:
        return f"{trial.earns}. {trial.why} Mend the sample or, if it is right, the marking."
    if trial.self_check:
        return f"fails the self-check with {trial.self_check}. Let every right answer pass it."
    return ""


def _fault_of_wrong(trial: Trial, sample: Sample) -> str:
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
