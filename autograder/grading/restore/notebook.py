"""Restore one notebook against its master, step by step."""

from autograder.grading.restore.blueprint import Blueprint
from autograder.grading.restore.copies import settle_copies
from autograder.grading.restore.definitions import find_definitions, retype_answers
from autograder.grading.restore.draft import Draft
from autograder.grading.restore.identify import match_likeness, match_metadata, match_text
from autograder.grading.restore.locked import overwrite_locked
from autograder.grading.restore.merges import separate_assertions, separate_merges, separate_prose
from autograder.grading.restore.placement import lower_early_tests, put_back_missing, raise_stubs
from autograder.grading.restore.position import find_by_position
from autograder.grading.restore.reading import Submitted
from autograder.grading.restore.rebinding import sees_wrong_binding, sort_as_master
from autograder.grading.restore.sequence import is_in_master_order, run_after_prerequisites
from autograder.grading.restore.splits import join_splits
from autograder.grading.restore.stubs import find_stand_ins, reset_blank_answers, silence_stubs

# Surer evidence comes first, and narrows down where the later steps have to guess.
STEPS = (
    join_splits,
    match_text,
    separate_merges,
    match_likeness,
    separate_prose,
    settle_copies,
    retype_answers,
    overwrite_locked,
    find_definitions,
    find_by_position,
    separate_assertions,
    silence_stubs,
    reset_blank_answers,
    find_stand_ins,
)


def restore_notebook(blueprint: Blueprint, cells: list[Submitted]) -> Draft:
    draft = match_metadata(blueprint, cells)
    for step in STEPS:
        step(draft)
    draft.is_recognised = any(piece.slot for piece in draft.pieces)
    has_changed = put_back_missing(draft)
    has_changed |= raise_stubs(draft)
    if has_changed or not is_in_master_order(draft):
        _put_in_order(draft)
    return draft


def _put_in_order(draft: Draft) -> None:
    lower_early_tests(draft)
    run_after_prerequisites(draft)
    if sees_wrong_binding(draft):
        sort_as_master(draft)
        raise_stubs(draft)
        run_after_prerequisites(draft)
