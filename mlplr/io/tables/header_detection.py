"""Detect where a table starts below any title, and whether it has a header.

Each column's type is inferred from rows well below the top. A row of data matches those types,
whereas a header has text in the columns that hold numbers or rankings further down.
"""

import logging
import re
from collections import Counter
from itertools import pairwise, zip_longest
from typing import NamedTuple

from mlplr.errors import InputError
from mlplr.io.tables.cells import is_missing, is_numeral
from mlplr.io.tables.records import Records

_N_SAMPLE_ROWS = 30
_MAX_EXTRA_HEADER_ROWS = 5  # The most that `check_header_ends` looks for.
# The name of a type, a dash, or a unit in brackets, such as (g) or [ml].
_TYPE_OR_UNIT = re.compile(
    r"double|numeric|integer|real|nominal|string|-|\(.*\)|\[.*\]", re.IGNORECASE
)


class Header(NamedTuple):
    """Where a table's header is among a file's non-empty rows."""

    start: int  # the index of the table's first row; all rows above are a title
    n_rows: int  # 0 if the table has no header
    is_spanning: bool = False  # whether it is a single row, whose names each span several columns


class _TypeMatches(NamedTuple):
    """How many of a row's cells have the type of their column, and how many have another.

    Only columns of numbers or rankings count, because a name looks like any other text. Missing
    values do not count.
    """

    n_matching: int
    n_mismatching: int


def detect_header(records: Records, header: bool | None, header_rows: int | None) -> Header:
    """Return where the table starts, and how many header rows it has.

    `header` and `header_rows` are the user's flags, which override the detection unless None.
    """
    if header_rows is not None and header_rows > 1:
        return _locate_declared_header(records, header_rows)
    has_header = header if header_rows is None else bool(header_rows)

    rows, column_types = _sample_rows_and_types(records)
    start = _first_row_below_title(rows, column_types)
    starts_with_names = _is_header_row(rows[start], rows[start + 1 :], column_types)
    # A header whose names span columns has so many empty cells that it passes for a title.
    header_may_be_above = start > 0 and has_header is not False and starts_with_names is False
    if header_may_be_above and _is_spanning_header(rows[start - 1]):
        return Header(start - 1, n_rows=1, is_spanning=True)

    if has_header is None:
        has_header = starts_with_names
    if has_header is None:
        raise InputError(
            f"{records.path}, line {records.lines[start]} could be the columns' names or a row of "
            "data: say which with --header or --no-header"
        )
    if has_header:
        return Header(start, n_rows=1)
    # Without a header to mark the start, a row of mostly missing values is data, not a title.
    while start > 0:
        matches = _match_types(rows[start - 1], column_types)
        if matches.n_mismatching > 0 or matches.n_matching == 0:
            break
        start -= 1
    return Header(start, n_rows=0)


def check_header_ends(body: Records) -> None:
    """Raise an error if the rows below the header start with what looks like more of it.

    Such a row has no number in the columns that hold numbers further down, and text in at least two
    of them: a single word may be a typo.
    """
    rows, column_types = _sample_rows_and_types(body)
    n_extra_rows = 0
    for row in rows[:_MAX_EXTRA_HEADER_ROWS]:
        matches = _match_types(row, column_types)
        if matches.n_matching > 0 or matches.n_mismatching < 2:
            break
        n_extra_rows += 1
    if n_extra_rows:
        raise InputError(
            f"{body.path}, line {body.lines[0]} has words where the rows below have numbers: if "
            f"the header has several rows, pass --header-rows {1 + n_extra_rows}, or else --header"
        )


def starts_with_types_or_units(body: Records) -> bool:
    """Tell whether the first row gives the columns' types, as in the KEBI benchmark, or units."""
    if len(body.rows) < 2:
        return False
    # A dash is not a missing value here: it stands for "no unit".
    filled_cells = [cell for cell in body.cells(0) if cell == "-" or not is_missing(cell)]
    if not filled_cells or not all(map(_is_type_or_unit, filled_cells)):
        return False
    # In a table without numbers, "real" or "(R)" may be a value.
    return any(map(is_numeral, body.cells(1)))


def _is_type_or_unit(cell: str) -> bool:
    # Accountants write (5) for -5.
    return bool(_TYPE_OR_UNIT.fullmatch(cell)) and not is_numeral(cell)


