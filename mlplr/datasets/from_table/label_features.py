"""Read the features of labels: the columns that name a label, and those of `--label-join` files."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.joins import join_file
from mlplr.datasets.from_table.cleaning.keys import KEY_SEPARATOR, with_key_column
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.columns import find_column, missing_column_hint
from mlplr.datasets.from_table.features import (
    formats_and_units,
    read_feature,
    read_numbers_as_trained,
    read_text,
)
from mlplr.datasets.from_table.labels import check_target_size
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.ids import holds_codes
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.records import Records
from mlplr.io.writing import expand_home

MAX_LABEL_FEATURES = 5_000
_NAME_COLUMN = "label"  # what the column of the labels' names is called, if the table is wide


def read_label_features(
    sheet: Sheet, layout: Layout, labels: list[str], options: ReadOptions
) -> tuple[pd.DataFrame | None, TableSchema]:
    """Return a training table's label features, if any, and their date formats and units."""
    is_combined = len(layout.label_parts) > 1
    if not is_combined and not options.label_join:
        return None, TableSchema()
    label_sheet = _sheet_of_labels(sheet, layout, labels)
    n_own_columns = len(label_sheet.names)
    name_column = n_own_columns - 1
    label_sheet, key_columns = _with_joined_files(label_sheet, name_column, options)
    columns = [column for column in range(len(label_sheet.names)) if column != name_column]
    _check_n_columns(len(columns), options)
    label_sheet = without_markers(label_sheet, columns[name_column:], options.missing)

    # A number by which descriptors are looked up, such as ligand 7, is a name and no quantity.
    text_names = {sheet.names[column] for column in layout.text}
    features = {}
    for column in columns:
        name = label_sheet.names[column]
        is_name = name in text_names or column in key_columns or holds_codes(label_sheet, column)
        features[name] = read_feature(label_sheet, column, as_text=is_name)
    return pd.DataFrame(features, index=labels), formats_and_units(label_sheet, columns)


def read_new_labels(
    path: Path,
    features: list[str],
    categorical: Collection[str],
    schema: TableSchema,
    options: ReadOptions,
) -> pd.DataFrame:
    """Return the labels of `--add-labels`, with those of a model's label features that are given.

    The labels are named as in training: by the label columns, or else by the file's first column.
    """
    sheet = read_sheet(
        path,
        encoding=options.encoding,
        decimal=options.decimal,
        date_format=options.date_format,
        header=True,
    )
    sheet, name_column = with_key_column(sheet, _find_name_columns(sheet, schema))
    names = pd.Index(sheet.text(name_column).tolist())
    if "" in names:
        raise InputError(f"{sheet.place(names.tolist().index(''))} names no label: fill it in")
    check_target_size(1, names.nunique(), sheet.place())
    sheet, _ = _with_joined_files(sheet, name_column, options)

    found = {name: find_column(sheet, name) for name in features}
    columns = {name: column for name, column in found.items() if column is not None}
    sheet = without_markers(sheet, columns.values(), options.missing or schema.missing)
    values: dict[str, Any] = {}
    for name, column in columns.items():
        if name in categorical:
            values[name] = read_text(sheet, column)
        else:
            values[name] = read_numbers_as_trained(sheet, column, name, schema)
    table = pd.DataFrame(values, index=names)
    is_copy = table.reset_index(names=[""]).duplicated().to_numpy()
    is_conflict = names.duplicated() & ~is_copy
    if is_conflict.any():
        row = int(is_conflict.argmax())
        raise InputError(
            f"{sheet.place(row)} describes {names[row]!r} again, with other features: keep one"
        )
    return table[~is_copy]


def _find_name_columns(sheet: Sheet, schema: TableSchema) -> list[int]:
    names = schema.label_columns or (_NAME_COLUMN,)
    columns = [find_column(sheet, name) for name in names]
    if None not in columns:
        return [column for column in columns if column is not None]
    if len(names) == 1:
        return [0]
    absent = [name for name, column in zip(names, columns, strict=True) if column is None]
    raise InputError(
        f"{sheet.path} lacks columns that name a label, {format_names(map(repr, absent))}: add or "
        f"rename them; {missing_column_hint(sheet, absent[0])}"
    )


def _sheet_of_labels(sheet: Sheet, layout: Layout, labels: list[str]) -> Sheet:
    """Return a sheet with a row for each label: the parts of a combined label, then its name.

    A row has the line number at which the training table first names its label.
    """
    part_columns = layout.label_parts if len(layout.label_parts) > 1 else []
    names = [sheet.names[column] for column in part_columns]
    first_rows = {}
    if layout.label is None:
        names.append(_NAME_COLUMN)
    else:
        names.append(sheet.names[layout.label])
        first_cells = pd.Series(sheet.text(layout.label)).drop_duplicates()
        first_rows = dict(zip(first_cells, first_cells.index, strict=True))

    part_cells = [sheet.text(column) for column in part_columns]
    numbered_rows = []
    for label in labels:
        if label in first_rows:
            row = first_rows[label]
            line = sheet.records.lines[row]
            parts = [str(cells[row]) for cells in part_cells]
        else:
            line = 1
            parts = _split_label(label, names[:-1])
        numbered_rows.append((line, [*parts, label]))
    records = Records.from_cells(sheet.path, numbered_rows, sheet.records.file_separator)
    return Sheet(records, names, decimal=sheet.decimal)


def _split_label(label: str, part_names: list[str]) -> list[str]:
    """Return the parts of a label that `--labels` names, and that no row of the table has."""
    if not part_names:
        return []
    parts = label.split(KEY_SEPARATOR)
    if len(parts) != len(part_names):
        raise InputError(f"--labels: write {label!r} as {KEY_SEPARATOR.join(part_names)}")
    return parts


def _with_joined_files(
    sheet: Sheet, name_column: int, options: ReadOptions
) -> tuple[Sheet, set[int]]:
    """Return the sheet with the columns of each `--label-join` file, and the columns matched on."""
    key_columns: set[int] = set()
    for path in options.label_join or ():
        n_columns = len(sheet.names)
        sheet, keys = join_file(sheet, expand_home(path), options, lambda: [name_column])
        if len(sheet.names) == n_columns:
            logging.getLogger(__name__).info("%s adds no label feature", path)
        key_columns.update(keys)
    return sheet, key_columns


def _check_n_columns(n_columns: int, options: ReadOptions) -> None:
    files = format_names(options.label_join or ())
    if not n_columns:
        raise InputError(f"{files} holds only the labels' names: add columns that describe them")
    if n_columns > MAX_LABEL_FEATURES:
        raise InputError(
            f"{files} gives {n_columns:,} label features, and the limit is "
            f"{MAX_LABEL_FEATURES:,}: leave some out"
        )
