"""The `Sheet`: a table from a file of any format, which gives its columns as text or numbers.

For error messages, it knows each cell's place: its file, line and column. A numeral is text that is
meant as a number in any notation, such as 1.234,5 or $12, whether or not it can be parsed.
"""

import csv
import warnings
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
from mlplr._names import excerpt
from mlplr.errors import BadRows, InputError
from mlplr.io.tables.cells import (
    DECIMAL_MARKS,
    N_HEAD_CELLS,
    UNSAVED_FORMULA,
    clean,
    is_ambiguous,
    is_missing,
    is_numeral,
    to_number,
)
from mlplr.io.tables.column_types import (
    BOOLEANS,
    ColumnType,
    as_expected_dates,
    ask_if_ambiguous,
    infer_type,
)
from mlplr.io.tables.dates import has_unreadable_time
from mlplr.io.tables.decimal_mark import detect_decimal_mark
from mlplr.io.tables.declared import Declared
from mlplr.io.tables.quantities import commonest_unit, split_quantity
from mlplr.io.tables.records import CELL_SEPARATOR, ROW_SEPARATOR, Records
from mlplr.io.tables.shape_line import DeclaredShape

# If a larger share of the rows is bad, the reading options are more likely wrong than the rows.
MAX_BAD_ROW_SHARE = 1 / 3
NUMBER_CURE = "correct it, or leave it empty"  # the advice that ends "... is not a number"
_MAX_SAMPLED_VALUES = 100

_PANDAS_VERSION = tuple(int(part) for part in pd.__version__.split(".")[:2])
# Before 3.1, `read_csv` needs this argument to get a number's last digit right. Later, it warns.
EXACT_DIGITS = {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}


