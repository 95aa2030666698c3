"""Write CSV in which text stays text when a spreadsheet opens it.

The `csv` module takes nearly twice as long on a table of numbers. In Python 3.11 it also
leaves a carriage return unquoted, so that the rest of the cell starts a new row.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

# A spreadsheet takes text that starts with =, +, -, @, a tab or a carriage return for a formula.
# Such text is escaped even if it has leading apostrophes already, so that unescaping is exact.
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
# A number such as -1.5 or +2e-3, which needs no escaping although it starts like a formula.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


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
    return _join_cells([_format_cell(cell) for cell in row] for row in rows)


def csv_text(frame: Any, *, header: bool = True) -> str:
    """Return a DataFrame as CSV text, with formulas escaped and without its index."""
    columns = [_format_column(column) for _, column in frame.items()]
    header_line = csv_lines([frame.columns]) if header else ""
    return header_line + _join_cells(zip(*columns, strict=True))


def _format_column(column: Any) -> list[str]:
    if column.dtype in ("int64", "float64"):
        return _format_numbers(column.to_numpy())
    cells = column.astype(object).where(column.notna(), None).tolist()
    format_text = cache(_format_cell)  # Rankings and labels repeat.
    return [format_text(cell) if isinstance(cell, str) else _format_cell(cell) for cell in cells]


def _format_numbers(numbers: Any) -> list[str]:
    """Format each distinct number once, since positions and rounded values repeat. NaN is empty."""
    import numpy as np  # The command line imports this module, and `--help` must not wait.

    # Unlike their values, their bits tell -0.0 from 0.0.
    distinct_bits, codes = np.unique(numbers.view(np.int64), return_inverse=True)
    distinct = distinct_bits.view(numbers.dtype)
    texts = np.array(list(map(repr, distinct.tolist())), dtype=object)
    texts[np.isnan(distinct)] = ""
    cells: list[str] = texts[codes].tolist()
    return cells


def _format_cell(cell: Any) -> str:
    if cell is None:
        return ""
    text = str(escape_formula(cell))
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _join_cells(rows: Iterable[Sequence[str]]) -> str:
    lines = map(",".join, rows)
    # A row of one empty cell is quoted, since a reader would skip a blank line.
    return "".join([f"{line}\n" if line else '""\n' for line in lines])
