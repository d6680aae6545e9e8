"""Sandboxed marking of mathematical Jupyter assignments, on nbgrader."""
