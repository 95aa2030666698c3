"""Records, a file's rows with their line numbers, and how delimited text gives them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from mlplr.errors import InputError
from mlplr.io.tables.cells import clean, is_numeral

MAX_BYTES = 4 * 10**9
MAX_ROWS = 5_000_000
# ASCII's own separators, which no cell holds, so that cells joined by them need no quotes.
CELL_END, ROW_END = "\x1f", "\x1e"


@dataclass(frozen=True)
class Records:
    """The rows that are not empty. Each is one string, since an object a cell would be costly."""

    path: Path
    rows: list[str]
    lines: list[int]
    separator: str
    # The separator in the file itself, or None for a spreadsheet.
    file_separator: str | None

    @classmethod
    def of_lines(cls, path: Path, lines: list[str], separator: str, start: int = 1) -> Self:
        """From lines that hold no quotes."""
        blank = separator + " \t\N{NO-BREAK SPACE}"
        numbers = [number for number, line in enumerate(lines, start) if line.lstrip(blank)]
        rows = [lines[number - start] for number in numbers]
        return cls(path, rows, numbers, separator, separator)

    @classmethod
    def of_cells(
        cls, path: Path, numbered: Iterable[tuple[int, list[str]]], file_separator: str | None
    ) -> Self:
        rows, lines = [], []
        for line, cells in numbered:
            if any(map(str.strip, cells)):
                rows.append(CELL_END.join(cells))
                lines.append(line)
        return cls(path, rows, lines, CELL_END, file_separator)

    def cells(self, row: int) -> list[str]:
        return [clean(cell) for cell in self.rows[row].split(self.separator)]

    def skip(self, count: int) -> Self:
        return replace(self, rows=self.rows[count:], lines=self.lines[count:])

    def without(self, lines: Collection[int]) -> Self:
        kept = [row for row, line in enumerate(self.lines) if line not in lines]
        return replace(self, rows=[self.rows[i] for i in kept], lines=[self.lines[i] for i in kept])


def read_lines(path: Path, encoding: str | None) -> list[str]:
    check_size(path, path.stat().st_size, MAX_BYTES, "bytes")
    others = [name for name in ("cp1252", "mac_roman", "utf-16") if name != str(encoding).lower()]
    cure = f"save it as CSV in UTF-8, or name its encoding, as in --encoding {' or '.join(others)}"
    try:
        text = path.read_text(encoding=encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text: {cure}") from error
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}: try cp1252 or utf-16") from error
    if any(control in text for control in ("\0", CELL_END, ROW_END)):
        line = len(re.split(f"[\0{CELL_END}{ROW_END}]", text, maxsplit=1)[0].split("\n"))
        raise InputError(f"{path}, line {line} holds binary data, not text: {cure}")
    check_size(path, text.count("\n") - 1, MAX_ROWS, "rows")
    return text.split("\n")


def split_lines(path: Path, lines: list[str]) -> Records:
    """The records of delimited text, whose first lines declare or show its separator."""
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0].rstrip("\r"), re.IGNORECASE):
        lines = ["", *lines[1:]]
    separator = declared[1] if declared else _separator(list(islice(filter(str.strip, lines), 50)))
    if separator == " ":
        lines = [line.strip() for line in lines]
    if separator == " " or any('"' in line for line in lines):
        return Records.of_cells(path, _unquoted(path, lines, separator), separator)
    return Records.of_lines(path, lines, separator)


def check_size(path: Path, size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(f"{path} has {size:,} {unit}, and the limit is {most:,}: use a sample")


def _separator(lines: list[str]) -> str:
    """The one that splits most lines alike. Commas lose a draw, as they may be decimal marks."""
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in bare)
        lines_without = counts.pop(0, 0)
        return max(counts.values(), default=0) if counts.total() >= lines_without else 0

    best = max("\t;,|", key=agreement)
    if agreement(best):
        return "," if best == "\t" and all(",\t" in line for line in bare[-2:]) else best
    words = bare[-1].split() if bare else []
    # Spaces also occur within cells, so they separate only where every row has as many.
    is_aligned = all(len(line.split()) == len(words) > 1 for line in bare[-10:])
    return " " if is_aligned and any(map(is_numeral, words)) else ","


def _unquoted(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cure = "put quotes round the whole cell, and double those within it"
        raise InputError(f"{path}, line {line} has a stray quote ({error}): {cure}") from error
