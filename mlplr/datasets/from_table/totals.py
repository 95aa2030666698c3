"""Rows of totals at the end of a table, which would pass for data."""

import re

from mlplr.errors import InputError
from mlplr.io.tables import Sheet

_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|std ?(dev)?\.?|stdev):?", re.IGNORECASE
)


def check_no_totals(sheet: Sheet) -> None:
    if not sheet.declared.columns:  # A file that declares its columns holds nothing but data.
        for row in range(max(len(sheet) - 3, 1), len(sheet)):
            _check_row(sheet, row)


def _check_row(sheet: Sheet, row: int) -> None:
    """`average` may also be a value, which recurs."""
    column, word = next(
        (c, cell) for c, cell in enumerate([*sheet.records.cells(row), "-"]) if cell
    )
    if _SUMMARY.fullmatch(word) and (sheet.text(column) == word).sum() == 1:
        is_category = not sheet.is_numeric(column) and len(sheet.distinct(column)[1]) < row / 2
        if not is_category or "total" in word.casefold():
            raise InputError(f"{sheet.place(row)} is a summary ({word!r}), not data: remove it")
