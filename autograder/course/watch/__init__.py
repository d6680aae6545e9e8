"""Collecting, grading and returning work as students submit it."""
