"""Reading a sandbox's reply, which may be anything at all."""

from dataclasses import dataclass, field
from typing import Any

from autograder.sandbox.values import Raised, decode


@dataclass
class Reply:
    """`outputs` is still raw JSON. `ask` names a function for which the judge should answer."""

    values: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    error: Raised | None = None
    missing_modules: list[str] = field(default_factory=list)
    ask: str = ""
    changed_arguments: bool = False
    timed_out: bool = False
    statement: int = 0  # where the cell was when it timed out
    stopped: str = ""  # why the grader stopped the code, in its own words
    size: int = 0  # in bytes


def parse_reply(message: Any) -> Reply:
    """Raises ValueError unless the message is a well-formed reply."""
    if not isinstance(message, dict):
        raise ValueError("the reply is malformed")
    values, outputs, modules = (
        message.get(key, []) for key in ("values", "outputs", "missing_modules")
    )
    error, ask = decode(message.get("error")), message.get("ask", "")
    if not (
        all(isinstance(each, list) for each in (values, outputs, modules))
        and all(isinstance(each, str) for each in (ask, *modules))
        and isinstance(error, Raised | None)
    ):
        raise ValueError("the reply is malformed")
    modules, changed = [name[:80] for name in modules[:20]], bool(message.get("changed_arguments"))
    return Reply(decode(values), outputs, error, modules, ask, changed)
