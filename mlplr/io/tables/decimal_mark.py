"""Detect whether a table's numbers have a decimal point or a decimal comma."""

from mlplr.io.tables.cells import is_ambiguous, is_missing, is_numeral, required_decimal_marks
from mlplr.io.tables.quantities import shared_unit, split_quantity
from mlplr.io.tables.records import Records

_N_SAMPLE_CELLS = 100_000  # Evenly spaced rows with about this many cells are examined.


def detect_decimal_mark(records: Records, n_columns: int) -> str | None:
    """Return "." or ",", or None if the mark matters and no cell shows which it is.

    None arises only in a file that is separated by semicolons. Those are usual where the comma is
    the decimal mark, so that 1.234 could be either about one or about a thousand.
    """
    if records.separator == ",":
        return "."
    has_semicolons = records.file_separator == ";"
    n_cells = len(records.rows) * n_columns
    step = 1 + n_cells // _N_SAMPLE_CELLS
    sample = records.rows[::step]
    if not has_semicolons and not any("," in row for row in sample):
        return "."
    distinct_cells: set[str] = set()
    for cells in zip(*(row.split(records.separator) for row in sample), strict=False):
        distinct_cells.update(_numerals_of_column(cells))
    required_marks = required_decimal_marks(distinct_cells)
    if "." in required_marks:
        return "."
    if "," in required_marks:
        return ","
    if has_semicolons and any(map(is_ambiguous, distinct_cells)):
        return None
    return "."


def _numerals_of_column(cells: tuple[str, ...]) -> list[str]:
    """Return a column's numerals, or none if they are only the odd value in a column of text."""
    values = [value for value in map(str.strip, cells) if not is_missing(value)]
    if shared_unit(values):
        return [split_quantity(value)[0] for value in values]
    numerals = list(filter(is_numeral, values))
    # However many rows hold one marker such as `timeout`, the column is still one of numbers.
    n_distinct_texts = len(set(values) - set(numerals))
    return numerals if len(numerals) >= n_distinct_texts else []
