"""A table's columns, as text or as numbers, and the place of every cell in its file."""

import csv
import logging
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr.arrays import Floats, Ints
from mlplr.errors import InputError, listing
from mlplr.sheets import cells
from mlplr.sheets.header import Counts, find_counts, find_start, has_subheader
from mlplr.sheets.records import (
    ROW_END,
    Records,
)

MOST_COLUMNS = 10_000
NUMBER_CURE = "correct it, or leave it empty"
# Before 3.1, pandas needs this argument to get a number's last digit right. Later, it warns.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_DIGITS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


@dataclass
class Declared:
    """What a file says of its columns, by their indices."""

    text: set[int] = field(default_factory=set)
    numeric: set[int] = field(default_factory=set)
    rankings: dict[int, list[str]] = field(default_factory=dict)

    @property
    def columns(self) -> set[int]:
        return {*self.text, *self.numeric, *self.rankings}


@dataclass(eq=False)
class Sheet:
    """Rows and columns count from 0. Without a header, the columns are named A1, A2 and so on."""

    records: Records
    names: list[str]
    has_header: bool = True
    decimal: str | None = None  # "point" or "comma"; None finds it from the numbers
    counts: Counts | None = None  # what a first line such as 150,4,3 promises
    declared: Declared = field(default_factory=Declared)
    _distinct: dict[int, tuple[Ints, list[str]]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.records.rows)

    @property
    def path(self) -> Path:
        return self.records.path

    @property
    def own_width(self) -> int:
        """How many of the columns are the file's own, and so can be named by their number."""
        return len(self.names)

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """The start of a message, such as "scores.csv, line 6, column 'A'"."""
        unit = "line" if self.records.file_separator else "row"
        line = "" if row is None else f", {unit} {self.records.lines[row]}"
        name = "" if column is None else f", column {self.names[column] or int(column) + 1!r}"
        return f"{self.path}{line}{name}"

    def text(self, column: int) -> NDArray[np.object_]:
        """A column's cells as they are spelt, but for outer spaces. An empty one is ""."""
        codes, words = self.distinct(column)
        return np.array(words, dtype=object)[codes]

    def distinct(self, column: int) -> tuple[Ints, list[str]]:
        """A column's distinct cells in order of appearance, after each row's index among them."""
        self.load_text([column])
        return self._distinct[column]

    def load_text(self, columns: Collection[int]) -> None:
        """Get columns ready for `text`. Numeric ones take a pass over the rows, so ask for all."""
        wanted = [column for column in columns if column not in self._distinct]
        plain = list(filter(self.is_plain, wanted))
        spelt = self._parse(plain, as_text=plain) if plain else {}
        for column in wanted:
            codes, spellings = pd.factorize(spelt.get(column, self._columns[column]))
            merged, words = pd.factorize(np.array(list(map(cells.clean, spellings)), dtype=object))
            self._distinct[column] = merged[codes], words.tolist()

    def only(self, columns: Sequence[int]) -> "Sheet":
        """These columns, in this order."""
        separator = self.records.separator
        split = (row.split(separator) for row in self.records.rows)
        rows = [separator.join([found[column] for column in columns]) for found in split]
        names = [self.names[column] for column in columns]
        return replace(
            self, records=replace(self.records, rows=rows), names=names, declared=Declared()
        )

    def head(self, column: int) -> list[str]:
        """A column's first few cells, at no cost."""
        return [row[column] for row in self._first_rows]

    def is_plain(self, column: int) -> bool:
        """Whether a column is known, at no cost, to hold only numbers and gaps."""
        return bool(self._columns[column].dtype != object)

    def is_numeric(self, column: int) -> bool:
        """Whether half of a column's values, or most of its distinct ones, are meant as numbers."""
        if self.is_plain(column):
            return True
        codes, words = self.distinct(column)
        votes = [0 if cells.is_missing(w) else 1 if cells.is_numeral(w) else -1 for w in words]
        return bool(np.array(votes)[codes].sum() >= 0 or sum(votes) > 0)

    def numbers(self, column: int, cure: str = NUMBER_CURE) -> Floats:
        """A column's finite numbers, with NaN where one is missing. Anything else is refused."""
        values = self._columns[column]
        numbers = self._convert(column, cure) if values.dtype == object else values.astype(float)
        if (infinite := np.isinf(numbers)).any():
            place = self.place(int(infinite.argmax()), column)
            raise InputError(f"{place} is infinite: write a finite number, or leave it empty")
        return numbers

    def _convert(self, column: int, cure: str) -> Floats:
        codes, words = self.distinct(column)
        if all(word.endswith("%") or cells.is_missing(word) for word in words):
            words = [word.removesuffix("%").rstrip() or word for word in words]
        numbers = []
        for code, word in enumerate(words):
            number = cells.to_number(word, self._mark or ".")
            # 1,234 is read with the file's own decimal mark, but as thousands only on request.
            in_doubt = not self.decimal and cells.is_ambiguous(word) and word[-4] != self._mark
            if number is None or in_doubt:
                place = self.place(int((codes == code).argmax()), column)
                raise InputError(f"{place}: {self._complaint(word, cure)}")
            numbers.append(number)
        return np.array(numbers)[codes]

    def _complaint(self, word: str, cure: str) -> str:
        if all(cells.to_number(word, mark) is None for mark in ".,"):
            return f"{word[:60]!r} is not a number: {cure}"
        if self.decimal:
            return f"{word!r} is not a number with a decimal {self.decimal}: {cure}"
        return (
            f"{word!r} depends on the decimal mark: use one mark throughout, and name it with "
            "--decimal point or --decimal comma"
        )

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        return [self.records.cells(row) for row in range(min(len(self), 20))]

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark, or None where a semicolon file leaves 1.234 open to both readings."""
        if self.decimal:
            return cells.DECIMAL_MARKS[self.decimal]
        if self.records.separator == ",":
            return "."
        step = 1 + len(self) * len(self.names) // 100_000
        sample = self.records.separator.join(self.records.rows[::step])
        if "," not in sample and self.records.file_separator != ";":
            return "."
        words = {word.strip() for word in sample.split(self.records.separator)}
        if marks := cells.decimal_marks(words):
            return "." if "." in marks else ","
        in_doubt = self.records.file_separator == ";" and any(map(cells.is_ambiguous, words))
        return None if in_doubt else "."

    @cached_property
    def _columns(self) -> dict[int, NDArray[Any]]:
        """Numbers where pandas' fast parser can make them, and text everywhere else."""
        every = range(len(self.names))
        as_text = {c for c in every if not any(map(cells.is_numeral, self.head(c)))}
        columns = self._parse(every, as_text if self._mark else every)
        others = [c for c in every if c not in as_text and columns[c].dtype.kind not in "iuf"]
        return columns | (self._parse(others, others) if others and self._mark else {})

    def _parse(self, columns: Collection[int], as_text: Collection[int]) -> dict[int, NDArray[Any]]:
        types = dict.fromkeys(as_text, object)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                BytesIO(ROW_END.join([*self.records.rows, ""]).encode()),
                sep=self.records.separator,
                lineterminator=ROW_END,
                quoting=csv.QUOTE_NONE,
                skip_blank_lines=False,
                names=range(len(self.names)),
                usecols=list(columns),
                dtype=types,
                keep_default_na=False,
                na_values={column: ["", "?", "NA"] for column in columns if column not in types},
                decimal=self._mark or ".",
                **EXACT_DIGITS,
            )
        return {column: values.to_numpy() for column, values in frame.items()}


