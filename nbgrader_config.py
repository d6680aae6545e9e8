c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "likelihood-bayes-entropy"

# These send nbgrader's own commands, and formgrader's buttons, through autograder.
c.GenerateAssignment.preprocessors = ["autograder.course.hooks.Release"]
c.ExchangeFactory.collect = "autograder.course.collect.Collect"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["autograder.course.hooks.Grade"]
c.GenerateFeedback.exporter_class = "autograder.course.hooks.Feedback"

# The limits, at their defaults.
c.ExecutePreprocessor.timeout = 30  # seconds for a cell
c.Autograder.notebook_timeout = 600
c.Autograder.memory_mb = 2048
c.Autograder.disk_mb = 500
c.Autograder.max_tasks = 256  # processes and threads
c.Autograder.max_notebook_mb = 50
c.Autograder.max_submission_mb = 200
c.Autograder.feedback_attempts = 5  # for `autograder watch`
