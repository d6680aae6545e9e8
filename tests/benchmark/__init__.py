"""`make bench`: the speed of whole commands on simulated classes, beside nbgrader and Otter."""
