"""CSV files, as an LMS writes them and a spreadsheet saves them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.settings import MEGABYTE
from autograder.errors import UserError

MAX_SHEET_MB = 50
BYTE_ORDER_MARK = "\N{ZERO WIDTH NO-BREAK SPACE}"
FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
HARMLESS = re.compile(r"-|-?\d+([.,]\d+)?")
NUMBER = re.compile(r"\d+([.,](?!\d{3}$)\d+)?")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """The cell's text, trimmed. A column that the sheet or the row lacks is empty."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: list[Row]
    delimiter: str
    marked: bool  # with a byte-order mark

    def column(self, *titles: str) -> int | None:
        """The column with the first of these headings that the sheet has."""
        headings = [squashed(cell) for cell in self.header.cells]
        found = (headings.index(key) for key in map(squashed, titles) if key in headings)
        return next(found, None)

    def error(self, row: Row, message: str) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {message}")

    def number(self, row: Row, column: int, meaning: str) -> float:
        """With a decimal point or comma. 1,000 could be either of two numbers, so is refused."""
        if not NUMBER.fullmatch(row[column]):
            raise self.error(
                row, f"{meaning} is {row[column]!r}. Write it as a plain number, such as 20.00."
            )
        return decimal(row[column])

    def text(self, rows: Iterable[Sequence[str]]) -> str:
        """These rows in this sheet's style."""
        return as_csv(rows, self.delimiter, self.marked)


def decimal(text: str) -> float:
    return float(text.replace(",", "."))


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def readings(path: Path) -> Iterator[Sheet]:
    """The file with each delimiter that an LMS offers, and each of its first rows as the header."""
    if path.stat().st_size > MAX_SHEET_MB * MEGABYTE:
        raise UserError(f"{path} is over {MAX_SHEET_MB} MB, too large to be a class's CSV file.")
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not CSV in UTF-8. Use the file as it was downloaded, or save it from your "
            'spreadsheet as "CSV UTF-8".'
        ) from None
    csv.field_size_limit(MAX_SHEET_MB * MEGABYTE)  # Moodle puts whole essays in cells
    for delimiter in ",;\t":
        lines = io.StringIO(text.removeprefix(BYTE_ORDER_MARK), newline="")
        reader = csv.reader(lines, delimiter=delimiter)
        rows = [Row(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        for at, header in enumerate(rows[:10]):
            if len(header.cells) > 2:
                yield Sheet(path, header, rows[at + 1 :], delimiter, text[0] == BYTE_ORDER_MARK)


def inert(cell: str) -> str:
    """Text that a spreadsheet would run as a formula, with an apostrophe that stops it."""
    return f"'{cell}" if FORMULA.match(cell) and not HARMLESS.fullmatch(cell) else cell


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", marked: bool = False) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return BYTE_ORDER_MARK * marked + text.getvalue()
