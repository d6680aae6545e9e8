"""A simulated class's work, as Canvas would give it."""

from zipfile import ZIP_DEFLATED, ZipFile

ARCHIVE, ROSTER = "submissions.zip", "roster.csv"


def write_canvas_files(folder, assignment, students):
    rows = [f"Student,ID,SIS User ID,SIS Login ID,Section,{assignment} (1)"]
    with ZipFile(folder / ARCHIVE, "w", ZIP_DEFLATED) as archive:
        for number, student in enumerate(students, start=1000):
            rows.append(f'"Simulated, No{number}",{number},S{number},{student.id},A,')
            for name, content in student.notebooks.items():
                archive.writestr(f"simulatedno{number}_{number}_{number}0_{name}", content)
    (folder / ROSTER).write_text("\n".join(rows) + "\n")
