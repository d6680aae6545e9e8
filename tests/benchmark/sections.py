"""What is measured. Each section gives a Markdown table, and its docstring says how."""

import shutil
from functools import cache, partial

from autograder.course.course import Course
from autograder.grading.pool import usable_cores
from autograder.simulation.course_copy import copy_course
from tests.benchmark import graders
from tests.benchmark.canvas_files import ARCHIVE, ROSTER, write_canvas_files
from tests.benchmark.classes import Classes
from tests.benchmark.plain_course import ASSIGNMENT, write_plain_course
from tests.benchmark.timing import (
    AUTOGRADER,
    NBGRADER,
    BenchmarkError,
    Time,
    median,
    scaled,
    timed,
    with_peak_memory,
)
from tests.courses import REPOSITORY

OTTER_SAMPLE, REPEATS, LARGE_CLASS = 3, 3, 10


class Sections:
    """Each public method is a section. It yields the rows of its table, the heading first."""

    def __init__(self, folder, students, peer_sample, course_sample, assignments):
        self.folder, self.size, self.chosen = folder, students, assignments
        self.peer_sample, self.course_sample = peer_sample, course_sample
        self.cores = usable_cores()
        # Several sections use the same runs.
        self._plain = cache(self._plain)
        self._autograder = cache(graders.with_autograder)
        self._nbgrader = cache(graders.with_nbgrader)

    def plain(self):
        """An ordinary nbgrader course, {size} students. nbgrader is timed on {peer_sample}
        students for each process, and Otter, which starts anew for each, on {otter_sample}."""
        return self._beside_peers(figures=False)

    def figures(self):
        """The same course and samples, with two figures in each notebook."""
        return self._beside_peers(figures=True)

    def assignments(self):
        """This repository's assignments, {size} students, of whom {course_sample} are timed. The
        limit includes the calls that the judge makes."""
        yield "Assignment", "`autograder grade`", "The limit", "Ratio", "Marks checked"
        course, root = Course.load(REPOSITORY), self._new_folder("assignments")
        copy_course(course, root)
        for name in map(course.find_assignment, self.chosen or course.assignments()):
            timed([AUTOGRADER, "release", name], root)
            classes = Classes(root, name)
            sample = max(self.course_sample, self.cores + 1)
            ours, limit = (
                scaled(partial(time_of, classes), self.cores, sample, self.size)
                for time_of in (self._grading_time, graders.at_the_limit)
            )
            checked = self._autograder(classes, min(sample, self.size))[2]
            yield name, ours, limit, ours / limit, checked

    def start(self):
        """From a cold start: a new process, and a course in which nothing is graded. Each time is
        the median of {repeats}."""
        yield "Work", "autograder", "nbgrader", "nbgrader takes"
        classes = self._plain(False)
        ours, theirs = (
            median([grade(classes, 1)[0] for _ in range(REPEATS)])
            for grade in (graders.with_autograder, graders.with_nbgrader)
        )
        yield "One submission", ours, theirs, theirs / ours
        ours, theirs = (
            median([timed([program, "--help"], classes.root) for _ in range(REPEATS)])
            for program in (AUTOGRADER, NBGRADER)
        )
        yield "`--help`", ours, theirs, theirs / ours

    def feedback(self):
        """Feedback for {size} students of the ordinary course, each program on its own grading.
        nbgrader is timed on {peer_sample}."""
        yield "Command", "Time", "Ratio"
        classes = self._plain(False)

        def time_of(words, folder, size):
            time = timed([*words, ASSIGNMENT], folder)
            _expect(size, folder.glob("feedback/*/*/*.html"), "feedback pages")
            return time

        def stock(size):
            folder = self._nbgrader(classes, size, 1)[1]
            return time_of([NBGRADER, "generate_feedback"], folder, size)

        graded = self._autograder(classes, self.size)[1]
        ours = time_of([AUTOGRADER, "feedback"], graded, self.size)
        theirs = scaled(stock, 1, self.peer_sample, self.size)
        yield "`autograder feedback`", ours, ""
        yield "`nbgrader generate_feedback`", theirs, theirs / ours

    def large(self):
        """{large:,} students of the ordinary course, all timed. Start-up is the same command on a
        class of one. Memory is that of all the grader's processes, sandboxes included."""
        yield "Work", "Result", "Compared"
        classes, size = self._plain(False), LARGE_CLASS * self.size
        usual = self._grading_time(classes, self.size)
        (time, folder, _), memory = with_peak_memory(lambda: self._autograder(classes, size))
        yield "`autograder grade`", time, f"{time / usual} that for {self.size}"
        yield "Its peak memory", f"{memory / 1e6:,.0f} MB", ""
        graded = {1: self._autograder(classes, 1)[1], size: folder}

        def again(command, size):
            return timed([AUTOGRADER, command, ASSIGNMENT], graded[size])

        for work, time_of in {
            "`autograder grade`, nothing changed": partial(again, "grade"),
            "`autograder report`": partial(again, "report"),
            "`autograder export`": partial(again, "export"),
            "`autograder import`, from Canvas": partial(_import_time, classes),
        }.items():
            start, time = (median([time_of(n) for _ in range(REPEATS)]) for n in (1, size))
            yield work, time, f"{time.seconds - start.seconds:+.2f} s over start-up"

    def _beside_peers(self, figures):
        yield "Grader", "Time", "Ratio to `autograder grade`"
        classes = self._plain(figures)
        ours = self._grading_time(classes, self.size)
        yield "`autograder grade`", ours, ""
        for label, processes in (("one process", 1), ("one per core", self.cores)):
            time_of = partial(self._nbgrader_time, classes, processes)
            theirs = scaled(time_of, processes, processes * self.peer_sample, self.size)
            yield f"`nbgrader autograde`, {label}", theirs, theirs / ours
        if shutil.which("otter"):
            sample = min(OTTER_SAMPLE, self.size)
            seconds = graders.with_otter(classes, sample).seconds * self.size / sample
            otter = Time(seconds, is_estimate=sample < self.size)
            yield "`otter run`, one process", otter, otter / ours
        else:
            yield "`otter run`", "not on PATH", ""
        limit = graders.at_the_limit(classes, self.size)
        yield "The limit: fork, then `exec` each cell", limit, limit / ours

    def _grading_time(self, classes, size):
        return self._autograder(classes, size)[0]

    def _nbgrader_time(self, classes, processes, size):
        return self._nbgrader(classes, size, processes)[0]

    def _plain(self, figures):
        """Released by stock nbgrader. Each grader then runs once untimed, to fill its caches."""
        root = self._new_folder("figures" if figures else "plain")
        write_plain_course(root, figures)
        timed([NBGRADER, "generate_assignment", ASSIGNMENT], root)
        classes = Classes(root, ASSIGNMENT)
        for grade in (graders.with_autograder, graders.with_nbgrader, graders.at_the_limit):
            grade(classes, 1)
        return classes

    def _new_folder(self, name):
        (root := self.folder / name / "course").mkdir(parents=True)
        return root


def _import_time(classes, size):
    folder = classes.copy_with([])
    write_canvas_files(folder, ASSIGNMENT, classes.students(size))
    time = timed([AUTOGRADER, "import", ASSIGNMENT, ARCHIVE, "--roster", ROSTER], folder)
    _expect(size, folder.glob("submitted/*/*/*.ipynb"), "imported notebooks")
    return time


def _expect(count, paths, what):
    if (found := len(list(paths))) != count:
        raise BenchmarkError(f"There are {found} {what}, not {count}.")
