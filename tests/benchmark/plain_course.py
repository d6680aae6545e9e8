"""An ordinary nbgrader course, with assert-style tests and no rubric, that any grader can mark.

It has five short functions in NumPy and SciPy, each followed by a test and by a cell of everyday
work. With figures, two of those cells also draw.
"""

from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from autograder.course.samples import samples_path
from tests.courses import answer, cell, locked, notebook_text, scored

ASSIGNMENT = "numerics"
SETUP = "import numpy as np\nfrom scipy import integrate, linalg, optimize, stats\n"


@dataclass(frozen=True)
class Question:
    name: str
    points: int
    parameters: str
    right: str
    wrong: str
    visible: str
    hidden: str
    afterwards: str
    figure: str = ""

    def definition(self, body):
        return f"def {self.name}({self.parameters}):\n{indent(body, '    ')}\n"


QUESTIONS = [
    Question(
        "standardise",
        points=1,
        parameters="x",
        right="return (x - x.mean()) / x.std()",
        wrong="return (x - x.mean()) / x.var()",
        visible="assert standardise(np.arange(4.0)).shape == (4,)",
        hidden="x = np.arange(9.0) ** 2\nassert np.allclose(standardise(x), stats.zscore(x))",
        afterwards="heights = np.random.default_rng(1).normal(170, 9, 50_000)\n"
        "print(np.percentile(heights, [5, 50, 95]).round(1))",
        figure="plt.hist(heights, bins=20)\nplt.xlabel('height')\nplt.show()",
    ),
    Question(
        "arc_length",
        points=2,
        parameters="slope, a, b",
        right="return integrate.quad(lambda x: np.hypot(1, slope(x)), a, b)[0]",
        wrong="return integrate.quad(lambda x: 1 + abs(slope(x)), a, b)[0]",
        visible="assert np.isclose(arc_length(lambda x: 0, 0, 2), 2)",
        hidden="assert np.isclose(arc_length(np.sinh, 0, 1), np.sinh(1))",
        afterwards="integrate.quad(lambda x: np.exp(-x * x), -np.inf, np.inf)",
    ),
    Question(
        "decay_rate",
        points=3,
        parameters="t, y",
        right="return optimize.curve_fit(lambda t, a, k: a * np.exp(-k * t), t, y)[0][1]",
        wrong="return -np.polyfit(t, y, 1)[0]",
        visible="assert decay_rate(np.arange(3.0), np.array([4.0, 2.0, 1.0])) > 0",
        hidden="for k in (0.3, 0.8, 1.7):\n    t = np.linspace(0, 4, 30)\n"
        "    assert np.isclose(decay_rate(t, 5 * np.exp(-k * t)), k)",
        afterwards="hours = np.linspace(0, 10, 120)\n"
        "level = np.exp(-hours / 3 + np.random.default_rng(2).normal(0, 0.1, 120))\n"
        "stats.linregress(hours, np.log(level))",
        figure="plt.plot(hours, level, '.')\nplt.xlabel('hours')\nplt.ylabel('level')\nplt.show()",
    ),
    Question(
        "slowest_frequency",
        points=2,
        parameters="stiffness",
        right="return np.sqrt(linalg.eigvalsh(stiffness)[0])",
        wrong="return linalg.eigvalsh(stiffness)[0]",
        visible="assert np.isclose(slowest_frequency(np.eye(2)), 1)",
        hidden="chain = 2 * np.eye(20) - np.eye(20, k=1) - np.eye(20, k=-1)\n"
        "assert np.isclose(slowest_frequency(chain), 2 * np.sin(np.pi / 42))",
        afterwards="linalg.solve(linalg.hilbert(5), np.ones(5))",
    ),
    Question(
        "eccentric_anomaly",
        points=2,
        parameters="mean, e",
        right="return optimize.brentq(lambda x: x - e * np.sin(x) - mean, -1, 8)",
        wrong="return mean + e * np.sin(mean)",
        visible="assert np.isclose(eccentric_anomaly(1.0, 0.0), 1)",
        hidden="for x in (0.5, 2.0, 4.0):\n"
        "    assert np.isclose(eccentric_anomaly(x - 0.6 * np.sin(x), 0.6), x)",
        afterwards="print(optimize.minimize_scalar(np.cos, bounds=(0, 6)).x)",
    ),
]


def write_plain_course(root: Path, figures: bool):
    cells = [
        cell("# Numerical methods", kind="markdown"),
        cell('student_id = ""'),
        locked("setup", SETUP + "import matplotlib.pyplot as plt" * figures),
    ]
    samples = ""
    for each in QUESTIONS:
        solution = f"### BEGIN SOLUTION\n{each.right}\n### END SOLUTION"
        cells += [
            cell(f"Write `{each.name}({each.parameters})`.", kind="markdown"),
            answer(each.name, each.definition(solution)),
            scored(f"{each.name}_test", each.points, each.visible, each.hidden),
            cell(each.afterwards),
            *([cell(each.figure)] if figures and each.figure else []),
        ]
        samples += f"[[{each.name}.wrong]]\ncode = '''\n{each.definition(each.wrong)}'''\n"
    for path, text in {
        root / "nbgrader_config.py": "c.CourseDirectory.course_id = 'plain'\n",
        root / "source" / ASSIGNMENT / f"{ASSIGNMENT}.ipynb": notebook_text(cells),
        samples_path(root, ASSIGNMENT): samples,
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
