"""Check the shape of a table that has just been read, and give all its rows the same length."""

from collections import Counter

import numpy as np

from mlplr._names import format_names
from mlplr.errors import InputError
from mlplr.io.tables.sheet import Sheet


def make_rectangular(sheet: Sheet) -> None:
    """Pad or trim the rows in place, so that each has one cell for each column.

    A row may lack cells only after the last named column, and any extra cells must be empty.
    Raise an error for any other row, for a table without rows, and for duplicate column names.
    """
    if len(sheet) == 0:
        raise InputError(f"{sheet.path} has a header but no rows of data: add them below it")
    _check_unique_names(sheet)

    rows = sheet.records.rows
    separator = sheet.records.separator
    n_columns = len(sheet.names)
    named_columns = [column for column, name in enumerate(sheet.names) if name]
    min_cells = named_columns[-1] + 1 if named_columns else n_columns
    is_bad = np.zeros(len(rows), bool)
    for row, text in enumerate(rows):
        if text.count(separator) == n_columns - 1:
            continue
        cells = text.split(separator)
        has_extra_values = any(cell.strip() for cell in cells[n_columns:])
        if len(cells) < min_cells or has_extra_values:
            is_bad[row] = True
        else:
            padded_cells = cells + [""] * n_columns
            rows[row] = separator.join(padded_cells[:n_columns])
    if not is_bad.any():
        return

    n_cells = rows[is_bad.argmax()].count(separator) + 1
    if n_cells < min_cells:
        cure = "complete the row, with a separator for every empty cell"
    else:
        cure = "put quotes round any cell that holds the separator, and name every column"
    problem = f" ends at cell {n_cells}, not {min_cells}: {cure}"
    raise sheet.row_error(is_bad, None, problem, malformed=True)


def _check_unique_names(sheet: Sheet) -> None:
    duplicates = [repr(name) for name, count in Counter(sheet.names).items() if name and count > 1]
    if duplicates:
        raise InputError(
            f"{sheet.path} has two columns named {format_names(duplicates)}: rename one or, if "
            "the header has several rows, say how many with --header-rows"
        )
