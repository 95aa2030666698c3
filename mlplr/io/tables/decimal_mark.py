"""Detect whether a table's numbers have a decimal point or a decimal comma."""

from mlplr.io.tables.cells import is_ambiguous, required_decimal_marks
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
    sample = records.separator.join(records.rows[::step])
    if "," not in sample and not has_semicolons:
        return "."
    distinct_cells = {cell.strip() for cell in sample.split(records.separator)}
    required_marks = required_decimal_marks(distinct_cells)
    if "." in required_marks:
        return "."
    if "," in required_marks:
        return ","
    if has_semicolons and any(map(is_ambiguous, distinct_cells)):
        return None
    return "."
