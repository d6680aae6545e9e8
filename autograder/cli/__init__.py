"""The command line: it parses, calls and prints.

Each command is a module with `add_arguments(parser)` and `run(arguments)`. They import the rest of
the package lazily, so that `--help` is quick and the warm parent starts before nbgrader loads.
"""

import argparse
import importlib
import re
import sys
from collections.abc import Sequence

from autograder.errors import UserError

COMMANDS = {
    "demo": "grade a simulated class, to see it all work",
    "init": "make a new course folder",
    "new": "add an assignment: a small notebook and rubric to edit",
    "audit": "test the rubrics before students meet them",
    "release": "check an assignment and make the students' version",
    "import": "take in a zip of submissions from Canvas or Moodle",
    "grade": "grade what is new or changed, in the sandbox",
    "watch": "grade and return feedback as students submit",
    "feedback": "write each student's feedback page",
    "report": "write one page on how the class did",
    "explain": "show staff why one student got their marks",
    "export": "write the grades as CSV, or for Canvas or Moodle",
}
NBGRADER_OPTION = re.compile(r"--[A-Z]\w*\.\w+=")


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    arguments = _parser(words).parse_args([w for w in words if not NBGRADER_OPTION.match(w)])
    arguments.nbgrader_options = [word for word in words if NBGRADER_OPTION.match(word)]
    try:
        return int(arguments.run(arguments))
    except (UserError, OSError) as error:
        print(f"autograder: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to finish the job.", file=sys.stderr)
        return 130


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder",
        description="Set and mark Jupyter assignments, on nbgrader.",
        epilog="`autograder COMMAND --help` tells more. Start with `autograder demo`.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in words[:1]:
            module = importlib.import_module(f"{__name__}.{name.replace('import', 'import_')}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
