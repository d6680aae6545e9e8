import os

import pytest

from autograder.course.course import put_scripts_on_path
from autograder.sandbox.confine import obstacle
from autograder.sandbox.launch import WarmParent


@pytest.fixture(scope="session", autouse=True)
def _scripts_on_path():
    put_scripts_on_path()
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def parent():
    """One warm parent for all the tests in a process. It skips them where no sandbox is had."""
    if reason := obstacle():
        pytest.skip(reason)
    with WarmParent() as warm:
        yield warm
