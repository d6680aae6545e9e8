"""All that a question's author imports."""

from numpy.random import Generator

from autograder.rubric.answer import Answer, Cases
from autograder.rubric.check import Mistake, units
from autograder.rubric.laws import Law
from autograder.rubric.questions import question

__all__ = ["Answer", "Cases", "Generator", "Law", "Mistake", "question", "units"]
