"""How one result is held against the solver's."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox.values import Expression, Opaque, Raised

RELATIVE, ABSOLUTE = 1e-6, 1e-9
SHOWN_ENTRIES, SHOWN_CHARACTERS = 30, 600
Arguments = tuple[Any, ...]


class Misfit(Exception):
    """A result of the wrong type or shape. The message is a hint for the student."""


class Undecidable(Exception):
    """A result that may be right, but that only a person can judge."""


class Standard:
    """Right means close to the solver's result. Subclasses mean other things by it."""

    calls_per_case = 1

    def __init__(self, within: float | None = None) -> None:
        # The slack keeps a result that is exactly `within` away from failing by rounding.
        self.relative, self.absolute = (0.0, within * 1.000001) if within else (RELATIVE, ABSOLUTE)

    def conform(self, result: Any, like: Any) -> Any:
        """The result as floats in the structure of `like`; raises Misfit if it has another."""
        if isinstance(like, tuple):
            if not isinstance(result, list | tuple | np.ndarray) or len(result) != len(like):
                raise Misfit(f"The result should have {len(like)} parts.")
            return tuple(self.conform(*pair) for pair in zip(result, like, strict=True))
        if isinstance(like, dict):
            if not isinstance(result, dict) or set(result) != set(map(str, like)):
                raise Misfit("The result should be a dict with the stated keys.")
            return {key: self.conform(result[str(key)], item) for key, item in like.items()}
        if like is None or isinstance(like, str):
            return result
        return _floats(result, np.shape(like))

    def accepts(self, value: Any, expected: Any, arguments: Arguments) -> bool:
        return self.resembles(value, expected)

    def resembles(self, value: Any, other: Any) -> bool:
        if isinstance(other, dict):
            return all(self.resembles(value[key], item) for key, item in other.items())
        if isinstance(other, tuple):
            return all(self.resembles(*pair) for pair in zip(value, other, strict=True))
        if other is None or isinstance(other, str):
            return type(value) is type(other) and value == other
        other = np.asarray(other, float)
        close = abs(value - other) <= self.absolute + self.relative * abs(other)
        return bool(((close & np.isfinite(other)) | (value == other)).all())

    def imitate(self, solved: Any, rng: np.random.Generator) -> list[Any]:
        """The results of an answer that behaves like a solver that gave `solved`."""
        return [solved]

    def describe(self, expected: Any) -> str:
        return show(expected)

    def describe_result(self, result: Any) -> str:
        return show(result)


class Requirement(Standard):
    """Right means that the rubric's own test passes."""

    def __init__(self, test: Callable[..., Any]) -> None:
        super().__init__(within=1e-3)  # for matching mistakes, which are often optimisers' results
        self.test = test

    def accepts(self, value: Any, expected: Any, arguments: Arguments) -> bool:
        return not is_broken(value) and bool(self.test(value, expected, *arguments))

    def describe(self, expected: Any) -> str:
        return f"{show(expected)}, or anything else that meets the statement"


def _floats(result: Any, shape: tuple[int, ...]) -> Any:
    wanted = f"an array of shape {shape}" if shape else "a single number"
    if not _is_numeric(result):
        raise Misfit(f"The result should be {wanted}.")
    try:
        array = np.array(result, float)
    except ValueError:
        raise Misfit(f"The result should be {wanted}; its parts differ in length.") from None
    if array.shape != shape:
        raise Misfit(f"The result should be {wanted}, but has shape {array.shape}.")
    return array[()]


def _is_numeric(result: Any) -> bool:
    if isinstance(result, list | tuple):
        return all(map(_is_numeric, result))
    return isinstance(result, int | float | np.ndarray | np.number | np.bool_)


def is_broken(result: Any) -> bool:
    """Whether a result is an exception, or holds NaN or an infinity."""
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return any(map(is_broken, result))
    return isinstance(result, Raised) or (_is_numeric(result) and not np.isfinite(result).all())


def show(value: Any) -> str:
    """A value as a person would like to read it."""
    match value:
        case Raised():
            text = f"raised {value}"
        case Opaque():
            text = value.description
        case Expression():
            text = value.text
        case np.ndarray() if value.ndim:
            text = np.array2string(
                value,
                separator=", ",
                threshold=SHOWN_ENTRIES,
                max_line_width=sys.maxsize,
                formatter={"all": show},
            ).replace("\n", "")
        case np.ndarray() | np.generic():
            text = show(value.item())
        case float():
            text = f"{value:.8g}"
        case list() | tuple():
            parts = [show(part) for part in value[:SHOWN_ENTRIES]]
            inner = ", ".join(parts + ["..."] * (len(value) > SHOWN_ENTRIES))
            text = f"[{inner}]" if isinstance(value, list) else f"({inner})"
        case _:
            text = repr(value)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + " ..."
