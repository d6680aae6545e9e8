import pytest

from tests.course.support import command  # noqa: F401


@pytest.fixture
def audited(command):  # noqa: F811
    """Runs `autograder audit`. `about` holds the lines of each question, by its name."""

    def run(course, *words):
        outcome = command(course.root, "audit", *words)
        outcome.about, name = {}, None
        for line in outcome.out.splitlines():
            if line.startswith(("  ok ", "  FAIL ")):
                name = line.split()[1].rstrip(":")
            if line.startswith("  "):
                outcome.about[name] = outcome.about.get(name, "") + line.strip() + "\n"
        return outcome

    return run
