"""Timing whole processes by the wall clock, and scaling a sample up to a class."""

import os
import subprocess
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SCRIPTS = Path(sysconfig.get_path("scripts"))
AUTOGRADER, NBGRADER = SCRIPTS / "autograder", SCRIPTS / "nbgrader"


class BenchmarkError(Exception):
    """A command failed or gave a wrong score, so its time means nothing."""


@dataclass(frozen=True)
class Time:
    seconds: float
    is_estimate: bool = False

    def __str__(self):
        digits = 0 if self.seconds >= 100 else 1 if self.seconds >= 10 else 2
        return f"{'~' * self.is_estimate}{self.seconds:,.{digits}f} s"

    def __truediv__(self, other):
        ratio = self.seconds / other.seconds
        estimate = "~" * (self.is_estimate or other.is_estimate)
        return f"{estimate}{ratio:.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f} times"


def timed(words, *folders, **environment):
    """Run the command in each folder, all at once, until the last one ends."""
    started = time.perf_counter()
    with ThreadPoolExecutor(len(folders)) as threads:
        list(threads.map(lambda folder: _run(words, folder, environment), folders))
    return Time(time.perf_counter() - started)


def _run(words, folder, environment):
    # Installed programs have their bytecode cached, and so should a checkout.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        command = " ".join(map(str, words))
        raise BenchmarkError(f"`{command}` failed:\n{(done.stdout + done.stderr)[-2000:]}")


def scaled(time_of, few, sample, size):
    """The time for `size` students, from the line through the times for `few` and for `sample`.

    So start-up counts once, as it would in a whole run. `time_of` takes a number of students.
    """
    if size <= sample:
        return time_of(size)
    start, whole = time_of(few).seconds, time_of(sample).seconds
    if whole <= start:
        raise BenchmarkError(
            f"{sample} students took no longer than {few}. Use an idle machine or a larger sample."
        )
    return Time(whole + (whole - start) / (sample - few) * (size - sample), is_estimate=True)


def median(times):
    return sorted(times, key=lambda each: each.seconds)[len(times) // 2]


def with_peak_memory(work):
    """The result of `work`, and the most bytes that its processes held together.

    It is read once a second, as proportional set size: a page that forks share counts once.
    """
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        while not wait([result], timeout=1).done:
            peak = max(peak, sum(map(_held, psutil.Process().children(recursive=True))))
    return result.result(), peak


def _held(process):
    with suppress(psutil.NoSuchProcess):
        try:
            return process.memory_full_info().pss
        except psutil.AccessDenied:
            return process.memory_info().rss
    return 0
