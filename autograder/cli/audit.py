"""Test the tests. For each question: the model answer must earn full marks under 20 seeds; a blank,
a constant and an echo of the input must earn nothing; each named mistake must lose points and get
its own hint; and each sample answer must do what it says. Small changes to the model answer that
still earn full marks are listed for you to read, and do not fail the audit."""

import sys
from argparse import ArgumentParser, Namespace
lazy from dataclasses import replace

from autograder.cli import common
from autograder.errors import UserError
from autograder.reports.wording import counted
lazy from autograder.audit.assignment import audit
lazy from autograder.audit.findings import Findings
lazy from autograder.course.course import Course
lazy from autograder.course.plans import source_files
lazy from autograder.course.release import instructors_files, plan_from_source
lazy from autograder.course.samples import load_samples
lazy from autograder.reports.terminal import printable
lazy from autograder.sandbox.launch import WarmParent


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", nargs="?", metavar="ASSIGNMENT", help="default: all of them")
    common.add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    failed = []
    with common.warm_parent(arguments, arguments.assignment) as parent:
        course = common.load_course(arguments)
        assignments = course.chosen_assignments(arguments.assignment)
        for assignment in assignments:
            try:
                passed = _audit(course, assignment, parent)
            except UserError as error:
                print(f"autograder: {error}", file=sys.stderr)
                passed = False
            failed += [] if passed else [assignment]
    if len(assignments) > 1:
        print(f"To mend: {', '.join(failed)}." if failed else f"All {len(assignments)} pass.")
    return int(bool(failed))


def _audit(course: Course, assignment: str, parent: WarmParent) -> bool:

    print(assignment, flush=True)
    plan, samples = plan_from_source(course, assignment), load_samples(course.root, assignment)
    stubs = source_files(course, assignment)
    plan = replace(plan, files=stubs | instructors_files(course, assignment))
    found = []
    for findings in audit(plan, stubs, samples, parent):
        _print(findings)
        found.append(findings)
    print(f"{assignment} {_summary(found)}\n")
    return not any(findings.problems for findings in found)


def _print(findings: Findings) -> None:

    shown = findings.shown.copy()
    if findings.changes:
        caught = findings.changes - len(findings.survivors)
        shown.append(f"{caught} of {counted(findings.changes, 'change')} caught")
    verdict = "FAIL" if findings.problems else "ok"
    name = findings.name + " (no rubric)" * findings.is_ordinary
    lines = [f"  {verdict:4} {name}{': ' * bool(shown)}{', '.join(shown)}"]
    details = {"mend": findings.problems, "note": findings.notes, "survives": findings.survivors}
    lines += [f"         {label}: {line}" for label, each in details.items() for line in each]
    print(printable("\n".join(lines)), flush=True)


def _summary(found: list[Findings]) -> str:
    if not found:
        return "has no question that is marked automatically."
    problems = sum(len(findings.problems) for findings in found)
    verdict = f"fails: {counted(problems, 'thing')} to mend" if problems else "passes"
    summary = f"{verdict}, in {counted(len(found), 'question')}."
    if all(findings.is_ordinary for findings in found):
        summary += " It has no rubric, so its ordinary nbgrader tests were audited."
    if survivors := sum(len(findings.survivors) for findings in found):
        changes = counted(sum(findings.changes for findings in found), "change")
        summary += (
            f" Full marks survive {survivors} of {changes}: "
            "for each that breaks the statement, add an input that shows it."
        )
    return summary
