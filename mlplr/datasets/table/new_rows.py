"""The rows that a trained model is asked about: its attributes, found by name."""

import logging
import re
from pathlib import Path

import pandas as pd

from mlplr.datasets.table.attributes import read_words
from mlplr.datasets.table.columns import hint, named, select
from mlplr.datasets.table.combining import JOINER, with_joins, with_key
from mlplr.datasets.table.long import Cases
from mlplr.datasets.table.marks import blanked
from mlplr.datasets.table.opening import read_rows
from mlplr.datasets.table.options import ReadOptions
from mlplr.errors import InputError, listing
from mlplr.frames import note_percentages
from mlplr.sheets import Sheet


def read_attributes(
    path: Path,
    feature_names: list[str],
    text_features: list[str],
    id_name: str | None,
    options: ReadOptions,
) -> pd.DataFrame:
    """The columns `feature_names`, indexed by the ids if the file has them."""

    def read(sheet: Sheet) -> pd.DataFrame:
        sheet = with_joins(sheet, options, id_name)
        columns = dict(zip(feature_names, _find_features(sheet, feature_names), strict=True))
        sheet = blanked(sheet, columns.values(), options.missing)
        rows = _attributes(sheet, columns, text_features, id_name, options)
        note_percentages(rows, (n for n, c in columns.items() if sheet.holds_percentages(c)))
        return rows

    return read_rows(path, options, read)


def _attributes(
    sheet: Sheet,
    features: dict[str, int],
    text_features: list[str],
    id_name: str | None,
    options: ReadOptions,
) -> pd.DataFrame:
    columns = list(features.values())
    sheet.load_text([features[name] for name in text_features])
    values = {
        name: read_words(sheet, column) if name in text_features else sheet.numbers(column)
        for name, column in features.items()
    }
    parts = select(sheet, options.id, "--id") or _find_id(sheet, id_name)
    if not parts or (len(parts) == 1 and parts[0] in columns and not options.id):
        return pd.DataFrame(values, index=pd.RangeIndex(len(sheet)))
    sheet, id_column = with_key(sheet, parts)
    ids = sheet.text(id_column).tolist()
    if cases := _long_table(sheet, id_column, columns):
        collapsed = {name: cases.collapse(cells) for name, cells in values.items()}
        if all(differing is None for _, differing in collapsed.values()):
            values, ids = {name: cells for name, (cells, _) in collapsed.items()}, cases.ids
            message = "%s is a long table: its %d rows are read as one for each of %d ids"
            logging.getLogger(__name__).info(message, sheet.path, len(sheet), len(ids))
    return pd.DataFrame(values, index=pd.Index(ids, name=sheet.names[id_column] or "id"))


def _find_features(sheet: Sheet, names: list[str]) -> list[int]:
    columns = [named(sheet, name) for name in names]
    were_unnamed = all(re.fullmatch(r"A\d+", name) for name in names)
    if not sheet.has_header and were_unnamed and len(sheet.names) == len(names):
        return list(range(len(names)))
    # Two attributes that differ only in letter case must not both find the same column.
    missing = [
        name
        for name, column in zip(names, columns, strict=True)
        if column is None or (sheet.names[column] != name and columns.count(column) > 1)
    ]
    if missing:
        raise InputError(
            f"{sheet.path} lacks columns that the model needs, {listing(map(repr, missing))}: "
            f"add or rename them, or bring them with --join; {hint(sheet, missing[0])}"
        )
    if not sheet.has_header:
        message = "%s has no header, so its columns must stand where they did in training"
        logging.getLogger(__name__).info(message, sheet.path)
    return [column for column in columns if column is not None]


def _find_id(sheet: Sheet, name: str | None) -> list[int]:
    """Its column or columns. An index that was saved without a name goes by "id"."""
    for parts in ([name], name.split(JOINER)) if name else []:
        columns = [column for part in parts if (column := named(sheet, part)) is not None]
        if len(columns) == len(parts):
            return columns
    return [0] if name == "id" and not sheet.names[0] else []


def _long_table(sheet: Sheet, id_column: int, features: list[int]) -> Cases | None:
    """The rows of each id, if ids recur and further columns tell their rows apart by label."""
    codes, ids = sheet.distinct(id_column)
    if "" in ids or len(sheet) < 1.5 * len(ids):
        return None
    others = set(range(len(sheet.names))) - {id_column, *features}
    sheet.load_text(others)
    words = [sheet.text(column) for column in others if not sheet.is_numeric(column)]
    together = [pd.MultiIndex.from_arrays(words).factorize()] if len(words) > 1 else []
    for labels, names in [*map(sheet.distinct, others), *together]:
        is_once_each = pd.Index(codes * len(names) + labels).is_unique
        if is_once_each and (len(names) < len(sheet) or len(ids) == 1):
            return Cases(id_column, codes, ids)
    return None
