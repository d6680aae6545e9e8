import pytest

from autograder.audit.changes import changes_to

CHANGED = {
    "y = a + b": ["y = a - b"],
    "y = (a  # - é\n  - b)": ["y = (a  # - é\n  + b)"],
    "y = 'é' * n": ["y = 'é' / n"],
    "y = -a": ["y = a"],
    "y = a and not b": ["y = a or not b", "y = a and b"],
    "y = a < b": ["y = a <= b", "y = a > b"],
    "y = 1": ["y = 0", "y = 2"],
    "y = 0.25": ["y = 0.5"],
    "y = True": ["y = False"],
    "y = f(a, b)": ["y = f(b, a)"],
    "%time f()\ny += a": ["%time f()\ny -= a"],
    "y = max(a, b)": [],
    "y = f(a, a)": [],
    "print(a + b)\nassert a < b": [],
    "y <- c(1, 2) %*% !": [],
}


@pytest.mark.parametrize("model", CHANGED)
def test_each_change_is_one_small_edit(model):
    assert [change.source for change in changes_to(model, "")] == CHANGED[model]


def test_given_lines_are_kept_but_parameters_are_swapped():
    given = "def f(p, q):\n    scale = 2\n"
    changes = changes_to(f"{given}    return p / q", f"{given}    raise NotImplementedError()")
    assert list(map(str, changes)) == [
        "line 1, `p, q` to `q, p`: def f(q, p):",
        "line 3, `/` to `*`: return p * q",
    ]
