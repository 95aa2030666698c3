"""Columns that a table gains: those of a second file, and keys made of several of its own."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from mlplr.datasets.from_table.columns import named, select
from mlplr.datasets.from_table.keys import value_key
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.derived import DerivedSheet, Origin, with_text
from mlplr.io.writing import expand_home

JOINER = "/"  # between the parts of a combined key, and of its name


def with_joins(sheet: Sheet, options: ReadOptions, id_name: str | None = None) -> Sheet:
    """With the columns of each file of `--join`. `id_name` stands in where `--id` is not given."""
    for path in options.join or ():
        sheet = _joined(sheet, expand_home(path), options, id_name)
    return sheet


def with_key(sheet: Sheet, columns: list[int]) -> tuple[Sheet, int]:
    """One column that tells rows apart as these do together, added if they are several."""
    if len(columns) == 1:
        return sheet, columns[0]
    sheet.load_text(columns)
    parts = list(zip(*map(sheet.text, columns), strict=True))
    for row, cells in enumerate(parts):
        if "" in cells:
            place = sheet.place(row, columns[cells.index("")])
            raise InputError(f"{place} is empty, but is part of a key: fill it in")
    keys, name = list(map(JOINER.join, parts)), JOINER.join(sheet.names[c] for c in columns)
    if len(set(keys)) < len(set(parts)):
        raise InputError(f"{sheet.path}: {JOINER} in the values of {name} blurs them: replace it")
    return with_text(sheet, name, keys), len(sheet.names)


def _joined(sheet: Sheet, path: Path, options: ReadOptions, id_name: str | None) -> Sheet:
    other = read_sheet(path, encoding=options.encoding, decimal=options.decimal, header=True)
    keys = _matched_columns(sheet, other, options, id_name)
    # Keys compare as values, unless only their spelling tells them apart, as with 1.1 and 1.10.
    as_values = _keys(other, list(keys), as_values=True).is_unique
    known = _keys(other, list(keys), as_values=as_values)
    wanted = _keys(sheet, list(keys.values()), as_values=as_values)
    names = format_names(repr(sheet.names[column] or column + 1) for column in keys.values())
    if (again := known.duplicated()).any():
        place = other.place(int(again.argmax()))
        raise InputError(f"{place} has the {names} of an earlier row: keep one row for each")
    if ((rows := known.get_indexer(wanted)) < 0).any():
        key, cure = (
            format_names(wanted[int(rows.argmin())]),
            "add one there, or correct the spelling",
        )
        raise sheet.fault(rows < 0, None, f": {path} has no row with {names} = {key}: {cure}")
    logging.getLogger(__name__).info("%s is joined on %s", path, names)
    added = [Origin(other, c, rows) for c, name in enumerate(other.names) if name and c not in keys]
    return DerivedSheet(sheet, added)


def _matched_columns(
    sheet: Sheet, other: Sheet, options: ReadOptions, id_name: str | None
) -> dict[int, int]:
    """From the second file's key columns to ours. Row numbers without a name are never a key."""
    shared = {theirs: named(sheet, name) for theirs, name in enumerate(other.names) if name}
    if keys := {theirs: ours for theirs, ours in shared.items() if ours is not None}:
        return keys
    ids = select(sheet, options.id, "--id")
    if not ids and id_name and (column := named(sheet, id_name)) is not None:
        ids = [column]
    if not ids and not sheet.names[0] and not sheet.is_numeric(0):
        ids = [0]
    first = int(not other.names[0] and other.is_numeric(0))
    if len(ids) != 1 or first >= len(other.names):
        raise InputError(
            f"{other.path} shares no column with {sheet.path}: give the key the same name in both"
        )
    return {first: ids[0]}


def _keys(sheet: Sheet, columns: list[int], *, as_values: bool) -> pd.MultiIndex:
    levels = []
    for column in columns:
        codes, words = sheet.distinct(column)
        # Whole numbers are often saved as 1.0, and that spelling never tells two keys apart.
        keys = [value_key(w) if as_values or w.endswith(".0") else w for w in words]
        levels.append(np.array(keys, dtype=object)[codes])
    return pd.MultiIndex.from_arrays(levels)
