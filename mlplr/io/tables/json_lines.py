"""Read the columns of a JSON Lines file, in which each line is an object that holds one row."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from mlplr.errors import BadRows
from mlplr.io.tables.records import MAX_COLUMNS, check_size
from mlplr.io.tables.typed import TypedColumns


def is_json_lines(lines: list[str]) -> bool:
    """Tell whether the first line that is not empty is a JSON object."""
    first_line = next(filter(str.strip, lines), "")
    return _parse_row(first_line) is not None


def read_json_lines(path: Path, lines: list[str], skip: Collection[int]) -> TypedColumns:
    """Return the columns in the lines of a file.

    A key that a row lacks is a missing value. Each key of a nested object is a column of its own,
    with a name such as `scores.a`. The lines in `skip` are left out.
    """
    rows = {}
    bad_lines = []
    for line_number, line in enumerate(lines, start=1):
        if not line.strip() or line_number in skip:
            continue
        row = _parse_row(line)
        if row is None:
            bad_lines.append(line_number)
        else:
            rows[line_number] = row
    if bad_lines:
        message = f"{path}, line {bad_lines[0]} is not a JSON object: write each row on one line"
        raise BadRows(message, path, bad_lines, malformed=True)

    names = dict.fromkeys(name for row in rows.values() for name in row)
    check_size(path, len(names), MAX_COLUMNS, "columns")
    values = [[row.get(name) for row in rows.values()] for name in names]
    return TypedColumns(list(names), values, lines=list(rows), file_separator=",")


def _parse_row(line: str) -> dict[str, Any] | None:
    """Return the values in a line by their columns' names, or None if it is no JSON object."""
    try:
        value = json.loads(line)
        return _flatten(value) if isinstance(value, dict) else None
    except (ValueError, RecursionError):
        return None


def _flatten(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat
