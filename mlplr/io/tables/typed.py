"""Make a sheet from typed values, as Parquet and JSON Lines hold them."""

import json
from collections.abc import Collection, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from mlplr.errors import InputError
from mlplr.io.tables.cells import DECIMAL_MARKS, clean
from mlplr.io.tables.records import Records, cell_text
from mlplr.io.tables.shape import make_rectangular
from mlplr.io.tables.sheet import Sheet

_NUMBER_TYPES = {int, float, Decimal}


class TypedColumns(NamedTuple):
    """A file's columns, with the types of value that the file gives them."""

    names: list[str]
    values: list[list[Any]]  # for each column, a value for each row
    lines: Sequence[int]  # each row's number in the file, from 1
    file_separator: str | None  # as in `Records`


def sheet_from_columns(
    path: Path,
    columns: TypedColumns,
    decimal: str | None,
    named_formats: tuple[str, ...],
    skip: Collection[int],
) -> Sheet:
    """Return the sheet of these columns. The options are those of `read_sheet`."""
    if not columns.names or not columns.lines:
        raise InputError(f"{path} is empty: check that it was saved or copied whole")
    decimal_mark = DECIMAL_MARKS[decimal or "point"]
    cells = [[_to_text(value, decimal_mark) for value in values] for values in columns.values]
    rows = map(list, zip(*cells, strict=True))
    numbered_rows = zip(columns.lines, rows, strict=True)
    records = Records.from_cells(path, numbered_rows, columns.file_separator).without_lines(skip)
    names = [clean(name) for name in columns.names]
    sheet = Sheet(records, names, decimal=decimal, named_formats=named_formats)
    make_rectangular(sheet)

    # Every numeric column is declared before any is parsed, since that settles the decimal mark.
    types = [set(map(type, values)) - {type(None)} for values in columns.values]
    for column, found in enumerate(types):
        if found and found <= _NUMBER_TYPES:
            sheet.declared.numeric.add(column)
    for column, found in enumerate(types):
        if found == {str} and not _spells_numbers(sheet, column):
            sheet.declared.text.add(column)
    return sheet


def _spells_numbers(sheet: Sheet, column: int) -> bool:
    """Tell whether strings stand for numbers that a format has no type for, as `6 mg` does."""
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
