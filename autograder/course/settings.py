"""What `c.Autograder` sets in nbgrader_config.py."""

from traitlets import Dict, Float, Integer, List, Unicode
from traitlets.config import Configurable

MEGABYTE = 2**20


class Autograder(Configurable):
    notebook_timeout = Float(600, min=0.1, help="Seconds for a whole notebook.").tag(config=True)
    memory_mb = Integer(2048, min=1, help="Memory for all of a notebook's processes.").tag(
        config=True
    )
    disk_mb = Integer(500, min=1, help="What a notebook may write to disk.").tag(config=True)
    max_tasks = Integer(256, min=1, help="A notebook's processes and threads.").tag(config=True)
    max_notebook_mb = Float(50, min=0, help="The largest notebook file.").tag(config=True)
    max_submission_mb = Float(200, min=0, help="The largest submission.").tag(config=True)
    readable = List(Unicode(), help="More paths that students' code may read.").tag(config=True)
    environment = Dict(Unicode(), help="More variables that students' code sees.").tag(config=True)
    feedback_attempts = Integer(5, min=0, help="Attempts to which `watch` gives feedback.").tag(
        config=True
    )
