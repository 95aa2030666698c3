"""Make a sheet from typed values, as Parquet and JSON Lines hold them."""

import json
from collections.abc import Collection, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from mlplr.errors import InputError
from mlplr.io.tables.cells import DECIMAL_MARKS, clean
from mlplr.io.tables.records import Records, cell_text
from mlplr.io.tables.shape import make_rectangular
from mlplr.io.tables.sheet import Sheet

_NUMBER_TYPES = {int, float, Decimal}


def sheet_from_columns(
    path: Path,
    columns: Sequence[tuple[str, list[Any]]],
    lines: Sequence[int],
    *,
    file_separator: str | None,
    decimal: str | None,
    date_format: str | None,
    skip: Collection[int],
) -> Sheet:
    """Return the sheet of these columns, each of which is a name and a value for each of `lines`.

    `file_separator` is that of `Records`, and the other options are those of `read_sheet`.
    """
    if not columns or not lines:
        raise InputError(f"{path} is empty: check that it was saved or copied whole")
    decimal_mark = DECIMAL_MARKS[decimal or "point"]
    cells = [[_to_text(value, decimal_mark) for value in values] for _, values in columns]
    numbered_rows = zip(lines, map(list, zip(*cells, strict=True)), strict=True)
    records = Records.from_cells(path, numbered_rows, file_separator).without_lines(skip)
    names = [clean(name) for name, _ in columns]
    sheet = Sheet(records, names, decimal=decimal, date_format=date_format)
    make_rectangular(sheet)

    types = [set(map(type, values)) - {type(None)} for _, values in columns]
    sheet.declared.numeric = {
        column for column, found in enumerate(types) if found and found <= _NUMBER_TYPES
    }
    sheet.declared.text = {
        column
        for column, found in enumerate(types)
        if found == {str} and not _needs_strings(sheet, column)
    }
    return sheet


def _needs_strings(sheet: Sheet, column: int) -> bool:
    """Tell whether a column holds what a format may have no type for, such as dates or `6 mg`."""
    kind = sheet.column_type(column).kind
    return kind in ("date", "duration", "quantity") or sheet.holds_percentages(column)


def _to_text(value: object, decimal_mark: str) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str):  # JSON can spell half of a character, which UTF-8 cannot.
        value = value.encode(errors="replace").decode()
    elif isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    elif isinstance(value, Decimal):
        return str(value).replace(".", decimal_mark)
    return cell_text(value, decimal_mark)
