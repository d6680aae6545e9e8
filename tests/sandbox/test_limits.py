"""Each runaway here is bounded, so that a guard that fails harms nothing."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from autograder.sandbox import usage
from autograder.sandbox.client import Sandboxes, Stopped
from autograder.sandbox.policy import Policy

SMALL = Policy(memory_bytes=400 * 2**20, disk_bytes=8 * 2**20, max_tasks=12)
RUNAWAYS = {
    "memory": "a = [b'x' * 2**26 + b'%d' % n for n in range(10)]",
    "processes": "for _ in range(20):\n    subprocess.Popen(['sleep', '9'])",
    "threads": "for _ in range(20):\n    threading.Timer(9, int).start()",
    "MB or": "for n in range(8):\n    open(f'f{n}', 'wb').write(bytes(2**21))",
    "files": "kept = [tempfile.TemporaryFile() for _ in range(8)]\n"
    "for file in kept:\n    file.write(bytes(2**21))",
}


def eventually(condition):
    return any(condition() or time.sleep(0.02) for _ in range(1000))


@pytest.mark.parametrize("word", RUNAWAYS)
def test_a_runaway_is_stopped_and_named(parent, word):
    code = f"import subprocess, tempfile, threading, time\n{RUNAWAYS[word]}\ntime.sleep(9)"
    with Sandboxes(parent, SMALL) as sandboxes, sandboxes.start({}) as sandbox:
        with pytest.raises(Stopped, match=word) as caught:
            sandbox.main.ask(("run", code, None), 30)
        assert caught.value.over_limit


def test_forks_that_share_memory_are_not_charged_twice(parent, value_of):
    with Sandboxes(parent, SMALL) as sandboxes, sandboxes.start({}) as sandbox:
        value_of(sandbox, "big = b'x' * 2**27\nresult = 0")
        assert all(sandbox.main.fork(30) for _ in range(4))
        assert sandbox.status()[0] == ""


def test_a_slow_cell_is_interrupted_and_its_process_lives_on(sandboxes, value_of):
    with sandboxes.start({}) as sandbox:
        reply = sandbox.main.ask(("run", "import time\nresult = 1\ntime.sleep(20)", None), 0.3)
        assert (reply.timed_out, reply.statement) == (True, 2)
        assert value_of(sandbox, "pass") == 1


def test_no_process_or_file_is_left_behind(sandboxes, value_of):
    code = """
        import subprocess
        shell = "(sleep 30 >/dev/null & echo $!)"
        result = int(subprocess.check_output(shell, shell=True, start_new_session=True))
    """
    with sandboxes.start({}) as sandbox:
        daemon = value_of(sandbox, code)
        assert usage.is_alive(daemon)
    assert eventually(lambda: not usage.is_alive(daemon) and not Path(sandbox.folder).exists())


def test_time_spent_queuing_for_a_core_is_not_counted(sandboxes, value_of):
    core = {min(os.sched_getaffinity(0))}
    hog = f"import os, time\nos.sched_setaffinity(0, {core})\nwhile time.process_time() < 20: pass"
    work = f"""
        import os, time
        os.sched_setaffinity(0, {core})
        start, wall = time.process_time(), time.monotonic()
        while time.process_time() < start + 0.25:
            pass
        result = time.monotonic() - wall
    """
    # Linux shares a core fairly between sessions first.
    hogs = [subprocess.Popen([sys.executable, "-c", hog], start_new_session=True) for _ in range(4)]
    try:
        with sandboxes.start({}) as sandbox:
            assert value_of(sandbox, work, seconds=0.9) > 0.9
    finally:
        for process in hogs:
            process.kill()
            process.wait()


def test_output_is_capped(sandboxes):
    code = "for _ in range(5000):\n    print('x' * 1000)\n    display('y' * 10_000)"
    with sandboxes.start({}) as sandbox:
        reply = sandbox.main.ask(("run", code, None), 30)
    assert reply.error is None
    assert "Output truncated" in str(reply.outputs)


def test_only_regular_files_come_out(sandboxes, value_of, tmp_path):
    (tmp_path / "secret").write_text("secret")
    code = f"""
        import os
        os.symlink("{tmp_path}/secret", "file")
        os.symlink("{tmp_path}", "folder")
        os.mkfifo("pipe")
        os.mkdir("out")
        result = open("out/a.txt", "w").write("a")
    """
    with sandboxes.start({}) as sandbox:
        value_of(sandbox, code)
        assert sandbox.files(1000) == {"out/a.txt": b"a"}
        value_of(sandbox, f"os.rename('../work', '../old'); os.symlink('{tmp_path}', '../work')")
        assert sandbox.files(1000) == {}
