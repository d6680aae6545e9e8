"""One submission in, one result out. The local pool and a cluster both call this."""

from autograder.grading.autograded import autograded_notebook
from autograder.grading.notebook import NotebookGrader
from autograder.grading.restore import restore_submission
from autograder.grading.result import NotebookResult
from autograder.grading.rubrics import Rubrics
from autograder.grading.run import Run
from autograder.grading.submission import SECRET, TIMESTAMP, Graded, Plan, Submission
from autograder.sandbox.client import Sandboxes
from autograder.sandbox.files import overlay


def grade_submission(
    plan: Plan, rubrics: Rubrics, sandboxes: Sandboxes, submission: Submission
) -> Graded:
    graded = Graded(submission.student)
    restored = restore_submission(plan.masters, submission.files, plan.limits.notebook_bytes)
    for master in plan.masters:
        if submission.notebooks is not None and master.name not in submission.notebooks:
            continue
        notebook = restored[master.name]
        result = NotebookResult(master.name, repairs=notebook.repairs, flags=notebook.flags)
        # As in nbgrader, each notebook finds the files that those before it wrote.
        files = overlay(overlay(_own_files(submission, notebook.path), plan.files), graded.written)
        sandboxes.expect("\n".join(cell.source for cell in notebook.cells if cell.kind == "code"))
        with Run(sandboxes, files, plan.limits, plan.kernels.get(master.name)) as run:
            grader = NotebookGrader(notebook.cells, run, rubrics, result)
            if notebook.path is None:
                grader.score_nothing()
            else:
                grader.run_cells()
                written = {
                    path: content
                    for path, content in run.files_now().items()
                    if files.get(path) != content
                    and path.partition("/")[0] not in (TIMESTAMP, SECRET)
                }
                graded.written = overlay(graded.written, written)
                grader.score(submission.student, plan.roster)
        graded.results.append(result)
        graded.notebooks[master.name] = autograded_notebook(master, grader)
    return graded


def _own_files(submission: Submission, notebook_path: str | None) -> dict[str, bytes]:
    """A notebook that was handed in inside a folder still finds the files beside it."""
    folder = (notebook_path or "").rpartition("/")[0]
    beside = {
        path.removeprefix(f"{folder}/"): content
        for path, content in submission.files.items()
        if folder and path.startswith(f"{folder}/")
    }
    return overlay(submission.files, beside)
