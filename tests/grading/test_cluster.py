import shutil
import sys
from dataclasses import replace

import psutil
import pytest

from autograder.course.session import grade_assignment
from autograder.sandbox.usage import is_alive
from tests.course.support import DOUBLE, JUDGED, RUBRIC, WRONG, command, recorded  # noqa: F401
from tests.courses import SmallCourse
from tests.grading.dask_cluster import Cluster, wait_for

distributed = pytest.importorskip("distributed")
SOLVER = """
from pathlib import Path
FACTOR = int(Path(__file__).with_name("factor.txt").read_text())
def double(x):
    return FACTOR * x
"""
SNOOP = """
import os, pathlib
folder = pathlib.Path({folder!r})
for name in ("open.txt", "key.pem", "dask.yaml", "scratch/dask-scratch-space/spilled"):
    try:
        (folder / name).read_bytes()
        print("read", name)
    except PermissionError:
        print("denied", name)
print("variables", [name for name in os.environ if "DASK" in name])
"""


@pytest.fixture
def cluster(tmp_path, parent):
    import dask.config

    if not (shutil.which("openssl") and shutil.which("linux32")):
        pytest.skip("openssl and linux32 are needed")
    (tmp_path / "cluster").mkdir()
    made = Cluster(tmp_path / "cluster")
    try:
        made.start_scheduler()
        settings = dask.config.merge(dask.config.get("distributed.comm"), made.settings)
        with (
            dask.config.set({"distributed.comm": settings}),
            distributed.Client(made.address, set_as_default=False) as made.client,
        ):
            yield made
    finally:
        made.close()


def make_course(folder, config=""):
    course = SmallCourse(folder, JUDGED, RUBRIC, config)
    course.write("solutions/solver.py", SOLVER)
    course.write("solutions/factor.txt", "2")
    return course


@pytest.mark.filterwarnings("ignore:Mismatched versions")
def test_scores_are_the_local_ones_though_workers_die_and_unfit_ones_join(
    tmp_path,
    cluster,
    parent,
    command,  # noqa: F811
):
    from autograder.grading.cluster.client import grade_on_cluster

    cluster.start_worker("one")
    cluster.start_worker("two")
    # Dask's own files lie in a folder that students are allowed to read.
    course = make_course(tmp_path / "course", f"c.Autograder.readable = ['{cluster.folder}']")
    answers = [DOUBLE, WRONG, "", "import os\nos._exit(1)"] * 3
    for number, code in enumerate(answers):
        course.submit(f"s{number}", {"double": f"import time\ntime.sleep(0.2)\n{code}"})
    course.submit("snoop", {"double": SNOOP.format(folder=str(cluster.folder))})
    local = shutil.copytree(course.root, tmp_path / "local")
    assert command(local, "grade", "ps").status == 0

    cluster.client.wait_for_workers(2)
    for name in ("open.txt", "scratch/dask-scratch-space/spilled"):
        (cluster.folder / name).touch()
    (other := tmp_path / "other/numpy-0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: numpy\nVersion: 0.1\n")
    said, results, orphans = [], [], []

    def with_no_course_there(plan, *rest):
        return grade_on_cluster(
            cluster.address, None, said.append, replace(plan, home="/no"), *rest
        )

    def disturbed(graded, _):
        for each in graded:
            results.append(each.student)
            if len(results) == 2:
                orphans.extend(psutil.Process(cluster.processes["one"].pid).children(True))
                cluster.kill("one")
                cluster.start_worker("stale", PYTHONPATH=str(other.parent))
                cluster.start_worker("open", before=["linux32"])
                wait_for(lambda: cluster.names() == {"two", "stale", "open"})
            yield each

    grade_assignment(course.load(), "ps", with_no_course_there, progress=disturbed)
    assert sorted(results) == course.load().students_in("submitted", "ps")
    assert recorded(course.root) == recorded(local)
    assert course.scores("s0") == {"double_test": 4}
    about = {line.split()[1]: line for line in said}
    assert "is gone" in about["one"]
    assert "refused. Its packages differ: numpy is 0.1 there" in about["stale"]
    assert "refused. Student code cannot be confined" in about["open"]
    seen = course.autograded("snoop")
    for line in ("read open.txt", "denied key.pem", "denied dask.yaml", "denied scratch"):
        assert line in seen
    assert "variables []" in seen
    assert orphans
    assert not psutil.Process(cluster.processes["two"].pid).children()
    wait_for(lambda: not any(is_alive(each.pid) for each in orphans))

    cluster.kill("two")
    cluster.kill("open")
    wait_for(lambda: cluster.names() == {"stale"})
    refused = command(course.root, "grade", "ps", "--force", "--scheduler", cluster.address)
    assert refused.status == 1
    assert "Every worker was refused: stale" in refused.err


def test_a_missing_dask_or_a_bad_address_is_explained(tmp_path, command, monkeypatch):  # noqa: F811
    course = make_course(tmp_path)
    course.submit("ada")
    words = course.root, "grade", "ps", "--scheduler", "nonsense://127.0.0.1:1"
    assert "Check the address" in command(*words).err
    for module in ("autograder.cli.grade", "autograder.grading.cluster.client"):
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`cluster` extra" in command(*words).err
