"""Read the rows that a trained model is to predict, finding its features by name.

A long table has one row for each id and label. It is reduced to one row for each id. An id may
combine several columns, its `id_parts`.
"""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Ints
from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.joins import with_joined_files
from mlplr.datasets.from_table.cleaning.keys import (
    KEY_SEPARATOR,
    value_key,
    with_key_column,
    with_one_spelling,
)
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.cleaning.opening import open_and_read
from mlplr.datasets.from_table.columns import find_column, missing_column_hint, select_columns
from mlplr.datasets.from_table.features import read_numbers_as_trained, read_text
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.errors import InputError
from mlplr.io.frames import record_percentages
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.io.tables.old_dates import with_dates_of_release

logger = logging.getLogger(__name__)

_DEFAULT_COLUMN_NAME = re.compile(r"A\d+")  # Without a header, the columns are A1, A2 and so on.


class ModelColumns(NamedTuple):
    """What a model needs from a table of new rows, and what it knows of its training table."""

    features: list[str]
    categorical: list[str]  # those of the features that are categorical
    labels: list[str]
    id_name: str | None
    schema: TableSchema


@dataclass(frozen=True)
class NewRows:
    """The features of new rows, and where each value stands in its file."""

    X: pd.DataFrame  # indexed by the ids, if the file has them
    sheet: Sheet
    columns: dict[str, int]  # the column of the sheet that holds each feature
    sheet_rows: Ints  # for each row of X, its first row in the sheet
    samples: Ints  # for each row of the sheet, its row in X

    def note(self, feature: str, rows: Ints, message: str) -> None:
        """Log `message` with a feature's values in these rows of X, and their lines in the file."""
        _log_cells(self.sheet, self.columns[feature], self.sheet_rows[rows], message)


def read_new_rows(path: Path, model: ModelColumns, options: ReadOptions) -> NewRows:
    """Read a file as the model's training table was read, unless `options` say otherwise."""
    if options.missing is None and model.schema.missing:
        options = replace(options, missing=model.schema.missing)
    return open_and_read(path, options, lambda sheet: _read_sheet(sheet, model, options))


def _read_sheet(sheet: Sheet, model: ModelColumns, options: ReadOptions) -> NewRows:
    sheet = with_joined_files(sheet, options, model.id_name)
    columns = dict(zip(model.features, _find_features(sheet, model.features), strict=True))
    if model.schema.old_release:
        sheet = with_dates_of_release(sheet, columns.values(), model.schema.old_release)
    sheet = without_markers(sheet, columns.values(), options.missing)
    sheet.load_text([columns[name] for name in model.categorical])
    features: dict[str, NDArray[Any]] = {}
    for name, column in columns.items():
        if name in model.categorical:
            features[name] = read_text(sheet, column)
        else:
            features[name] = read_numbers_as_trained(sheet, column, name, model.schema)
    _log_unseen_id_values(sheet, model.schema)

    sheet_rows: Ints = np.arange(len(sheet))
    samples = sheet_rows
    index: pd.Index = pd.RangeIndex(len(sheet))
    id_groups = None
    id_parts = select_columns(sheet, options.id, "--id") or _find_id(sheet, model, columns.values())
    if id_parts:
        with_id, id_column = with_key_column(sheet, id_parts)
        index = pd.Index(with_id.text(id_column).tolist(), name=with_id.names[id_column] or "id")
        id_groups = _group_if_long(sheet, model, id_parts, columns.values())
    if id_groups:
        features_by_id = _collapse_features(id_groups, features)
        if features_by_id is not None:
            features = features_by_id
            samples = id_groups.codes
            _, sheet_rows = np.unique(samples, return_index=True)
            index = index[sheet_rows]
            message = "%s is a long table: its %d rows are read as one for each of %d ids"
            logger.info(message, sheet.path, len(sheet), len(index))

    X = pd.DataFrame(features, index=index)
    percentages = [name for name, column in columns.items() if sheet.holds_percentages(column)]
    record_percentages(X, percentages)
    return NewRows(X, sheet, columns, sheet_rows, samples)


