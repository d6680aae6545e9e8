"""Tell a Canvas gradebook from a Moodle worksheet."""

from pathlib import Path

from autograder.errors import UserError
from autograder.lms.canvas import CanvasGradebook
from autograder.lms.moodle import MoodleWorksheet
from autograder.lms.roster import Roster
from autograder.lms.sheets import readings


def read_roster(path: Path) -> Roster:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Give Canvas's gradebook or Moodle's worksheet.")
    for sheet in readings(path):
        for kind in (CanvasGradebook, MoodleWorksheet):
            if kind.recognises(sheet):
                if not (roster := kind(sheet)).people:
                    raise UserError(f"{path} lists no students. Download it again, unfiltered.")
                return roster
    raise UserError(
        f"{path} is neither a Canvas gradebook (columns Student and ID; from Grades, Export) nor "
        "a Moodle grading worksheet (columns Identifier and Grade; from the assignment's Download "
        "grading worksheet). Columns must be separated by commas, semicolons or tabs."
    )
