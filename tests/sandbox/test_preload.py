from autograder.sandbox.client import Sandboxes
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.policy import Policy
from autograder.sandbox.preload import Demand

TREE = "from sklearn.tree import DecisionTreeClassifier"


def test_a_library_that_two_students_import_is_there_for_the_next(value_of):
    found = []
    with WarmParent() as parent, Sandboxes(parent, Policy()) as sandboxes:
        for _ in range(2):
            sandboxes.expect("from scipy.integrate import quad")
            with sandboxes.start({}) as sandbox:
                code = "import sys\nresult = 'scipy.integrate' in sys.modules"
                found.append(value_of(sandbox, code))
    assert found == [False, True]


def test_students_cannot_choose_what_is_imported_outside_the_sandbox():
    demand = Demand()
    code = f"import scipy.conftest, sklearn.tree.tests, mine\n{TREE}"
    assert [demand.newly_common(code) for _ in range(3)] == [[], ["sklearn.tree"], []]


def test_a_library_that_few_import_is_left_to_them():
    demand = Demand()
    assert not any(demand.newly_common(TREE * (number % 200 == 0)) for number in range(1000))
