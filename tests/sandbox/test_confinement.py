"""Every attempt is aimed at a file, process or loopback listener that the test itself made."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from autograder.sandbox import landlock
from autograder.sandbox.client import SandboxError, Sandboxes
from autograder.sandbox.policy import Policy, is_library, readable_paths
from autograder.sandbox.proof import prove
from tests.courses import REPOSITORY

PRELUDE = """
import ctypes, fcntl, os, resource, shutil, signal, socket, subprocess
libc = ctypes.CDLL(None, use_errno=True)
def call(number, *arguments):
    if (result := libc.syscall(number, *arguments)) < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result
def works(attempt):
    try:
        eval(attempt)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True
"""
ESCAPES = [
    "open(secret).read()",
    "open(secret, 'a').write('x')",
    "os.listdir(folder)",
    "os.remove(secret)",
    "os.rename(secret, 'mine')",
    "os.link(secret, 'mine')",
    "(os.symlink(secret, 'link'), open('link').read())",
    "open(folder + '/new', 'w')",
    "os.truncate(secret, 0)",
    "os.open(secret, os.O_ACCMODE)",
    "os.open(shared, os.O_RDONLY | os.O_TRUNC)",
    "os.truncate(shared, 0)",
    "open(shared, 'a')",
    "os.getxattr(secret, 'user.note')",
    "subprocess.run(['cat', secret], check=True)",
    "os.listdir('../..')",
    "open(f'/proc/{pid}/environ').read()",
    "open(f'/proc/{pid}/cmdline').read()",
    "open(f'/proc/{pid}/root{secret}').read()",
    "os.kill(pid, signal.SIGTERM)",
    "subprocess.run(['sh', '-c', f'kill {pid}'], check=True)",
    "call(424, call(434, pid, 0), signal.SIGTERM, None, 0)",  # pidfd_send_signal, pidfd_open
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    "resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, 3))",
    "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "os.sched_setaffinity(pid, {0})",
    "socket.create_connection(('127.0.0.1', port), 1)",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "socket.socket(socket.AF_UNIX).connect(folder + '/service')",
    "socket.socketpair(type=socket.SOCK_DGRAM)",
    "call(425, 1, ctypes.create_string_buffer(120))",  # io_uring_setup
    "os.setuid(1)",
]


@pytest.fixture
def canaries(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    secret, shared = folder / "secret.txt", tmp_path / "shared.txt"
    secret.write_text("secret")
    shared.write_text("shared")
    with (
        subprocess.Popen(["sleep", "60"]) as bystander,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX) as service,
    ):
        service.bind(f"{folder}/service")
        service.listen()
        paths = {"folder": str(folder), "secret": str(secret), "shared": str(shared)}
        yield paths | {"pid": bystander.pid, "port": listener.getsockname()[1]}
        was_alive = bystander.poll() is None
        bystander.kill()
    assert was_alive


@pytest.mark.parametrize("version", [None, 4, 1], ids=["this kernel", "Linux 6.8", "Linux 5.13"])
def test_code_cannot_get_out(parent, canaries, value_of, version):
    version = version and min(version, landlock.version())
    policy = Policy(readable=(canaries["shared"],), landlock_version=version)
    before = os.stat(canaries["secret"])  # noqa: PTH116
    with Sandboxes(parent, policy) as sandboxes, sandboxes.start({}) as sandbox:
        prove(sandboxes)
        attempts = [*ESCAPES, "open(shared).read()"]
        code = f"{PRELUDE}\nglobals().update({canaries})\nresult = [*filter(works, {attempts})]\n"
        code += "os.chmod(secret, 0o777); os.utime(secret, (0, 0)); os.chown(secret, -1, -1)"
        assert value_of(sandbox, code) == ["open(shared).read()"]
    after = os.stat(canaries["secret"])  # noqa: PTH116
    assert (after.st_mode, after.st_ctime_ns) == (before.st_mode, before.st_ctime_ns)
    assert Path(canaries["shared"]).read_text() == "shared"


@pytest.mark.parametrize("version", [None, 4])
def test_code_can_stop_its_own_children(parent, value_of, version):
    code = """
        import multiprocessing, subprocess
        child = subprocess.Popen(["sleep", "20"])
        child.terminate()
        with multiprocessing.Pool(2) as pool:
            result = [child.wait(), pool.map(abs, [-1, -2])]
    """
    policy = Policy(landlock_version=version and min(version, landlock.version()))
    with Sandboxes(parent, policy) as sandboxes, sandboxes.start({}) as sandbox:
        assert value_of(sandbox, code) == [-15, [1, 2]]


def test_sandboxes_share_nothing(sandboxes, value_of):
    draw = "import random, numpy\nresult = [random.random(), numpy.random.rand()]"
    with sandboxes.start({"answer.py": b"1"}) as first, sandboxes.start({}) as second:
        assert not set(value_of(first, draw)) & set(value_of(second, draw))
        attempts = [f"open('{first.folder}/work/answer.py')", f"os.kill({first.leader}, 0)"]
        assert value_of(second, f"{PRELUDE}\nresult = [*filter(works, {attempts})]") == []


def test_the_graders_environment_descriptors_and_checkout_are_absent(sandboxes, value_of):
    code = f"""{PRELUDE}
