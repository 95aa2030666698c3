"""A table's columns, as text or as numbers, and the place of every cell in its file."""

import csv
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats, Ints, Mask
from mlplr.errors import BadRows, InputError, format_names
from mlplr.io.tables import cells
from mlplr.io.tables.header import Counts
from mlplr.io.tables.records import CELL_END, ROW_END, Records

# Where more of the rows than this are bad, it is the reading that is wrong.
MAX_BAD_ROWS = 1 / 3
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
    has_weights: bool = False  # whether some rows count more than others

    @property
    def columns(self) -> set[int]:
        return {*self.text, *self.numeric, *self.rankings}

    def only(self, columns: Sequence[int]) -> "Declared":
        return Declared(
            {new for new, old in enumerate(columns) if old in self.text},
            {new for new, old in enumerate(columns) if old in self.numeric},
            {new: self.rankings[old] for new, old in enumerate(columns) if old in self.rankings},
        )


@dataclass(eq=False)
class Sheet:
    """Rows and columns count from 0. Without a header, the columns are named A1, A2 and so on."""

    records: Records
    names: list[str]
    has_header: bool = True
    decimal: str | None = None  # "point" or "comma"; None finds it from the numbers
    counts: Counts | None = None  # what a first line such as 150,4,3 promises
    declared: Declared = field(default_factory=Declared)
    # Where names span columns or rows: what stands above each column, from the top down.
    headings: list[list[str]] = field(default_factory=list)
    skipped: Collection[int] = ()  # the lines that were left out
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

    @property
    def row_numbers(self) -> Ints | None:
        """If lines were left out, each row's place among all."""
        if not self.skipped:
            return None
        return np.arange(len(self)) + np.searchsorted(sorted(self.skipped), self.records.lines)

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """The start of a message, such as "scores.csv, line 6, column 'A'"."""
        line = "" if row is None else f", {self.line(row)}"
        name = "" if column is None else f", column {self.names[column] or int(column) + 1!r}"
        return f"{self.path}{line}{name}"

    def line(self, row: int) -> str:
        """Return where a row stands in its file: "line 6", or "row 6" in a spreadsheet."""
        unit = "line" if self.records.file_separator else "row"
        return f"{unit} {self.records.lines[row]}"

    def fault(
        self, rows: Mask, column: int | None, complaint: str, *, spoilt: bool = False
    ) -> InputError:
        """An error at the first of these rows. `complaint` follows the place."""
        message = self.place(int(rows.argmax()), column) + complaint
        if rows.sum() > max(MAX_BAD_ROWS * len(self), 1):
            return InputError(message)
        return BadRows(message, self.path, np.array(self.records.lines)[rows].tolist(), spoilt)

    def is_gap(self, column: int, word: str) -> bool:
        """Where a file declares a column as text, NA or - is a value like any other."""
        return word in ("", "?") if column in self.declared.text else cells.is_missing(word)

    def check_saved(self, column: int) -> None:
        """Refuse a column with formulas that were saved without their results."""
        if not self.is_plain(column) and cells.UNSAVED in self.distinct(column)[1]:
            row = int((self.text(column) == cells.UNSAVED).argmax())
            raise InputError(
                f"{self.place(row, column)} is a formula that was saved without its result: open "
                "the file in a spreadsheet and save it again, or leave the column out with --ignore"
            )

    def holds_percentages(self, column: int) -> bool:
        return not self.is_plain(column) and any(w.endswith("%") for w in self.distinct(column)[1])

    def holds_dates(self, column: int) -> bool:
        if self.is_plain(column) or not any(map(cells.is_date, self.distinct(column)[1][:20])):
            return False
        words = [word for word in self.distinct(column)[1] if not cells.is_missing(word)]
        return 2 * sum(map(cells.is_date, words)) > len(words)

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
        headings = [self.headings[column] for column in columns] if self.headings else []
        declared = self.declared.only(columns)
        records = replace(self.records, rows=rows)
        return replace(self, records=records, names=names, declared=declared, headings=headings)

    def of_cells(self, column: int, words: list[str]) -> "Sheet":
        """A table whose first column is this one with other cells, read as its own would be."""
        # A second, empty column keeps an empty cell from being an empty line.
        records = replace(self.records, rows=[w + CELL_END for w in words], separator=CELL_END)
        alone = replace(self, records=records, names=[self.names[column], ""], headings=[])
        alone.declared, alone._mark = self.declared.only([column]), self._mark
        return alone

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
        """A column's finite numbers, or dates as seconds, with NaN where one is missing."""
        values = self._columns[column]
        numbers = self._convert(column, cure) if values.dtype == object else values.astype(float)
        if (infinite := np.isinf(numbers)).any():
            raise self.fault(infinite, column, " is infinite: write a number, or leave it empty")
        return numbers

    def _convert(self, column: int, cure: str) -> Floats:
        self.check_saved(column)
        codes, words = self.distinct(column)
        if self.holds_dates(column):
            numbers = [np.nan if cells.is_missing(w) else cells.to_seconds(w) for w in words]
        elif all(word.endswith("%") or cells.is_missing(word) for word in words):
            words = [word.removesuffix("%").rstrip() or word for word in words]
            numbers = [self._number(column, code, word) for code, word in enumerate(words)]
            # As in a spreadsheet, 45% is 0.45. Dividing a float could miss that by one bit.
            numbers = [n and float(Decimal(repr(n)).scaleb(-2)) for n in numbers]
        else:
            numbers = [self._number(column, code, word) for code, word in enumerate(words)]
        if (bad := np.array([number is None for number in numbers])[codes]).any():
            kind = "date" if self.holds_dates(column) else "number"
            word = words[codes[bad.argmax()]]
            raise self.fault(bad, column, f": {word[:60]!r} is not a {kind}: {cure}")
        return np.array(numbers, np.float64)[codes]

    def _number(self, column: int, code: int, word: str) -> float | None:
        """None for a word that is no number under either decimal mark."""
        number = cells.to_number(word, self._mark or ".")
        # 1,234 is read with the file's own decimal mark, but as thousands only on request.
        in_doubt = not self.decimal and cells.is_ambiguous(word) and word[-4] != self._mark
        if number is not None and not in_doubt:
            return number
        if all(cells.to_number(word, mark) is None for mark in ".,"):
            return None
        place = self.place(int((self.distinct(column)[0] == code).argmax()), column)
        if self.decimal:
            raise InputError(
                f"{place}: {word!r} is not a number with a decimal {self.decimal}: correct it"
            )
        raise InputError(
            f"{place}: {word!r} depends on the decimal mark: use one mark throughout, and name it "
            "with --decimal point or --decimal comma"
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


def rectangular(sheet: Sheet) -> Sheet:
    """Give every row a cell for each column. Only empty cells at a row's end may differ."""
    if not len(sheet):
        raise InputError(f"{sheet.path} has a header but no rows of data: add them below it")
    if twice := [repr(name) for name, count in Counter(sheet.names).items() if name and count > 1]:
        cure = "rename one or, if the header has several rows, say how many with --header-rows"
        raise InputError(f"{sheet.path} has two columns named {format_names(twice)}: {cure}")
    rows, separator, width = sheet.records.rows, sheet.records.separator, len(sheet.names)
    needed = max((i + 1 for i, name in enumerate(sheet.names) if name), default=width)
    ragged = np.zeros(len(rows), bool)
    for row in [row for row, text in enumerate(rows) if text.count(separator) != width - 1]:
        found = rows[row].split(separator)
        ragged[row] = len(found) < needed or any(map(str.strip, found[width:]))
        if not ragged[row]:
            rows[row] = separator.join((found + [""] * width)[:width])
    if not ragged.any():
        return sheet
    size = rows[ragged.argmax()].count(separator) + 1
    cure = (
        "complete the row, with a separator for every empty cell"
        if size < needed
        else "put quotes round any cell that holds the separator, and name every column"
    )
    raise sheet.fault(ragged, None, f" ends at cell {size}, not {needed}: {cure}", spoilt=True)
