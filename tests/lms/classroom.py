"""A small course, and the files that Canvas and Moodle would give for a simulated class."""

import csv
import shutil
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.cli import main
from autograder.course.course import Course

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5500),HW 1 (5501),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Doe, Jane",4711,S001,jdoe,Sec A,4.00,,87.50
"Doe, Jane",4712,S002,jdoe2,Sec A,3.00,6.00,60.00
"Núñez, José",4713,S003,jose@example.edu,Sec B,,,
"Student, Test",4999,,3f9c,Sec A,,,
"""
MOODLE = """\
\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 31,Jane Doe,jdoe@example.edu,Submitted for grading,,10.00,Yes,\
"Friday, 10 January 2025, 2:05 PM",-,- see me
Participant 32,Jane Doe,jd2@example.edu,Submitted for grading - 3 hours late,,10.00,Yes,\
"Saturday, 11 January 2025, 12:30 AM",-,
Participant 33,José Núñez,jose@example.edu,No submission,,10.00,Yes,-,-,
"""
GERMAN = """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in31;Jane Doe;jdoe@example.edu;Abgegeben;;100,00;Ja;Montag, 10. März 2025, 14:05;-;
Teilnehmer/in32;Jane Doe;jd2@example.edu;2 Stunden zu spät;;100,00;Ja;03.04.2025 10:00;-;
"""
CANVAS_ZIP = {
    "doejane_4711_900_hw1.ipynb": "first",
    "doejane_LATE_4712_901_hw1-2.ipynb": "second",
    "núñezjosé_4713_902_my_1_2_work.ipynb": "third",
}
MOODLE_ZIP = {
    "Jane Doe_31_assignsubmission_file/hw1.ipynb": "first",
    "Jane Doe_32_assignsubmission_file/hw1.ipynb": "second",
}


class Classroom:
    """Its assignment hw1 has a test worth 8 points and an essay worth 2."""

    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys
        self.course = Course.load(root)

    def run(self, *words, status=0):
        assert main([*map(str, words), "--course-dir", str(self.root)]) == status
        printed = self.capsys.readouterr()
        return printed.out + printed.err

    def roster(self, text):
        if text is None:
            return []
        (path := self.root.parent / "roster.csv").write_bytes(text.encode())
        return ["--roster", path]

    def zip(self, files):
        with ZipFile(path := self.root.parent / "submissions.zip", "w", ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    def take(self, files, roster=None, *more, status=0):
        return self.run(
            "import", "hw1", self.zip(files), *self.roster(roster), *more, status=status
        )

    def export(self, roster=None, *more, status=0):
        return self.run("export", "hw1", *self.roster(roster), *more, status=status)

    def files(self, folder):
        found = (path for path in (self.root / folder).rglob("*") if path.is_file())
        return {str(path.relative_to(self.root / folder)): path.read_text() for path in found}

    def rows(self, name, delimiter=","):
        with (self.root / "exports" / name).open(encoding="utf-8-sig", newline="") as lines:
            return list(csv.reader(lines, delimiter=delimiter))

    def enrol(self, **students):
        with self.course.gradebook() as gradebook:
            for student, fields in students.items():
                gradebook.add_student(student, **fields)

    def grade(self, student, test, essay, penalty=None):
        """`essay` is the marker's mark, or None while it waits."""
        with self.course.gradebook() as gradebook, gradebook.db.no_autoflush:
            gradebook.update_or_create_student(student)
            (notebook,) = gradebook.update_or_create_submission("hw1", student).notebooks
            notebook.late_submission_penalty = penalty
            grades = {grade.name: grade for grade in notebook.grades}
            grades["test"].auto_score, grades["test"].needs_manual_grade = test, False
            grades["essay"].manual_score, grades["essay"].needs_manual_grade = essay, essay is None
            gradebook.db.commit()
        if (submitted := self.course.path("submitted", "hw1", student)).exists():
            shutil.copytree(submitted, self.course.path("autograded", "hw1", student))
        (feedback := self.course.path("feedback", "hw1", student)).mkdir(parents=True)
        (feedback / "hw1.html").write_text(f"for {student}")
        (feedback / "notes.html").write_text("not a feedback page")