@dataclass(eq=False)
class Sheet:
    """A table of named columns, from any file format. Rows and columns are indexed from 0.

    The cells are kept as text, and parsed when they are first needed. The caller thus decides
    whether a column is text or numbers, and an id such as 007 keeps its spelling.

    Attributes
    ----------
    records : Records
        The rows of data, without the title and the header.
    names : list of str
        The column names. Without a header, they are A1, A2 and so on.
    has_header : bool
        Whether the names come from the file.
    decimal : {"point", "comma"} or None
        The decimal mark that the user named. None detects it from the numbers.
    declared_shape : DeclaredShape or None
        The numbers of rows, features and labels, if a first line such as 150,4,3 declares them.
    declared : Declared
        The column types that the file declares.
    headings : list of list of str
        The header cells above each column, from the top down. This is empty unless the header has
        several rows, or names that span several columns.
    skipped : collection of int
        The line numbers of the bad rows that were left out.
    named_formats : tuple of str
        The formats of dates that the user named. Each applies to the columns that it fits.
    """

    records: Records
    names: list[str]
    has_header: bool = True
    decimal: str | None = None
    declared_shape: DeclaredShape | None = None
    declared: Declared = field(default_factory=Declared)
    headings: list[list[str]] = field(default_factory=list)
    skipped: Collection[int] = ()
    named_formats: tuple[str, ...] = ()
    _distinct_cache: dict[int, tuple[Ints, list[str]]] = field(default_factory=dict, init=False)
    _is_numeric_cache: dict[int, bool] = field(default_factory=dict, init=False)
    _type_cache: dict[int, ColumnType] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.records.rows)

    @property
    def path(self) -> Path:
        """The file that the table was read from."""
        return self.records.path

    @property
    def n_file_columns(self) -> int:
        """The number of columns before any join. Only these can be selected by number."""
        return len(self.names)

    @property
    def row_numbers(self) -> Ints | None:
        """Each row's index if the skipped rows are counted too, or None if none was skipped."""
        if not self.skipped:
            return None
        n_skipped_above = np.searchsorted(sorted(self.skipped), self.records.lines)
        return np.arange(len(self)) + n_skipped_above

    # Error messages

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """Return the start of a message, such as "scores.csv, line 6, column 'A'"."""
        parts = [str(self.path)]
        if row is not None:
            parts.append(self.line(row))
        if column is not None:
            name = self.names[column]
            parts.append(f"column {name!r}" if name else f"column {column + 1}")
        return ", ".join(parts)

    def line(self, row: int) -> str:
        """Return where a row is in its file: "line 6", or "row 6" in a spreadsheet."""
        unit = "line" if self.records.file_separator else "row"
        return f"{unit} {self.records.lines[row]}"

    def row_error(
        self, is_bad: Mask, column: int | None, problem: str, *, malformed: bool = False
    ) -> InputError:
        """Return an error whose message is the place of the first bad row, followed by `problem`.

        `is_bad` has the shape (n_rows,). If the bad rows are few enough to be left out, the error
        is a `BadRows`, to which `malformed` is passed on.
        """
        message = self.place(int(is_bad.argmax()), column) + problem
        max_bad_rows = max(MAX_BAD_ROW_SHARE * len(self), 1)
        if is_bad.sum() > max_bad_rows:
            return InputError(message)
        bad_lines = np.array(self.records.lines)[is_bad].tolist()
        return BadRows(message, self.path, bad_lines, malformed)

    # What a column holds

    def is_missing_in(self, column: int, cell: str) -> bool:
        """Tell whether the cell is a missing value in this column.

        In a column that the file declares as text, NA or - is a value like any other.
        """
        if column in self.declared.text:
            return cell in ("", "?")
        return is_missing(cell)

    def is_parsed_as_numbers(self, column: int) -> bool:
        """Tell whether pandas parsed the whole column as numbers and missing values.

        This test is cheap. A column that fails it may still be numeric, such as one of percentages.
        """
        return bool(self._parsed_columns[column].dtype != object)

    def is_numeric(self, column: int) -> bool:
        """Tell whether at least half of a column's values, or most distinct ones, are numerals."""
        if self.is_parsed_as_numbers(column):
            return True
        if column not in self._is_numeric_cache:
            self._is_numeric_cache[column] = self._is_mostly_numerals(column)
        return self._is_numeric_cache[column]

    def _is_mostly_numerals(self, column: int) -> bool:
        codes, values = self.distinct(column)
        is_number = np.array([is_numeral(value) for value in values], bool)
        is_present = np.array([not is_missing(value) for value in values], bool)
        is_text = is_present & ~is_number
        half_of_rows = is_number[codes].sum() >= is_text[codes].sum()
        most_distinct_values = is_number.sum() > is_text.sum()
        return bool(half_of_rows or most_distinct_values)

    def holds_percentages(self, column: int) -> bool:
        """Tell whether any cell of the column ends in a percent sign."""
        return any(value.endswith("%") for value in self.unparsed_values(column))

    def holds_dates(self, column: int) -> bool:
        """Tell whether most of a column's distinct values are dates, including an early one."""
        return self.column_type(column).kind == "date"

    def column_type(self, column: int) -> ColumnType:
        """Return whether a column holds dates, durations, quantities, booleans or none of those."""
        if column not in self._type_cache:
            self._type_cache[column] = self._infer_type(column, self.named_formats)
        return self._type_cache[column]

    def expect_type(self, column: int, expected: ColumnType) -> None:
        """Read this column as those dates or durations were, unless a named format fits it."""
        found = self.column_type(column)
        is_named = any(name in self.named_formats for name in found.formats)
        if is_named and found.kind == expected.kind:
            self._type_cache[column] = replace(found, last_year=expected.last_year)
            return
        found = self._infer_type(column, expected.formats)
        if expected.kind == "date":
            found = as_expected_dates(found, expected)
        self._type_cache[column] = found

    def _infer_type(self, column: int, named_formats: tuple[str, ...]) -> ColumnType:
        if self.is_parsed_as_numbers(column):
            # Only a format such as %Y%m%d makes dates of numbers. The first rows show if it may.
            may_be_dates = named_formats and infer_type(self.head(column), named_formats).formats
            if not may_be_dates:
                return ColumnType()
        return infer_type(self.values(column), named_formats)

    def check_saved(self, column: int) -> None:
        """Raise an error if the column has a formula that was saved without its result."""
        values = self.unparsed_values(column)
        if UNSAVED_FORMULA in values:
            place = self.place_of_value(column, values.index(UNSAVED_FORMULA))
            raise InputError(
                f"{place} is a formula that was saved without its result: open the file in a "
                "spreadsheet and save it again, or leave the column out with --ignore"
            )

    # Columns as text

    def text(self, column: int) -> NDArray[np.object_]:
        """Return a column's cells as written, without outer spaces, of shape (n_rows,)."""
        codes, values = self.distinct(column)
        return np.array(values, dtype=object)[codes]

    def head(self, column: int) -> list[str]:
        """Return a column's first few cells in the file that it is from, without parsing that."""
        return [row[column] for row in self._first_rows]

    def distinct(self, column: int) -> tuple[Ints, list[str]]:
        """Return a column's codes and distinct values, as `pandas.factorize` does.

        The values are text, in order of appearance. The codes have the shape (n_rows,), and give
        each row's index among the values.
        """
        self.load_text([column])
        return self._distinct_cache[column]

    def values(self, column: int) -> list[str]:
        """Return a column's distinct cells, in order of appearance."""
        _, values = self.distinct(column)
        return values

    def unparsed_values(self, column: int) -> list[str]:
        """Return `values`, or none if the column was parsed as numbers, which saves a pass."""
        return [] if self.is_parsed_as_numbers(column) else self.values(column)

    def sample_values(self, column: int) -> list[str]:
        """Return the first `unparsed_values`, without the missing ones, to judge a column by."""
        sample = self.unparsed_values(column)[:_MAX_SAMPLED_VALUES]
        return [value for value in sample if not is_missing(value)]

    def place_of_value(self, column: int, code: int) -> str:
        """Return the place of the first cell that holds the distinct value with this code."""
        codes, _ = self.distinct(column)
        first_row = int((codes == code).argmax())
        return self.place(first_row, column)

    def load_text(self, columns: Collection[int]) -> None:
        """Cache these columns for `text` and `distinct`.

        Columns that were parsed as numbers must be parsed again as text. One pass over the rows
        serves any number of them, so it is faster to load them together.
        """
        uncached = [column for column in columns if column not in self._distinct_cache]
        numeric = [column for column in uncached if self.is_parsed_as_numbers(column)]
        reparsed = self._parse(numeric, text_columns=numeric) if numeric else {}
        for column in uncached:
            raw_cells = reparsed.get(column, self._parsed_columns[column])
            # Only the distinct cells are cleaned. Some then become equal, such as "a" and " a".
            raw_codes, raw_values = pd.factorize(raw_cells)
            cleaned_values = np.array([clean(value) for value in raw_values], dtype=object)
            code_of_raw_value, values = pd.factorize(cleaned_values)
            self._distinct_cache[column] = code_of_raw_value[raw_codes], values.tolist()

    # Columns as numbers

    def numbers(self, column: int, cure: str = NUMBER_CURE) -> Floats:
        """Return a column's numbers, of shape (n_rows,), with NaN for missing values.

        Dates become seconds since 1970, durations seconds, percentages fractions, and booleans 0
        and 1. A unit that all the cells share is dropped. An infinite number is an error. So is a
        cell that is not a number, whose message ends with the advice `cure`.
        """
        parsed = self._parsed_columns[column]
        if parsed.dtype == object or self.holds_dates(column):
            numbers = self._convert_text(column, cure)
        else:
            numbers = parsed.astype(float)
        is_infinite = np.isinf(numbers)
        if is_infinite.any():
            raise self.row_error(
                is_infinite, column, " is infinite: write a number, or leave it empty"
            )
        return numbers

    def _convert_text(self, column: int, cure: str) -> Floats:
        """Return the numbers of a column that pandas could not parse, of shape (n_rows,)."""
        self.check_saved(column)
        codes, values = self.distinct(column)
        column_type = self.column_type(column)
        if column_type.formats:
            ask_if_ambiguous(self.place(column=column), column_type, values)
            numbers = [column_type.seconds(value) for value in values]
        elif column_type.kind == "boolean":
            numbers = [BOOLEANS.get(value.casefold(), np.nan) for value in values]
        elif column_type.kind == "quantity":
            numbers = self._to_numbers(column, [split_quantity(value)[0] for value in values])
        elif all(value.endswith("%") or is_missing(value) for value in values):
            percentages = self._to_numbers(column, [_strip_percent_sign(value) for value in values])
            numbers = [_percentage_to_fraction(percentage) for percentage in percentages]
        else:
            numbers = self._to_numbers(column, values)

        is_bad = np.array([number is None for number in numbers])[codes]
        if is_bad.any():
            raise self._conversion_error(column, is_bad, cure)
        return np.array(numbers, np.float64)[codes]

    def _conversion_error(self, column: int, is_bad: Mask, cure: str) -> InputError:
        """Return the error for the cells that gave no number. `is_bad` has the shape (n_rows,)."""
        codes, values = self.distinct(column)
        column_type = self.column_type(column)
        unit = commonest_unit(values) if column_type.kind == "plain" else ""
        if unit:  # No cell with a unit was converted, but only those without this one are to blame.
            is_fine = [split_quantity(value)[1] == unit or is_missing(value) for value in values]
            is_bad = ~np.array(is_fine)[codes]
        cell = values[codes[is_bad.argmax()]]

        if unit and is_numeral(split_quantity(cell)[0]):
            problem = f"is not in {unit}, as other cells are: write them all in one unit"
        elif column_type.kind == "date" and has_unreadable_time(cell):
            problem = (
                "has a time or a zone that cannot be read: write a zone as an offset, such as "
                "-05:00, or name the whole format with --date-format"
            )
        elif column_type.kind == "date":
            problem = (
                f"is not a date in the column's format, {column_type.formats[0]} "
                f"(see --date-format): {cure}"
            )
        elif column_type.kind == "duration":
            problem = f"is not a duration: {cure}"
        else:
            problem = f"is not a number: {cure}"
        return self.row_error(is_bad, column, f": {excerpt(cell)} {problem}")

    def _to_numbers(self, column: int, values: list[str]) -> list[float | None]:
        """Parse `values`, which are the column's distinct cells without any unit or percent sign.

        Give None for one that neither decimal mark can parse. Raise an error for a number that is
        ambiguous, or that needs the other decimal mark.
        """
        numbers: list[float | None] = []
        for code, value in enumerate(values):
            number = to_number(value, self._decimal_mark or ".")
            if number is not None and not self._needs_decimal_flag(value):
                numbers.append(number)
            elif to_number(value, ".") is None and to_number(value, ",") is None:
                numbers.append(None)
            else:
                raise self._decimal_mark_error(self.place_of_value(column, code), value)
        return numbers

    def _needs_decimal_flag(self, value: str) -> bool:
        """Tell whether this is a number such as 1,234 whose separator is not the detected mark.

        That separator is taken to mark thousands only if the user has passed `--decimal`.
        """
        if self.decimal or not is_ambiguous(value):
            return False
        separator = value[-4]  # Exactly three digits follow it.
        return separator != self._decimal_mark

    def _decimal_mark_error(self, place: str, value: str) -> InputError:
        if self.decimal:
            return InputError(
                f"{place}: {value!r} is not a number with a decimal {self.decimal}: correct it"
            )
        return InputError(
            f"{place}: {value!r} depends on the decimal mark: use one mark throughout, and name it "
            "with --decimal point or --decimal comma"
        )

    # New sheets

    def select_columns(self, columns: Sequence[int]) -> "Sheet":
        """Return a sheet of these columns, in this order."""
        separator = self.records.separator
        rows = []
        for row in self.records.rows:
            cells = row.split(separator)
            rows.append(separator.join([cells[column] for column in columns]))
        return replace(
            self,
            records=replace(self.records, rows=rows),
            names=[self.names[column] for column in columns],
            declared=self.declared.only(columns),
            headings=[self.headings[column] for column in columns] if self.headings else [],
        )

    def column_with_cells(self, column: int, cells: list[str]) -> "Sheet":
        """Return a sheet whose column 0 has these cells, and is parsed as `column` would be."""
        # A second, empty column keeps an empty cell from being an empty line.
        rows = [cell + CELL_SEPARATOR for cell in cells]
        sheet = replace(
            self,
            records=replace(self.records, rows=rows, separator=CELL_SEPARATOR),
            names=[self.names[column], ""],
            declared=self.declared.only([column]),
            headings=[],
        )
        sheet._decimal_mark = self._decimal_mark  # One column may not show which mark it is.
        return sheet

    # Parsing

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        n_rows = min(len(self), N_HEAD_CELLS)
        return [self.records.cells(row) for row in range(n_rows)]

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The decimal mark, "." or ",". It is None if the user must name it."""
        if self.decimal:
            return DECIMAL_MARKS[self.decimal]
        if self.declared.numeric:  # Formats that have a type for numbers write them with a point.
            return "."
        return detect_decimal_mark(self.records, len(self.names))

    @cached_property
    def _parsed_columns(self) -> dict[int, NDArray[Any]]:
        """Each column as numbers if pandas' fast parser can make them, or else as raw text."""
        columns = range(len(self.names))
        if self._decimal_mark is None:
            return self._parse(columns, text_columns=columns)
        text_columns = {column for column in columns if not any(map(is_numeral, self.head(column)))}
        parsed = self._parse(columns, text_columns)
        # A column that only starts with numbers may come back as a mix of numbers and text.
        mixed_columns = [
            column
            for column in columns
            if column not in text_columns and not np.issubdtype(parsed[column].dtype, np.number)
        ]
        if mixed_columns:
            parsed |= self._parse(mixed_columns, text_columns=mixed_columns)
        return parsed

    def _parse(
        self, columns: Collection[int], text_columns: Collection[int]
    ) -> dict[int, NDArray[Any]]:
        """Parse these columns with pandas, which infers the types of all but `text_columns`."""
        dtypes = dict.fromkeys(text_columns, object)
        missing_values = {column: ["", "?", "NA"] for column in columns if column not in dtypes}
        content = ROW_SEPARATOR.join([*self.records.rows, ""]).encode()
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                BytesIO(content),
                sep=self.records.separator,
                lineterminator=ROW_SEPARATOR,
                quoting=csv.QUOTE_NONE,
                skip_blank_lines=False,
                names=range(len(self.names)),
                usecols=list(columns),
                dtype=dtypes,
                keep_default_na=False,
                na_values=missing_values,
                decimal=self._decimal_mark or ".",
                **EXACT_DIGITS,
            )
        return {column: values.to_numpy() for column, values in frame.items()}


def _strip_percent_sign(cell: str) -> str:
    # A lone % is kept, because an empty cell would pass for a missing value.
    return cell.removesuffix("%").rstrip() or cell


def _percentage_to_fraction(percentage: float | None) -> float | None:
    """Return 0.45 for 45, as a spreadsheet does. Dividing the float could be off by one bit."""
    if percentage is None or percentage == 0:
        return percentage
    return float(Decimal(repr(percentage)).scaleb(-2))
