import json
import random

import pytest

from tests.grading.restore import damage
from tests.grading.restore.small_course import (
    ESSAY,
    REUSED,
    RIGHT,
    WRONG,
    answer,
    notebook_of,
    restore,
    restore_files,
    score,
)

POINTS = {"mean": 1, "spread": 2, "width": 4, "middle": 8}


def random_work(rng):
    """A notebook with each question right, wrong or blank, and the score that it deserves."""
    answers, deserved = {"why": ESSAY}, 0
    for name, points in POINTS.items():
        source = rng.choice([RIGHT, RIGHT, WRONG, {}]).get(name)
        answers |= {name: source} if source else {}
        deserved += points * (source == RIGHT[name])
    return notebook_of(answers=answers), deserved


def is_shown_to_marker(restored):
    is_answered = any(line in answer(restored, "why") for line in ESSAY.split("\n\n"))
    is_kept = all(any(line in c.source for c in restored.cells) for line in ESSAY.splitlines())
    return is_kept and (is_answered or bool(restored.flags))


@pytest.mark.parametrize("spoil", damage.CELL_DAMAGE + damage.NOTEBOOK_DAMAGE)
def test_one_kind_of_damage_keeps_the_score_and_the_written_answer(spoil):
    for seed in range(40):
        rng = random.Random(seed)
        notebook, deserved = random_work(rng)
        spoil(notebook, rng)
        restored = restore(notebook)
        assert score(restored) == deserved, seed
        assert is_shown_to_marker(restored), seed


def test_combined_damage_keeps_the_score():
    for seed in range(700):
        rng = random.Random(seed)
        notebook, deserved = random_work(rng)
        applied = damage.damage(notebook, rng)
        restored = restore_files(damage.hand_in(notebook, "summary", rng))
        assert score(restored) == deserved, (seed, applied)


@pytest.mark.parametrize("spoil", damage.CELL_DAMAGE + damage.NOTEBOOK_DAMAGE)
def test_questions_that_reuse_names_are_never_mixed_up(spoil):
    models = {cell.name: cell.model for cell in REUSED.cells if cell.is_answer}
    for seed in range(40):
        rng = random.Random(seed)
        answers = {name: rng.choice([model, "result = -1"]) for name, model in models.items()}
        notebook = notebook_of(REUSED, answers)
        spoil(notebook, rng)
        deserved = sum(2**n for n, name in enumerate(models) if answers[name] == models[name])
        assert score(restore(notebook, REUSED)) == deserved, seed


def test_junk_anywhere_in_the_file_never_raises():
    junk = [None, True, -1, 1e400, "", "\ud800\0", [], [[]], [None], {}, {"grade_id": []}]
    for seed in range(300):
        rng = random.Random(seed)
        notebook = notebook_of()
        damage.damage(notebook, rng)
        for _ in range(rng.randint(1, 12)):
            parent, key = notebook, rng.choice(list(notebook))
            while isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.85:
                parent = parent[key]
                key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            parent[key] = json.loads(json.dumps(rng.choice(junk)))
        for cell in restore(notebook).cells:
            cell.source.encode()
