"""Read the rows that a trained model is asked about, finding its features by name."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Ints
from mlplr.datasets.from_table.columns import hint, named, select
from mlplr.datasets.from_table.combining import JOINER, with_joins, with_key
from mlplr.datasets.from_table.features import read_words
from mlplr.datasets.from_table.keys import value_key, with_one_spelling
from mlplr.datasets.from_table.long import Cases
from mlplr.datasets.from_table.marks import blanked
from mlplr.datasets.from_table.opening import read_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError, format_names
from mlplr.io.frames import note_percentages
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet

logger = logging.getLogger(__name__)


class ModelColumns(NamedTuple):
    """What a model needs from a table of new rows, and what it knows of its training table."""

    features: list[str]
    categorical: list[str]
    labels: list[str]
    id_name: str | None
    schema: TableSchema


@dataclass(frozen=True)
class NewRows:
    """The features of new rows, indexed by their ids if the file has them."""

    X: pd.DataFrame
    sheet: Sheet
    columns: dict[str, int]  # the column of the sheet that holds each feature
    sheet_rows: Ints  # the first row of the sheet for each row of X

    def note(self, feature: str, rows: Ints, message: str) -> None:
        """Log a note on some rows of a feature, with their values and their lines in the file."""
        _note_cells(self.sheet, self.columns[feature], self.sheet_rows[rows], message)


def read_new_rows(path: Path, model: ModelColumns, options: ReadOptions) -> NewRows:
    """Read a file as the model's training table was read, unless `options` say otherwise."""
    if options.missing is None and model.schema.missing:
        options = replace(options, missing=model.schema.missing)
    return read_rows(path, options, lambda sheet: _read(sheet, model, options))


def _read(sheet: Sheet, model: ModelColumns, options: ReadOptions) -> NewRows:
    sheet = with_joins(sheet, options, model.id_name)
    columns = dict(zip(model.features, _find_features(sheet, model.features), strict=True))
    sheet = blanked(sheet, columns.values(), options.missing)
    sheet.load_text([columns[name] for name in model.categorical])
    values = {
        name: read_words(sheet, column) if name in model.categorical else sheet.numbers(column)
        for name, column in columns.items()
    }
    _note_new_id_values(sheet, model.schema)

    sheet_rows = np.arange(len(sheet))
    index: pd.Index = pd.RangeIndex(len(sheet))
    id_parts = select(sheet, options.id, "--id") or _find_id(sheet, model, columns.values())
    if id_parts:
        keyed, id_column = with_key(sheet, id_parts)
        index = pd.Index(keyed.text(id_column).tolist(), name=keyed.names[id_column] or "id")
        label_columns = _find_label_columns(sheet, model, {*id_parts, *columns.values()})
        cases = _long_table_cases(sheet, id_parts, label_columns)
        collapsed = {name: cases.collapse(cells) for name, cells in values.items()} if cases else {}
        if cases and all(differing is None for _, differing in collapsed.values()):
            values = {name: cells for name, (cells, _) in collapsed.items()}
            sheet_rows = np.unique(cases.codes, return_index=True)[1]
            index = index[sheet_rows]
            message = "%s is a long table: its %d rows are read as one for each of %d ids"
            logger.info(message, sheet.path, len(sheet), len(index))

    X = pd.DataFrame(values, index=index)
    note_percentages(X, (name for name, c in columns.items() if sheet.holds_percentages(c)))
    return NewRows(X, sheet, columns, sheet_rows)


def _find_features(sheet: Sheet, names: list[str]) -> list[int]:
    columns = [named(sheet, name) for name in names]
    were_unnamed = all(re.fullmatch(r"A\d+", name) for name in names)
    if not sheet.has_header and were_unnamed and len(sheet.names) == len(names):
        return list(range(len(names)))
    # Two features that differ only in letter case must not both find the same column.
    missing = [
        name
        for name, column in zip(names, columns, strict=True)
        if column is None or (sheet.names[column] != name and columns.count(column) > 1)
    ]
    if missing:
        raise InputError(
            f"{sheet.path} lacks columns that the model needs, {format_names(map(repr, missing))}: "
            f"add or rename them, or bring them with --join; {hint(sheet, missing[0])}"
        )
    if not sheet.has_header:
        message = "%s has no header, so its columns must stand where they did in training"
        logger.info(message, sheet.path)
    return [column for column in columns if column is not None]


def _find_id(sheet: Sheet, model: ModelColumns, features: Collection[int]) -> list[int]:
    """Return the columns that make the model's id, or none if the sheet lacks any of them."""
    if not model.id_name:
        return []
    whole = named(sheet, model.id_name)
    if whole is not None:
        return [] if whole in features else [whole]
    parts = [named(sheet, part) for part in model.id_name.split(JOINER)]
    if None not in parts:
        return [column for column in parts if column is not None]
    # An index that was saved without a name goes by "id".
    return [0] if model.id_name == "id" and not sheet.names[0] else []


def _find_label_columns(sheet: Sheet, model: ModelColumns, taken: set[int]) -> list[int]:
    """Return the columns that name each line's label, if the sheet is a long table."""
    remembered = [named(sheet, name) for name in model.schema.label_columns]
    if remembered and None not in remembered:
        return [column for column in remembered if column is not None]
    # The model may have learnt from a wide table, or in a release that kept no schema.
    parts = [part for label in model.labels for part in label.split(JOINER)]
    spellings = {value_key(word) for word in [*model.labels, *parts]}
    free = [column for column in range(len(sheet.names)) if column not in taken]
    candidates = [c for c in free if value_key(sheet.head(c)[0].strip()) in spellings]
    return [c for c in candidates if spellings.issuperset(map(value_key, sheet.distinct(c)[1]))]


def _long_table_cases(sheet: Sheet, id_parts: list[int], label_columns: list[int]) -> Cases | None:
    """Return the rows of each id, if ids recur and the label columns tell their rows apart."""
    if not label_columns:
        return None
    sheet, id_column = with_key(with_one_spelling(sheet, id_parts), id_parts)
    codes, ids = sheet.distinct(id_column)
    if "" in ids or len(ids) == len(sheet):
        return None
    lines = pd.MultiIndex.from_arrays([codes, *map(sheet.text, label_columns)])
    return Cases(id_column, codes, ids) if lines.is_unique else None


def _note_new_id_values(sheet: Sheet, schema: TableSchema) -> None:
    for name, values in schema.id_values.items():
        column = named(sheet, name)
        if column is None:
            continue
        codes, words = sheet.distinct(column)
        known = {"", *values}
        is_new = np.array([value_key(word) not in known for word in words])
        if is_new.any():
            message = "this part of the id has values that no training row had"
            _note_cells(sheet, column, np.flatnonzero(is_new[codes]), message)


def _note_cells(sheet: Sheet, column: int, rows: Ints, message: str) -> None:
    """Log `message`, then each distinct value in these rows with the line where it first stands."""
    cells = pd.Series(sheet.text(column)[rows], index=rows).drop_duplicates()
    values = [f"{cell!r} ({sheet.line(row)})" for row, cell in cells.items() if cell]
    found = f": {format_names(values, most=5)}" if values else ""
    logger.info("%s, column %r: %s%s", sheet.path, sheet.names[column], message, found)
