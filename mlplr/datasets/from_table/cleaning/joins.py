"""Add the columns of the files that `--join` names, by a many-to-one join."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.join_keys import find_key_columns
from mlplr.datasets.from_table.cleaning.keys import value_key
from mlplr.datasets.from_table.columns import (
    find_column,
    quoted_names,
    select_columns,
    without_weights,
)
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


def read_side_file(path: Path, options: ReadOptions) -> Sheet:
    """Open a file that goes with the main one. It has a header, and its cells are written alike."""
    return read_sheet(
        path,
        encoding=options.encoding,
        decimal=options.decimal,
        date_format=options.date_format,
        header=True,
    )


def join_file(
    left: Sheet, path: Path, options: ReadOptions, find_id: Callable[[], list[int]]
) -> tuple[Sheet, list[int]]:
    """Return `left` with a file's columns appended, and the columns of `left` that were matched.

    `find_id` returns the columns of `left` to look for first if the file shares none with it.
    """
    right = without_weights(read_side_file(path, options))  # Weights are no key and no feature.
    left_on, right_on = find_key_columns(left, right, find_id)
    # Match 1.1 with 1.10, unless that would merge two keys of the joined file.
    normalize = _read_keys(right, right_on, normalize=True).is_unique
    right_keys = _read_keys(right, right_on, normalize=normalize)
    left_keys = _read_keys(left, left_on, normalize=normalize)
    key_names = _describe_key(left, left_on, right, right_on)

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
        if left.names[left_on[0]] != right.names[right_on[0]]:
            complaint += "; if that is not the key, give the key the same name in both files"
        raise left.row_error(is_unmatched, None, complaint)

    logger.info("%s is joined on %s", path, key_names)
    added = [
        Origin(right, column, right_rows)
        for column, name in enumerate(right.names)
        if name and column not in right_on
    ]
    return DerivedSheet(left, added), left_on


def _describe_key(left: Sheet, left_on: list[int], right: Sheet, right_on: list[int]) -> str:
    """Return the key's names for a message, with those in the joined file if they differ."""
    left_names = quoted_names(left, left_on)
    right_names = quoted_names(right, right_on)
    return left_names if left_names == right_names else f"{right_names} (for {left_names})"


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
