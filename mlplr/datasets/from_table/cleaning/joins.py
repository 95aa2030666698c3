"""Add the columns of the files that `--join` names, by a many-to-one join."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.keys import value_key
from mlplr.datasets.from_table.columns import find_column, select_columns
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.derived import DerivedSheet, Origin
from mlplr.io.writing import expand_home

logger = logging.getLogger(__name__)


def with_joined_files(sheet: Sheet, options: ReadOptions, id_name: str | None = None) -> Sheet:
    """Return the sheet with the columns of each joined file appended.

    `id_name` names the sheet's id column where `--id` is not given.
    """
    for path in options.join or ():
        find_id = partial(_find_id_columns, sheet, options, id_name)
        sheet, _ = join_file(sheet, expand_home(path), options, find_id)
    return sheet


def join_file(
    left: Sheet, path: Path, options: ReadOptions, find_id: Callable[[], list[int]]
) -> tuple[Sheet, list[int]]:
    """Return `left` with a file's columns appended, and the columns of `left` that were matched.

    `find_id` returns the columns of `left` to match on if the file shares none with it.
    """
    right = read_sheet(path, encoding=options.encoding, decimal=options.decimal, header=True)
    left_on, right_on = _find_key_columns(left, right, find_id)
    # Match 1.1 with 1.10, unless that would merge two keys of the joined file.
    normalize = _read_keys(right, right_on, normalize=True).is_unique
    right_keys = _read_keys(right, right_on, normalize=normalize)
    left_keys = _read_keys(left, left_on, normalize=normalize)
    key_names = format_names(repr(left.names[column] or column + 1) for column in left_on)

    is_duplicate = right_keys.duplicated()
    if is_duplicate.any():
        place = right.place(int(is_duplicate.argmax()))
        raise InputError(f"{place} has the {key_names} of an earlier row: keep one row for each")
    right_rows = right_keys.get_indexer(left_keys)
    is_unmatched = right_rows < 0
    if is_unmatched.any():
        key = format_names(left_keys[int(is_unmatched.argmax())])
        complaint = (
            f": {path} has no row with {key_names} = {key}: add one there, or correct the spelling"
        )
        raise left.row_error(is_unmatched, None, complaint)

    logger.info("%s is joined on %s", path, key_names)
    added = [
        Origin(right, column, right_rows)
        for column, name in enumerate(right.names)
        if name and column not in right_on
    ]
    return DerivedSheet(left, added), left_on


def _find_key_columns(
    left: Sheet, right: Sheet, find_id: Callable[[], list[int]]
) -> tuple[list[int], list[int]]:
    """Return the key columns of both sheets: those with the same name in both.

    If there are none, the id of `left` is matched with the first column of `right`, not counting
    unnamed row numbers as pandas saves them.
    """
    left_on = []
    right_on = []
    for right_column, name in enumerate(right.names):
        left_column = find_column(left, name) if name else None
        if left_column is not None:
            left_on.append(left_column)
            right_on.append(right_column)
    if left_on:
        return left_on, right_on

    id_columns = find_id()
    starts_with_row_numbers = not right.names[0] and right.is_numeric(0)
    right_id = 1 if starts_with_row_numbers else 0
    if len(id_columns) != 1 or right_id >= len(right.names):
        raise InputError(
            f"{right.path} shares no column with {left.path}: give the key the same name in both"
        )
    return id_columns, [right_id]


def _find_id_columns(sheet: Sheet, options: ReadOptions, id_name: str | None) -> list[int]:
    """Return the columns of `--id`, or that of `id_name`, or an unnamed first column of text."""
    columns = select_columns(sheet, options.id, "--id")
    if columns:
        return columns
    column = find_column(sheet, id_name) if id_name else None
    if column is not None:
        return [column]
    if not sheet.names[0] and not sheet.is_numeric(0):
        return [0]
    return []


def _read_keys(sheet: Sheet, columns: list[int], *, normalize: bool) -> pd.MultiIndex:
    """Return each row's key. With `normalize`, 1.1 and 1.10 give the same key."""
    levels = []
    for column in columns:
        codes, cells = sheet.distinct(column)
        # Whole numbers are often saved as 1.0, and that spelling never tells two keys apart.
        keys = [value_key(cell) if normalize or cell.endswith(".0") else cell for cell in cells]
        levels.append(np.array(keys, dtype=object)[codes])
    return pd.MultiIndex.from_arrays(levels)
