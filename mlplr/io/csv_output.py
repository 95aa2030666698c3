"""Write CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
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
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def csv_text(frame: Any, *, header: bool = True) -> str:
    """Return a DataFrame as CSV text, with formulas escaped and without its index."""
    cells = frame.astype(object).where(frame.notna(), None)
    rows = cells.itertuples(index=False, name=None)
    if header:
        rows = chain([frame.columns], rows)
    return csv_lines(rows)
