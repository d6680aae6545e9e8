"""One person's JupyterLab: a real server on loopback, with a home of its own."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import matplotlib

PATIENCE = 240  # seconds for any one step; only a failing test waits this long
QUIET_AND_LOCAL = {
    "ServerApp": {
        "ip": "127.0.0.1",
        "port": 0,
        "allow_root": True,
        "open_browser": False,
        "terminals_enabled": False,
        "jpserver_extensions": {"jupyter_lsp": False, "notebook": False},
    },
    "LabApp": {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
UNWANTED_PLUGINS = (
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension",
    "@jupyterlab/lsp-extension",
    "@jupyter-notebook/lab-extension",
    "@jupyter-widgets/jupyterlab-manager",
)


class Lab:
    def __init__(self, home, folder):
        self.home, self.token = home, secrets.token_hex(16)
        config = home / ".jupyter"
        (config / "labconfig").mkdir(parents=True)
        (config / "jupyter_server_config.json").write_text(json.dumps(QUIET_AND_LOCAL))
        (config / "labconfig/page_config.json").write_text(
            json.dumps(
                {"disabledExtensions": dict.fromkeys(UNWANTED_PLUGINS, True), "buildCheck": False}
            )
        )
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("JUPYTER", "IPYTHON", "XDG_"))
        }
        own = {"HOME": home, "JUPYTER_RUNTIME_DIR": home / "run", "JUPYTER_TOKEN": self.token}
        own["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # its list of fonts is slow to make
        with (home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab"],
                cwd=folder,
                env=inherited | own,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def log(self):
        return (self.home / "log").read_text()

    def address(self, path):
        """Waits until the server is listening."""
        deadline = time.monotonic() + PATIENCE
        while not (facts := "".join(map(Path.read_text, self.home.glob("run/jpserver-*.json")))):
            assert self.process.poll() is None, self.log()
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.1)
        return f"http://127.0.0.1:{json.loads(facts)['port']}/{path}?token={self.token}"


@contextmanager
def running_lab(home, folder):
    lab = Lab(home, folder)
    try:
        yield lab
    finally:
        print(lab.log())  # pytest shows it if the test fails
        lab.process.terminate()  # so that it stops its kernels
        try:
            lab.process.wait(30)
        except subprocess.TimeoutExpired:
            lab.process.kill()
            lab.process.wait()
