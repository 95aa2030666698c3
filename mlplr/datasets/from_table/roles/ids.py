"""Recognise columns that identify rows, by their names and their values."""

import re

import numpy as np

from mlplr.datasets.from_table.cleaning.units import (
    MAX_LEVELS,
    common_units,
    holds_measurements,
    may_be_codes,
)
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.dates import resemble_dates

# In fewer rows than this, a feature's values may all differ, or count up, by chance.
MIN_ROWS = 10
MIN_ROWS_FOR_FIRST_COLUMN = 4  # Ids usually come first, so there less evidence is needed.
MIN_DISTINCT_SHARE = 0.9  # An id has at least this many distinct values per row.

# These three match names as `normalize_name` returns them.
# Names for a row: `sample name`, `run no.`, `index`, `row number`.
_ROW_NAME = re.compile(r"(.* )?(name|no\.?|nr\.?|#)|index|idx|row( number)?|entry|number")
# Names for a subject, which may have several rows: `user id`, `patient`.
_SUBJECT_NAME = re.compile(r"(.* )?id|id .*|respondent|participant|subject|patient|sample")
_GENERIC_FEATURE_NAME = re.compile(r"[a-z] ?\d*")  # `x`, `a1`

_CAMEL_CASE_ID = re.compile(r"[a-z]I[dD]$")  # userId
_ZERO_PADDED = re.compile(r"0\d+")  # 007
_NO_FRACTION = re.compile(r"\w*(\.0)?")  # 12 or 12.0, but neither 12.5 nor -12


def identifies_rows(sheet: Sheet, column: int) -> bool:
    """Return whether a column is an id, by its name or by values that only tell rows apart."""
    name = normalize_name(sheet.names[column])
    is_first = column == 0
    # pandas saves its index without a name, and reads that back as `Unnamed: 0`.
    if name in ("id", "unnamed: 0") or (is_first and not name):
        return True
    has_id_name = bool(_ROW_NAME.fullmatch(name)) or is_named_as_subject(sheet, column)

    if holds_measurements(sheet, column):
        may_be_ids = is_first and (has_id_name or may_be_codes(sheet.values(column)))
        return may_be_ids and _is_mostly_distinct(sheet, column)
    if not sheet.is_numeric(column):
        if has_id_name:
            return _is_mostly_distinct(sheet, column)
        if not is_first and (sheet.holds_dates(column) or resemble_dates(sheet.head(column))):
            return False
        if holds_unknown_dates(sheet, column):  # As an id, they would hide a drift over time.
            return False
        min_rows = MIN_ROWS_FOR_FIRST_COLUMN if is_first else MIN_ROWS
        return len(sheet) >= min_rows and _is_mostly_distinct(sheet, column)

    if not all(_NO_FRACTION.fullmatch(cell) for cell in sheet.head(column)):
        return False
    if has_id_name or holds_codes(sheet, column):
        return _is_mostly_distinct(sheet, column)
    return is_first and counts_rows(sheet, column) and not _GENERIC_FEATURE_NAME.fullmatch(name)


def holds_codes(sheet: Sheet, column: int) -> bool:
    """Return whether a column's numbers are identifiers, by its header or padding as in 007."""
    if is_named_as_subject(sheet, column):
        return True
    return any(_ZERO_PADDED.fullmatch(cell) for cell in sheet.head(column))


def holds_unknown_dates(sheet: Sheet, column: int) -> bool:
    """Return whether a column has many values that look like dates, but in no known format."""
    values = [cell for cell in sheet.values(column) if not is_missing(cell)]
    return len(values) > MAX_LEVELS and not sheet.holds_dates(column) and resemble_dates(values)


def is_named_as_subject(sheet: Sheet, column: int) -> bool:
    """Return whether a column has a header such as `patient`, `sample_id` or `userId`."""
    name = sheet.names[column]
    return bool(_SUBJECT_NAME.fullmatch(normalize_name(name)) or _CAMEL_CASE_ID.search(name))


def counts_rows(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds each number from 0 or 1 up once, in any order."""
    if len(sheet) < MIN_ROWS or not sheet.is_parsed_as_numbers(column):
        return False
    numbers = np.sort(sheet.numbers(column))
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def find_long_table_id(sheet: Sheet, columns: list[int]) -> int:
    """Guess the id column of a long table, which has one row for each id and label.

    The candidates are the text columns among `columns`, and `columns[0]` unless it has decimals.
    Of those in which some value recurs, the one with the most distinct values wins.
    """
    candidates = [
        column
        for column in columns
        if not sheet.is_numeric(column) and not holds_measurements(sheet, column)
    ]
    if columns and not any("." in cell for cell in sheet.head(columns[0])):
        candidates.insert(0, columns[0])
    recurring = [column for column in candidates if len(sheet.values(column)) < len(sheet)]
    if not recurring:
        raise InputError(f"{sheet.path}: name the column that groups a long table's rows with --id")
    return max(recurring, key=lambda column: len(sheet.values(column)))


def _is_mostly_distinct(sheet: Sheet, column: int) -> bool:
    # Most columns already repeat values in their first rows, which are cheap to look at.
    first_cells = sheet.head(column)
    if len(set(first_cells)) <= len(first_cells) / 2:
        return False
    # Measurements in mixed units, such as `6.69 mg` and `1.2 g`, are distinct but are not ids.
    may_be_ids = column == 0 and all(map(str.isalnum, first_cells))  # such as 001AB
    if common_units(first_cells) and not may_be_ids:
        return False
    n_distinct = len([cell for cell in sheet.values(column) if cell])
    return n_distinct >= MIN_DISTINCT_SHARE * len(sheet)