def _locate_declared_header(records: Records, n_rows: int) -> Header:
    """Return the header of `n_rows` rows that ends just above the first row of data."""
    if n_rows >= len(records.rows):
        raise InputError(
            f"{records.path} has no rows below {n_rows} of header: lower --header-rows"
        )
    rows_below, column_types = _sample_rows_and_types(records.without_first(n_rows))
    first_data_row = n_rows
    for index, row in enumerate(rows_below, start=n_rows):
        matches = _match_types(row, column_types)
        if matches.n_matching >= matches.n_mismatching:
            first_data_row = index
            break
    if first_data_row == n_rows:
        matches = _match_types(records.cells(n_rows - 1), column_types)
        if matches.n_matching > matches.n_mismatching:
            message = "%s: the header ends on line %d, as --header-rows says, and holds numbers"
            logging.getLogger(__name__).info(message, records.path, records.lines[n_rows - 1])
    return Header(first_data_row - n_rows, n_rows)


def _first_row_below_title(rows: list[list[str]], column_types: list[str]) -> int:
    """Return the index of the table's first row, whether that is a header or data."""
    n_columns = len(column_types) - column_types.count("missing")
    # A title fills at most half of the table's width.
    start = 0
    for index, row in enumerate(rows):
        if _count_filled_cells(row, n_columns) > n_columns / 2:
            start = index
            break
    # A wider row is a title too, if the next row is not data and has more distinct cells.
    for row, next_row in pairwise(rows[start:]):
        matches = _match_types(next_row, column_types)
        next_is_data = matches.n_matching >= matches.n_mismatching
        if next_is_data or _count_distinct_cells(row) >= _count_distinct_cells(next_row):
            break
        start += 1
    return start


def _count_filled_cells(row: list[str], n_columns: int) -> int:
    n_filled = len(row) - row.count("")
    # pandas and R write the row names in a first column that has no name.
    if not row[0] and all(row[1:n_columns]):
        n_filled += 1
    return n_filled


def _count_distinct_cells(row: list[str]) -> int:
    return len(set(row) - {""})


def _is_header_row(
    row: list[str], rows_below: list[list[str]], column_types: list[str]
) -> bool | None:
    """Return True if the row holds column names, False if it holds data, and None if unclear."""
    matches = _match_types(row, column_types)
    if matches.n_mismatching > matches.n_matching:
        return True
    if matches.n_mismatching > 0:
        return None

    text_columns = [column for column, cell in enumerate(row) if _cell_type(cell) == "text"]
    # Text that occurs again in its column is a value, not a name.
    for column in text_columns:
        if any(column < len(other) and other[column] == row[column] for other in rows_below):
            return False
    if matches.n_matching == 0:
        return bool(text_columns)

    # Names such as `solvent,20,40,60`, and the `0,1,2` that pandas writes, look like data.
    values = [cell for cell in row if _cell_type(cell) in ("number", "ranking")]
    could_be_names = _are_increasing_integers(values) and (bool(text_columns) or values[0] == "0")
    if rows_below and could_be_names:
        return None
    return False


def _are_increasing_integers(cells: list[str]) -> bool:
    """Tell whether there are at least two cells, and each is a larger integer than the last."""
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    return all(float(left) < float(right) for left, right in pairwise(cells))


def _is_spanning_header(row: list[str]) -> bool:
    """Tell whether the row has three or more names, with empty cells between some of them.

    A title, in contrast, fills adjacent cells on the left.
    """
    filled_columns = [column for column, cell in enumerate(row) if cell]
    if len(filled_columns) < 3 or any(map(is_numeral, row)):
        return False
    n_columns_covered = filled_columns[-1] - filled_columns[0] + 1
    return n_columns_covered > len(filled_columns)


def _sample_rows_and_types(records: Records) -> tuple[list[list[str]], list[str]]:
    """Return the first rows, and each column's type in the lower half of those rows."""
    n_rows = min(_N_SAMPLE_ROWS, len(records.rows))
    rows = [records.cells(row) for row in range(n_rows)]
    lower_columns = zip_longest(*rows[n_rows // 2 :], fillvalue="")
    return rows, [_column_type(cells) for cells in lower_columns]


def _column_type(cells: tuple[str, ...]) -> str:
    """Return the most common type of the cells, which is "missing" only if all are missing."""
    # The order is reversed so that the lowest cell, which is least likely a name, wins a tie.
    type_counts = Counter(_cell_type(cell) for cell in reversed(cells) if not is_missing(cell))
    return max(type_counts, key=lambda cell_type: type_counts[cell_type], default="missing")


def _cell_type(cell: str) -> str:
    if is_missing(cell):
        return "missing"
    if is_numeral(cell):
        return "number"
    if ">" in cell or "=" in cell:
        return "ranking"
    return "text"


def _match_types(row: list[str], column_types: list[str]) -> _TypeMatches:
    n_matching = 0
    n_mismatching = 0
    for cell, column_type in zip(row, column_types, strict=False):
        if column_type not in ("number", "ranking") or is_missing(cell):
            continue
        if _cell_type(cell) == column_type:
            n_matching += 1
        else:
            n_mismatching += 1
    return _TypeMatches(n_matching, n_mismatching)
