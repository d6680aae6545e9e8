import os
import pwd

import pytest

from autograder.course.watch import inbox
from autograder.course.watch.inbox import Inbox

STAMP = "2027-01-02 12:00:00.000000 UTC"


@pytest.fixture
def said():
    return {}


@pytest.fixture
def box(tmp_path, said, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", -1)
    return Inbox(tmp_path, "ps", (), True, said.__setitem__)


def begin(box, student="ada", assignment="ps"):
    folder = box.folder / f"{student}+{assignment}+{STAMP}+xyz"
    folder.mkdir(0o755)
    return folder


def finish(folder):
    (folder / "timestamp.txt").write_text(STAMP)
    (folder / "submission_secret.txt").write_text("secret")
    folder.chmod(0o777)


def test_a_folder_is_given_once_and_only_when_its_copy_is_over(box, said, monkeypatch):
    folder = begin(box)
    finish(begin(box, assignment="ps2"))
    (folder / "ps.ipynb").write_text('{"cel')
    assert not box.arrivals()
    (folder / "timestamp.txt").write_text("2026-12-01 12:00:00.000000 UTC")  # an old attempt's
    (folder / "submission_secret.txt").write_text("old")
    monkeypatch.setattr(inbox, "ABANDONED_SECONDS", -1)
    assert not box.arrivals()
    assert "unfinished" in said[folder.name]
    finish(folder)
    assert [attempt.student for attempt in box.arrivals()] == ["ada"]
    assert not box.arrivals()


def test_stamps_alone_count_only_once_the_folder_is_quiet(box, monkeypatch):
    (begin(box) / "timestamp.txt").write_text(STAMP)
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 10_000)
    assert not box.arrivals()
    monkeypatch.setattr(inbox, "QUIET_SECONDS", -1)
    assert len(box.arrivals()) == 1


def test_links_and_unusable_names_are_refused(box, said, tmp_path_factory):
    for student in ("..", "", " ada", "a\x1bda"):
        finish(begin(box, student))
    finish(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    (box.folder / f"link+ps+{STAMP}").symlink_to(elsewhere)
    assert not box.arrivals()
    assert [line.startswith("not collected") for line in said.values()] == [True] * 5


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
def test_an_account_cannot_submit_under_another_id(box, said):
    for student in ("ada", "nobody"):
        finish(folder := begin(box, student))
        os.chown(folder, pwd.getpwnam("nobody").pw_uid, -1)
    assert [attempt.student for attempt in box.arrivals()] == ["nobody"]
    assert "the account nobody" in said[f"ada+ps+{STAMP}+xyz"]
    assert len(Inbox(box.folder, "ps", (), False, print).arrivals()) == 2