def _find_features(sheet: Sheet, names: list[str]) -> list[int]:
    """Return the column of each of the model's features, and refuse a sheet that lacks one."""
    columns = [find_column(sheet, name) for name in names]
    trained_without_header = all(_DEFAULT_COLUMN_NAME.fullmatch(name) for name in names)
    if not sheet.has_header and trained_without_header and len(sheet.names) == len(names):
        return list(range(len(names)))  # The file holds just the features, in training order.
    # Two features that differ only in letter case must not both find the same column.
    absent = [
        name
        for name, column in zip(names, columns, strict=True)
        if column is None or (sheet.names[column] != name and columns.count(column) > 1)
    ]
    if absent:
        raise InputError(
            f"{sheet.path} lacks columns that the model needs, {format_names(map(repr, absent))}: "
            "add or rename them, or bring them with --join; "
            f"{missing_column_hint(sheet, absent[0])}"
        )
    if not sheet.has_header:
        message = "%s has no header, so its columns must stand where they did in training"
        logger.info(message, sheet.path)
    return [column for column in columns if column is not None]


def _find_id(sheet: Sheet, model: ModelColumns, features: Collection[int]) -> list[int]:
    """Return the columns that make the model's id, or none if the sheet lacks any of them."""
    if not model.id_name:
        return []
    id_column = find_column(sheet, model.id_name)
    if id_column is not None:
        return [] if id_column in features else [id_column]
    parts = [find_column(sheet, part) for part in model.id_name.split(KEY_SEPARATOR)]
    if None not in parts:
        return [column for column in parts if column is not None]
    # Training calls an unnamed first column, such as a saved pandas index, "id".
    if model.id_name == "id" and not sheet.names[0]:
        return [0]
    return []


def _find_label_columns(sheet: Sheet, model: ModelColumns, taken: set[int]) -> list[int]:
    """Return the columns in which every cell is a label, or a part of one. Skip `taken`."""
    label_keys = set()
    for label in model.labels:
        label_keys.add(value_key(label))
        label_keys.update(value_key(part) for part in label.split(KEY_SEPARATOR))
    label_columns = []
    for column in range(len(sheet.names)):
        # The first cell rules out most columns, and costs no pass over the rows.
        if column in taken or value_key(sheet.head(column)[0]) not in label_keys:
            continue
        cells = sheet.values(column)
        if all(value_key(cell) in label_keys for cell in cells):
            label_columns.append(column)
    return label_columns


def _group_if_long(
    sheet: Sheet, model: ModelColumns, id_parts: list[int], features: Collection[int]
) -> IdGroups | None:
    """Group the rows by id, if ids recur and some columns name each row's label."""
    label_columns = [find_column(sheet, name) for name in model.schema.label_columns]
    is_laid_out_as_trained = bool(label_columns) and None not in label_columns
    # The model may have learnt from a wide table, or in a release that kept no schema.
    guessed = []
    if not is_laid_out_as_trained:
        guessed = _find_label_columns(sheet, model, {*id_parts, *features})
        if not guessed:
            return None
    sheet = with_one_spelling(sheet, id_parts)
    sheet, id_column = with_key_column(sheet, id_parts)
    codes, ids = sheet.distinct(id_column)
    if "" in ids or len(ids) == len(sheet):
        return None
    # The training table's columns may hold replicates. Guessed ones must tell the rows apart.
    if guessed:
        labels = [sheet.text(column) for column in guessed]
        if not pd.MultiIndex.from_arrays([codes, *labels]).is_unique:
            return None
    return IdGroups(id_column, codes, ids)


def _collapse_features(
    id_groups: IdGroups, features: dict[str, NDArray[Any]]
) -> dict[str, NDArray[Any]] | None:
    """Return the features with one value for each id, or None if any varies within an id."""
    collapsed = {}
    for name, values in features.items():
        collapsed[name], differing_row = id_groups.collapse(values)
        if differing_row is not None:
            return None
    return collapsed


def _log_unseen_id_values(sheet: Sheet, schema: TableSchema) -> None:
    """Log the values, in each part of a combined id, that the training table did not have."""
    for name, training_values in schema.id_values.items():
        column = find_column(sheet, name)
        if column is None:
            continue
        codes, cells = sheet.distinct(column)
        known = {"", *training_values}
        is_new = np.array([value_key(cell) not in known for cell in cells])
        if is_new.any():
            message = "this part of the id has values that no training row had"
            _log_cells(sheet, column, np.flatnonzero(is_new[codes]), message)


def _log_cells(sheet: Sheet, column: int, rows: Ints, message: str) -> None:
    """Log `message`, then each distinct value in these rows with the line where it first occurs."""
    cells = pd.Series(sheet.text(column)[rows], index=rows).drop_duplicates()
    examples = [f"{cell!r} ({sheet.line(row)})" for row, cell in cells.items() if cell]
    if examples:
        message += f": {format_names(examples, limit=5)}"
    logger.info("%s, column %r: %s", sheet.path, sheet.names[column], message)
