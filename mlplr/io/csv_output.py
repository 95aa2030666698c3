"""Write CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# A spreadsheet takes text that starts with =, +, -, @, a tab or a carriage return for a formula.
# Such text is escaped even if it has leading apostrophes already, so that unescaping is exact.
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
# A number such as -1.5 or +2e-3, which needs no escaping although it starts like a formula.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that `escape_formula` added, if it added one."""
    if text.startswith("'") and escape_formula(text[1:]) == text:
        return text[1:]
    return text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    """Return the rows as CSV text, with formulas escaped. None becomes an empty cell."""
    return _join_cells(map(escape_formula, row) for row in rows)


def csv_text(frame: Any, *, header: bool = True) -> str:
    """Return a DataFrame as CSV text, with formulas escaped and without its index."""
    columns = [_escaped_cells(column) for _, column in frame.items()]
    header_line = csv_lines([frame.columns]) if header else ""
    return header_line + _join_cells(zip(*columns, strict=True))


def _escaped_cells(column: Any) -> Iterable[Any]:
    """Return the cells of a Series, with formulas escaped and None for a missing value."""
    cells: list[Any] = column.astype(object).where(column.notna(), None).tolist()
    holds_only_numbers = column.dtype.kind in "iuf"
    return cells if holds_only_numbers else map(escape_formula, cells)


def _join_cells(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
