"""Grading one submission: plain data in, plain data out, and no database in reach."""
