import pytest


@pytest.fixture
def hand_in(parent):
    def submit_and_grade(course, answers=None, files=None, student="ada"):
        """The model answers, but for those given. Returns the marks by their cells' names."""
        course.submit(student, answers, files, model=True)
        course.grade(parent, students=[student], force=True)
        return course.marks(student)

    return submit_and_grade
