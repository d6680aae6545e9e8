"""A real `dask scheduler` and its workers, on loopback, speaking TLS."""

import json
import os
import subprocess
import sys
import time

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
PATIENCE_SECONDS = 300


def wait_for(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.1)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.key, self.certificate = folder / "key.pem", folder / "certificate.pem"
        make = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=grading".split()  # noqa: SIM905
        files = "-keyout", self.key, "-out", self.certificate
        subprocess.run([*make, *files], check=True, capture_output=True)
        pair = {"key": str(self.key), "cert": str(self.certificate)}
        roles = dict.fromkeys(("scheduler", "worker", "client"), pair)
        self.settings = {"require-encryption": True, "tls": roles | {"ca-file": pair["cert"]}}
        (folder / "dask.yaml").write_text(json.dumps({"distributed": {"comm": self.settings}}))

    def _start(self, name, *words, before=(), **environment):
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*before, sys.executable, "-m", "dask", *words, *LOOPBACK, "--protocol", "tls"],
                cwd=self.folder / "start",
                env=os.environ | {"DASK_CONFIG": str(self.folder / "dask.yaml")} | environment,
                stdout=log,
                stderr=log,
            )

    def start_scheduler(self):
        (self.folder / "start").mkdir()
        file = self.folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
        text = wait_for(lambda: file.exists() and file.read_text())
        self.address = json.loads(text)["address"]

    def start_worker(self, name, **options):
        words = "--name", name, "--nthreads", "1", "--local-directory", self.folder / "scratch"
        self._start(name, "worker", self.address, "--no-nanny", *words, **options)

    def names(self):
        return {each["name"] for each in self.client.scheduler_info()["workers"].values()}

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def close(self):
        for name in list(self.processes):
            self.kill(name)
