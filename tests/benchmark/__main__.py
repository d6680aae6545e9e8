"""Time whole commands on simulated classes, and print Markdown tables. Use an idle machine.

The sandbox is on, no two submissions are alike, and each timed run of a grader has a fresh copy of
its course. Scores are checked, and a wrong one fails its section. Times are by the wall clock.

A time marked ~ is scaled up from a sample, the first students of the same class. The command is
timed on one student for each of its processes and again on the sample, and the line through those
two times is extended to the class, so that start-up counts once. To time everything in full, make
the samples as large as the class.

Otter is timed if `otter` is on PATH, from an environment that has ipykernel, NumPy, SciPy and
Matplotlib.
"""

import argparse
import platform
import sys
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.course.course import put_scripts_on_path
from autograder.errors import UserError
from tests.benchmark.sections import LARGE_CLASS, OTTER_SAMPLE, REPEATS, Sections
from tests.benchmark.timing import BenchmarkError

NAMES = [name for name in vars(Sections) if not name.startswith("_")]


def parse():
    parser = argparse.ArgumentParser(
        "python -m tests.benchmark",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Through make: make bench BENCH='plain start --students 50'",
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(NAMES)} (default: all)")
    add("--assignment", action="append", metavar="NAME", help="only this one, in `assignments`")
    for option, default, meaning in (
        ("--students", 300, f"the class; `large` has {LARGE_CLASS} times as many"),
        ("--peer-sample", 10, "students for each nbgrader process"),
        ("--course-sample", 24, "students in `assignments`"),
    ):
        add(option, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(NAMES):
        parser.error(f"no section is named {unknown.pop()}: choose from {', '.join(NAMES)}")
    if min(options.students, options.peer_sample, options.course_sample) < 2:
        parser.error("a class or a sample needs at least 2 students")
    return options


def print_section(sections, name):
    facts = vars(sections) | {"otter_sample": OTTER_SAMPLE, "repeats": REPEATS}
    for sample in ("peer_sample", "course_sample", "otter_sample"):
        facts[sample] = min(facts[sample], sections.size)
    section = getattr(sections, name)
    method = " ".join(section.__doc__.format(large=LARGE_CLASS * sections.size, **facts).split())
    rows = section()
    print(f"\n## {name.capitalize()}\n\n{method}\n")
    for row in chain([heading := next(rows), ["---"] * len(heading)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def main():
    options = parse()
    put_scripts_on_path()
    with TemporaryDirectory(prefix="benchmark-") as folder:
        samples = options.peer_sample, options.course_sample
        sections = Sections(Path(folder), options.students, *samples, options.assignment)
        print(
            f"{sections.cores} cores ({platform.machine()}), Python {platform.python_version()}, "
            f"nbgrader {version('nbgrader')}. All students are simulated, and all graders' scores "
            "are checked. A figure marked ~ is scaled up from a sample.",
            flush=True,
        )
        failed = False
        for name in dict.fromkeys(options.sections or NAMES):
            try:
                print_section(sections, name)
            except (BenchmarkError, UserError) as error:
                print(f"\nFailed. {error}", flush=True)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
