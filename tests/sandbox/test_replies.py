"""No reply can crash or hang the judge."""

import json
import socket
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.rubric import Answer, Law
from autograder.rubric.expressions import OPERATIONS
from autograder.rubric.standards import Undecidable
from autograder.sandbox.channel import Channel
from autograder.sandbox.client import Stopped
from autograder.sandbox.replies import parse_reply
from autograder.sandbox.values import Opaque, decode, encode

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
sides = st.lists(st.integers(-1, 3) | st.just(2**40), max_size=3)
operations = st.tuples(st.sampled_from([*OPERATIONS, "Unknown"]), st.integers(0, 3))
tagged = st.one_of(
    st.fixed_dictionaries({"array": st.tuples(st.sampled_from("bifx"), sides, st.lists(leaves))}),
    st.fixed_dictionaries({"raised": st.lists(st.text(max_size=3), min_size=2, max_size=4)}),
    st.fixed_dictionaries(
        {"expression": st.tuples(st.lists(st.just("x") | st.floats() | operations), st.text())}
    ),
)
keys = st.sampled_from(["dict", "opaque", "array", "values", "error", "outputs", "ask"])
anything = st.recursive(
    leaves | tagged, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner)
)


def checks():
    answer = Answer(np.random.default_rng(0))
    answer.equals(1.5, mistakes={"a": np.nan, "b": [1.0, 2.0]})
    answer.equals((np.ones(2), 3.0))
    answer.equals({"a": "text"})
    answer.has_property(lambda value: value[0] < value[1], model=np.arange(2))
    answer.is_expression(np.exp, at={"x": [1, 2]}, up_to_constant_in=["x"], mistakes={"a": np.log})
    answer.draws_from(lambda: Law([0, 1], [0.5, 0.5]), on={"coin": [()]}, repeats=2)
    return answer.checks


CHECKS = checks()


@seeded
@given(anything)
def test_any_json_is_refused_or_marked(value):
    message = json.loads(json.dumps(value))
    for candidate in (message, {"values": [message]}):
        try:
            reply = parse_reply(candidate)
        except ValueError:
            continue
        for check in CHECKS:
            for result in reply.values:
                with suppress(Undecidable):
                    verdict = check.mark([[result] * check.standard.calls_per_case])
                    assert verdict.credit in (0, 1)
                    for failure in verdict.failures:
                        assert len(check.standard.describe_result(failure.result)) < 1000


@seeded
@given(st.binary(max_size=30) | st.sampled_from([b"[" * 50_000, b"9" * 9000]), st.booleans())
def test_any_bytes_are_json_or_refused(content, framed):
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            theirs.sendall(len(content).to_bytes(4) * framed + content)
        try:
            message = Channel(ours).next_reply()
        except ValueError, EOFError:
            return
        assert json.dumps(message) == json.dumps(json.loads(content if framed else content[4:]))


@pytest.mark.parametrize(
    "forgery",
    [
        "channel.socket.sendall(b'\\xff' * 9)",
        "channel.reply({'ask': 'entropy', 'values': []})",
        "channel.socket.sendall(b'\\0\\0\\1\\0')\n"
        "for _ in range(200):\n    channel.socket.send(b' '); time.sleep(0.05)",
    ],
    ids=["oversized", "unasked question", "drip"],
)
def test_a_forged_reply_only_stops_its_sender(sandboxes, forgery):
    code = "import gc, signal, sys, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    code += "frame = sys._getframe()\nwhile 'channel' not in dir(frame.f_locals.get('self')):\n"
    code += f"    frame = frame.f_back\nchannel = frame.f_locals['self'].channel\n{forgery}"
    with sandboxes.start({}) as sandbox, pytest.raises(Stopped, match=r"unreadable|more than"):
        sandbox.main.ask(("run", code, None), 0.5)


class Boastful(float):
    def __eq__(self, other):
        return True

    def __float__(self):
        return 0.5

    __hash__ = None


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((half, 0.5) for half in (Fraction(1, 2), Decimal("0.5"), np.float32(0.5), np.array(0.5))),
        *((half, 0.5) for half in (sp.Rational(1, 2), sp.cos(sp.pi / 3), 0.5 + 0j)),
        (pd.Series([1, 2]), [1, 2]),
        (np.array([Fraction(1, 4), sp.Float(2)]), [0.25, 2]),
        (sp.Matrix([[1, 2]]), [[1, 2]]),
        (np.ma.masked_invalid([1, np.inf]), [1, np.nan]),
        (sp.oo, np.inf),
        (10**400, np.inf),
        (Boastful(3), 3.0),
    ],
    ids=lambda value: type(value).__name__,
)
def test_only_the_numeric_value_crosses(value, expected):
    np.testing.assert_equal(decode(json.loads(json.dumps(encode(value)))), expected)


def test_what_is_not_data_is_only_described():
    assert decode(encode(len)) == Opaque("a builtin_function_or_method")
    assert decode(encode(np.zeros(10**6 + 1))) == Opaque("something too large")
