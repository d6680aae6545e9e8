import json

import numpy as np
import pandas as pd
import pytest

from autograder.rubric import Answer
from autograder.rubric.check import pick
from autograder.sandbox.values import decode, encode


def is_right(given, expected, **options):
    answer = Answer(np.random.default_rng(0))
    answer.equals(expected, **options)
    return answer.checks[0].mark([[decode(json.loads(json.dumps(encode(given))))]]).credit == 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (1 + 9e-7, 1.0),
        (-1e-10, 0.0),
        (np.inf, np.inf),
        (2 + 0j, 2),
        ((1, 2), np.array([1, 2])),
        (pd.Series([1, 2], index=[5, 3]), np.array([1, 2])),
        (np.array([1, 2]), (1, 2)),
        ([[1, 2], 3], (np.array([1, 2]), 3)),
        ({1: 0.5}, {1: 0.5}),
    ],
    ids=str,
)
def test_right(given, expected):
    assert is_right(given, expected)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (1 + 2e-6, 1.0),
        (np.nan, 0.0),
        (1e308, np.inf),
        (-np.inf, np.inf),
        (2 + 1j, 2),
        ("2", 2),
        (1, np.array([1, 1])),
        ([[1], [2]], np.array([1, 2])),
        ([1, [2]], np.array([1, 2])),
        (np.ma.array([1, 2], mask=[0, 1]), np.array([1, 2])),
        ({1: 0.5, 2: 0}, {1: 0.5}),
    ],
    ids=str,
)
def test_wrong(given, expected):
    assert not is_right(given, expected)


def test_within_is_absolute_and_includes_its_edge():
    assert is_right(0.301, 0.3, within=1e-3)
    assert not is_right(1000.002, 1000, within=1e-3)


def test_own_numbers_ignore_case_and_spaces_and_spread_over_the_options():
    assert pick(" Zoë\tK ", "n", range(10**9)) == pick("zoëk", "n", range(10**9))
    assert {pick(f"s{number}", "n", range(7)) for number in range(100)} == set(range(7))
