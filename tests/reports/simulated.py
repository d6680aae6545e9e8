"""Graded notebooks and standings, made by hand."""

from datetime import datetime

from bs4 import BeautifulSoup

from autograder.course.standings import Grade, NotebookStanding, Standing, Student
from autograder.grading.result import NotebookResult


def cell(source, name="", *, kind="code", outputs=(), ours=None, **flags):
    metadata = {"nbgrader": {"grade_id": name, **flags}} if name else {}
    metadata |= {"autograder": ours} if ours else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, "outputs": list(outputs)}


def text(source, name="", **flags):
    return cell(source, name, kind="markdown", **flags)


def stream(words):
    return {"output_type": "stream", "name": "stdout", "text": words}


def display(data, **metadata):
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def standing(*marks, student="ada", penalty=0.0, comments=None, **result):
    grades = {
        mark.name: Grade(mark.score or 0.0, mark.points, False, mark.score is None)
        for mark in marks
    }
    found = NotebookResult("nb", list(marks), **result)
    notebook = NotebookStanding("nb", penalty, False, found, grades, comments or {})
    return Standing(Student(student), datetime(2027, 1, 2, 12), None, [notebook])


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def words(tag):
    return " ".join(tag.get_text(" ").split())
