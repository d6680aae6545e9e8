"""Folders, config, gradebook and hooks: the only room that imports nbgrader."""
