"""A file's raw content, within size limits: its lines of text, and its rows with line numbers."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Self

from mlplr.errors import InputError
from mlplr.io.tables.cells import clean

MAX_BYTES = 4 * 10**9
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
# ASCII's unit and record separators. No cell holds them, so cells joined by them need no quotes.
CELL_SEPARATOR = "\x1f"
ROW_SEPARATOR = "\x1e"
_BINARY_CHARACTERS = f"\0{CELL_SEPARATOR}{ROW_SEPARATOR}"
_COMMON_ENCODINGS = ("cp1252", "mac_roman", "utf-16")
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Records:
    """The non-empty rows of a file, which may still include a title and a header.

    Attributes
    ----------
    path : Path
        The file.
    rows : list of str
        Each row's cells, joined into one string, since an object for each cell would be costly.
    lines : list of int
        The line on which each row starts in the file, counted from 1.
    separator : str
        The character that joins the cells in `rows`.
    file_separator : str or None
        The separator in the file itself, or None for a file that has rows but no lines.
    """

    path: Path
    rows: list[str]
    lines: list[int]
    separator: str
    file_separator: str | None

    @classmethod
    def from_lines(cls, path: Path, lines: list[str], separator: str) -> Self:
        """Return the records of lines that hold no quotes, and so can be kept as they are."""
        blank_characters = separator + " \t\N{NO-BREAK SPACE}"
        line_numbers = [
            number for number, line in enumerate(lines, start=1) if line.lstrip(blank_characters)
        ]
        rows = [lines[number - 1] for number in line_numbers]
        return cls(path, rows, line_numbers, separator, file_separator=separator)

    @classmethod
    def from_cells(
        cls, path: Path, numbered_rows: Iterable[tuple[int, list[str]]], file_separator: str | None
    ) -> Self:
        """Return the records of rows that are each given as a line number and a list of cells."""
        rows = []
        line_numbers = []
        for line_number, cells in numbered_rows:
            if any(map(str.strip, cells)):
                rows.append(CELL_SEPARATOR.join(cells))
                line_numbers.append(line_number)
        return cls(path, rows, line_numbers, CELL_SEPARATOR, file_separator)

    def cells(self, row: int) -> list[str]:
        """Return the cleaned cells of the row with this index."""
        return [clean(cell) for cell in self.rows[row].split(self.separator)]

    def without_first(self, n_rows: int) -> Self:
        """Return the records below the first `n_rows`."""
        return replace(self, rows=self.rows[n_rows:], lines=self.lines[n_rows:])

    def without_lines(self, line_numbers: Collection[int]) -> Self:
        """Return the records that do not start on any of these lines."""
        kept = [row for row, line in enumerate(self.lines) if line not in line_numbers]
        rows = [self.rows[row] for row in kept]
        lines = [self.lines[row] for row in kept]
        return replace(self, rows=rows, lines=lines)


def decode_lines(path: Path, content: bytes, encoding: str | None) -> list[str]:
    """Return the lines of a text file, without their line ends. The default encoding is UTF-8."""
    other_encodings = [name for name in _COMMON_ENCODINGS if name != str(encoding).lower()]
    suggestions = " or ".join(other_encodings)
    cure = f"save it as CSV in UTF-8, or name its encoding, as in --encoding {suggestions}"
    try:
        stream = TextIOWrapper(BytesIO(content), encoding=encoding or "utf-8")
        text = stream.read().removeprefix(_BYTE_ORDER_MARK)
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text: {cure}") from error
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}: try cp1252 or utf-16") from error
    if any(character in text for character in _BINARY_CHARACTERS):
        text_before = re.split(f"[{_BINARY_CHARACTERS}]", text, maxsplit=1)[0]
        line_number = text_before.count("\n") + 1
        raise InputError(f"{path}, line {line_number} holds binary data, not text: {cure}")
    n_rows = text.count("\n") - 1  # The header does not count.
    check_size(path, n_rows, MAX_ROWS, "rows")
    return text.split("\n")


def cell_text(value: object, decimal_mark: str) -> str:
    """Return a typed value as text, without the characters that records cannot hold."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal_mark)
    return str(value).replace(CELL_SEPARATOR, " ").replace(ROW_SEPARATOR, " ").replace("\0", "")


def check_size(path: Path, size: int, limit: int, unit: str) -> None:
    """Raise an error if the file's size, in a `unit` such as "rows", is above the limit."""
    if size > limit:
        cure = "remove some" if unit == "columns" else "use a sample"
        raise InputError(f"{path} has {size:,} {unit}, and the limit is {limit:,}: {cure}")