def find_table(records: Records, decimal: str | None, header: bool | None) -> Sheet:
    """The table among a file's records, without its title and its unused columns."""
    if not records.rows:
        raise InputError(f"{records.path} is empty: check that it was saved or copied whole")
    if (width := records.rows[-1].count(records.separator) + 1) > MOST_COLUMNS:
        raise InputError(
            f"{records.path} has {width:,} columns, and the limit is {MOST_COLUMNS:,}: remove some"
        )
    if counts := find_counts(records):
        records = records.skip(1)
    start, header = find_start(records, header)
    first = records.cells(start)
    body = records.skip(start + header)
    if header and has_subheader(body):
        body = body.skip(1)
    names = [" ".join(name.split()) if header else "" for name in first]
    sheet = _without_unused_columns(rectangular(Sheet(body, names, header, decimal, counts)))
    if not header:
        sheet.names = [f"A{column + 1}" for column in range(len(sheet.names))]
    if counts and counts.rows != len(sheet):
        raise InputError(
            f"{records.path} has {len(sheet)} rows, but its first line promises {counts.rows}: "
            "copy the file again, or correct that line"
        )
    if start:
        message = "%s: the table starts on line %d, and what is above is taken as a title"
        logging.getLogger(__name__).info(message, records.path, records.lines[start])
    return sheet


def rectangular(sheet: Sheet) -> Sheet:
    """Give every row a cell for each column. Only empty cells at a row's end may differ."""
    if not len(sheet):
        raise InputError(f"{sheet.path} has a header but no rows of data: add them below it")
    if twice := [repr(name) for name, count in Counter(sheet.names).items() if name and count > 1]:
        raise InputError(f"{sheet.path} has two columns named {listing(twice)}: rename one")
    rows, separator, width = sheet.records.rows, sheet.records.separator, len(sheet.names)
    needed = max((i + 1 for i, name in enumerate(sheet.names) if name), default=width)
    for row in [row for row, text in enumerate(rows) if text.count(separator) != width - 1]:
        found = rows[row].split(separator)
        if len(found) < needed or any(map(str.strip, found[width:])):
            cure = (
                "complete the row, with a separator for every empty cell, or remove it"
                if len(found) < needed
                else "put quotes round any cell that holds the separator, and name every column"
            )
            raise InputError(f"{sheet.place(row)} ends at cell {len(found)}, not {needed}: {cure}")
        rows[row] = separator.join((found + [""] * width)[:width])
    return sheet


def _without_unused_columns(sheet: Sheet) -> Sheet:
    """Drop those with neither name nor values. Without a header, only the last ones can go."""
    rows, separator = sheet.records.rows, sheet.records.separator
    unused = {column for column, name in enumerate(sheet.names) if not name}
    for row in rows:
        if not (unused if sheet.has_header else len(sheet.names) - 1 in unused):
            return sheet
        found = row.split(separator)
        unused = {column for column in unused if not found[column].strip()}
    used = [column for column in range(len(sheet.names)) if column not in unused]
    return sheet.only(used if sheet.has_header else range(used[-1] + 1))