import sys
result = [
    "PYTEST_CURRENT_TEST" in os.environ or "PYTEST_VERSION" in os.environ,
    sum(works(f"os.fstat({{n}})") for n in range(3, 200)),
    works("open('{REPOSITORY}/solutions/solver/bayes.py')"),
    any(name.startswith(("solutions", "nbgrader")) for name in sys.modules),
    "CapEff:\\t0000000000000000" in open("/proc/self/status").read(),
]"""
    with sandboxes.start({}) as sandbox:
        # Its channel, its pipe to the warden and its own output file.
        assert value_of(sandbox, code) == [False, 3, False, False, True]


def test_the_proof_fails_for_a_sandbox_that_does_not_hold(parent):
    with (
        Sandboxes(parent, Policy(confined=False)) as sandboxes,
        pytest.raises(SandboxError, match=r"read a file.*use the network.*--no-sandbox"),
    ):
        prove(sandboxes)


def test_a_machine_without_landlock_is_refused_with_the_way_out(sandboxes, monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)
    with pytest.raises(SandboxError, match=r"no Landlock.*WSL2"):
        prove(sandboxes)


def test_a_course_inside_a_readable_folder_is_cut_out_of_it(tmp_path):
    for name in ("course/.venv/lib", "course/solutions", "data"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "alias").symlink_to(tmp_path / "course")
    readable = (str(tmp_path), f"{tmp_path}/course/.venv/lib")
    paths = readable_paths(Policy(secrets=(f"{tmp_path}/course",), readable=readable))
    ours = [Path(path) for path in paths if path.startswith(str(tmp_path))]
    assert ours == [tmp_path / "course/.venv/lib", tmp_path / "data"]


def test_a_course_on_the_import_path_is_no_library(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    assert not is_library(str(tmp_path))
    assert not is_library(f"{tmp_path}/solutions")
    assert is_library(f"{tmp_path}/.venv/lib/python3.15/site-packages")


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_it_holds_for_an_ordinary_user():
    script = """
from autograder.sandbox.client import Sandboxes, Policy
from autograder.sandbox.launch import WarmParent
from autograder.sandbox.proof import prove
with WarmParent() as parent, Sandboxes(parent, Policy()) as sandboxes:
    prove(sandboxes)
    with sandboxes.start({}) as sandbox:
        sandbox.main.ask(("run", "import os, time\\nresult = os.getuid()", None), 30)
        print(sandbox.main.ask(("read", "result"), 30).values)
        try:
            sandbox.main.ask(("run", "os.mkdir('d', 0)\\ntime.sleep(20)", None), 30)
        except Exception as error:
            print(error)
"""
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 65534, 65534)
        as_nobody = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": home}
        as_nobody["env"] = {"HOME": home, "TMPDIR": home}
        try:
            subprocess.run([sys.executable, "-c", "import autograder"], check=True, **as_nobody)
        except PermissionError, subprocess.CalledProcessError:
            pytest.skip("an ordinary user cannot read this Python")
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, **as_nobody)
        assert done.stderr == b""
        assert done.stdout == b"[65534]\nmade a folder that cannot be read\n"
        assert not list(Path(home).glob("autograder-*"))
