"""Write the grades, with manual marks and late penalties, as a plain CSV file.

With --roster, fill in a copy of your Canvas gradebook or Moodle worksheet instead, and make the
zip that returns the feedback. Grades that are not final are listed by name.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from autograder.cli.common import add_course_arguments, load_course
from autograder.errors import UserError
from autograder.reports.wording import counted
lazy from autograder.lms.detection import read_roster
lazy from autograder.lms.exporting import export_plain, export_to_lms, feedback_zip
lazy from autograder.lms.notes import Notes

UPLOADING = {
    "Canvas": (
        "Grades, Import",
        "the assignment's Re-Upload Submissions. Canvas may show a page under the name of the "
        "student's own file: tell them to save it as .html",
    ),
    "Moodle": ("Upload grading worksheet", "Upload multiple feedback files in a zip"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="(default: all)")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="where to write it (default: in exports/)"
    )
    parser.add_argument(
        "--roster", metavar="CSV", type=Path, help="Canvas's gradebook or Moodle's worksheet"
    )
    parser.add_argument(
        "--column", metavar="TITLE", help="the assignment's title in Canvas, if not its name here"
    )
    parser.add_argument(
        "--provisional",
        action="store_true",
        help="also give the LMS the grades that are flagged or wait for a marker",
    )
    add_course_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.roster and not arguments.assignment:
        raise UserError("Name the assignment to fill in: autograder export ASSIGNMENT --roster CSV")
    if arguments.column and not arguments.roster:
        raise UserError("--column is a column of Canvas's gradebook. Give that file as --roster.")
    course = load_course(arguments)

    name = course.find_assignment(arguments.assignment) if arguments.assignment else ""
    notes, exports = Notes(), course.root / "exports"
    if not arguments.roster:
        # With no assignments at all, the search raises the error that says where we are.
        assignments = [name] if name else course.assignments() or [course.find_assignment("")]
        output = arguments.output or exports / f"{name or 'grades'}.csv"
        grades = export_plain(course, assignments, output, notes)
        print(f"Wrote {counted(grades, 'grade')} to {output}.")
    else:
        roster = read_roster(arguments.roster)
        output = arguments.output or exports / f"{name}-{roster.lms.lower()}.csv"
        grades, pages = export_to_lms(
            course, name, roster, arguments.column, arguments.provisional, output, notes
        )
        for_grades, for_pages = UPLOADING[roster.lms]
        print(f"Wrote {counted(grades, 'grade')} to {output}.")
        if grades:
            print(f"  In {roster.lms}, use {for_grades}.")
        if pages:
            print(f"Wrote {counted(pages, 'feedback page')} to {feedback_zip(output)}.")
            print(f"  In {roster.lms}, use {for_pages}.")
    print(notes, end="")
    return 0
