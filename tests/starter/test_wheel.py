import shutil
import subprocess
import sys
from zipfile import ZipFile

from tests.courses import REPOSITORY


def test_the_wheel_holds_the_whole_engine_and_none_of_the_answers(tmp_path):
    for folder in ("autograder", "solutions", "source"):
        litter = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(REPOSITORY / folder, tmp_path / folder, ignore=litter)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / file, tmp_path)
    engine = {path for path in (tmp_path / "autograder").rglob("*") if path.is_file()}
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)

    with ZipFile(*tmp_path.glob("dist/*.whl")) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist() if ".dist-info/" not in name}
    assert {tmp_path / name for name in packed} == engine
    assert "autograder/starter/templates/notebook.ipynb" in packed
    assert "autograder/reports/templates/feedback.html.j2" in packed
    solvers = b"\n".join(path.read_bytes() for path in tmp_path.glob("solutions/solver/*.py"))
    formulas = [line.strip() for line in solvers.splitlines() if b" return " in line]
    telling, everything = [line for line in formulas if len(line) > 40], b"".join(packed.values())
    assert telling
    assert not [line for line in telling if line in everything]
