import pytest

from tests.assignments.bundled import ASSIGNMENTS
from tests.assignments.marking import faults_in


@pytest.mark.parametrize("assignment", ASSIGNMENTS[2::3])
def test_right_samples_earn_full_marks_and_each_mistake_its_hint(assignment, parent):
    assert list(faults_in(assignment, parent)) == []
