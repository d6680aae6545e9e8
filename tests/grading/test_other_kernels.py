"""A course in R runs on its real kernel, in the same sandbox."""

import socket

import pytest
from jupyter_client.kernelspec import find_kernel_specs

from tests.courses import SmallCourse, answer, scored

pytestmark = pytest.mark.skipif("ir" not in find_kernel_specs(), reason="IRkernel is not installed")
CELLS = [
    answer("double", "double <- function(x) 2 * x"),
    scored("double_test", 1, hidden="stopifnot(double(4) == 8)"),
    answer("half", "half <- function(x) x / 2"),
    scored("half_test", 2, "stopifnot(half(4) == 2)"),
    answer("refusals", "refusals <- 4"),
    scored("refusals_test", 4, "stopifnot(refusals == 4)"),
]
FULL = {"double_test": 1, "half_test": 2, "refusals_test": 4}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    kernel = {"name": "ir", "display_name": "R", "language": "R"}
    config = "c.ClearSolutions.code_stub = {'R': 'stop(\"No answer\")'}"
    return SmallCourse(tmp_path_factory.mktemp("course"), CELLS, "", config, kernel)


def test_right_and_wrong_answers(course, hand_in):
    hand_in(course, {"half": "half <- function(x) x\nplot(1:3)"})
    assert course.scores("ada") == FULL | {"half_test": 0}
    assert "image/png" in course.autograded("ada")


def test_a_crash_costs_only_its_question(course, hand_in):
    hand_in(course, {"half": "half <- function(x) tools::pskill(Sys.getpid(), 9)"})
    assert course.scores("ada") == FULL | {"half_test": 0}


def test_the_kernel_is_confined(course, hand_in):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = f"""
            fails <- function(attempt) inherits(try(attempt, silent = TRUE), "try-error")
            refusals <- 2 * fails(readLines("{course.root}/source/ps/ps.ipynb")) +
                2 * fails(socketConnection("127.0.0.1", {listener.getsockname()[1]}))
        """
        hand_in(course, {"refusals": attempts})
    assert course.scores("ada") == FULL
