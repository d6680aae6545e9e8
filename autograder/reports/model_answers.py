"""The instructor's own answers, for staff to set beside a student's."""

import json

from autograder.course.course import Course
from autograder.course.masters import source_notebooks
from autograder.errors import UserError
from autograder.grading.inert import inert_text

ModelAnswers = dict[tuple[str, str], str]  # by the names of the notebook and the scoring cell


def model_answers(course: Course, assignment: str) -> ModelAnswers:
    """The code of each answer cell in `source/`, without its lines of comment."""
    found = {}
    for path in source_notebooks(course, assignment):
        try:
            cells = json.loads(path.read_bytes()).get("cells", ())
        except ValueError as error:
            raise UserError(f"{path} is damaged: {error}. Restore it and try again.") from error
        for cell in cells:
            marks = cell["metadata"].get("nbgrader", {})
            if marks.get("solution") and cell["cell_type"] == "code":
                lines = inert_text(cell["source"]).splitlines()
                code = (line for line in lines if line.strip()[:1] not in ("", "#"))
                found[path.stem, f"{marks['grade_id']}_test"] = "\n".join(code)
    return found
