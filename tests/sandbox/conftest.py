import textwrap

import pytest

from autograder.sandbox.client import Sandboxes
from autograder.sandbox.policy import Policy


@pytest.fixture(scope="module")
def sandboxes(parent):
    with Sandboxes(parent, Policy()) as made:
        yield made


@pytest.fixture
def value_of():
    def run(sandbox, code, seconds=30):
        """Run a cell that assigns `result`, and return that."""
        reply = sandbox.main.ask(("run", textwrap.dedent(code), None), seconds)
        assert reply.error is None, reply.outputs
        return sandbox.main.ask(("read", "result"), seconds).values[0]

    return run
