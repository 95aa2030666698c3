"""Refuse rows of totals or averages at the end of a table, which would be read as samples."""

import re

from mlplr.errors import InputError
from mlplr.io.tables import Sheet

N_LAST_ROWS_CHECKED = 3
# The caption of such a row: `Total`, `Grand total:`, `Mean`, `Std dev.` and the like.
_SUMMARY_CAPTION = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|std ?(dev)?\.?|stdev):?", re.IGNORECASE
)


def check_no_totals(sheet: Sheet) -> None:
    """Refuse a sheet in which one of the last rows starts with a caption such as `Total`."""
    if sheet.declared.columns:  # A file that declares its columns holds nothing but data.
        return
    first_row = max(len(sheet) - N_LAST_ROWS_CHECKED, 1)  # Row 0 has nothing to summarise.
    for row in range(first_row, len(sheet)):
        cells = sheet.records.cells(row)
        filled = [column for column, cell in enumerate(cells) if cell]
        if not filled:
            continue
        column = filled[0]
        if _is_summary_caption(sheet, row, column, cells[column]):
            raise InputError(
                f"{sheet.place(row)} is a summary ({cells[column]!r}), not data: remove it"
            )


def _is_summary_caption(sheet: Sheet, row: int, column: int, cell: str) -> bool:
    """Return whether a cell is a caption, given that `average` may also be a category."""
    if not _SUMMARY_CAPTION.fullmatch(cell):
        return False
    n_occurrences = (sheet.text(column) == cell).sum()
    if n_occurrences != 1:
        return False
    values_recur = len(sheet.values(column)) < row / 2  # `row` is also the number of rows above.
    is_categorical = values_recur and not sheet.is_numeric(column)
    return not is_categorical or "total" in cell.casefold()
