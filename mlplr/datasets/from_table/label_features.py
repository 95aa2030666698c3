"""Read the features of labels: the columns that name a label, and those of `--label-join` files."""

import logging

import pandas as pd

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.joins import join_file
from mlplr.datasets.from_table.cleaning.keys import KEY_SEPARATOR, value_key
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.datasets.from_table.features import formats_and_units, read_feature
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.ids import holds_codes
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.io.tables.records import Records
from mlplr.io.writing import expand_home

MAX_LABEL_FEATURES = 5_000
NAME_COLUMN = "label"  # what the column of the labels' names is called, if the table is wide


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
    label_sheet, key_columns = with_label_joins(label_sheet, name_column, options)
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


def label_key(label: str) -> str:
    """Return a key that ignores letter case, spacing, and how a number in a part is written."""
    parts = label.split(KEY_SEPARATOR)
    return KEY_SEPARATOR.join(normalize_name(value_key(part)) for part in parts)


def _sheet_of_labels(sheet: Sheet, layout: Layout, labels: list[str]) -> Sheet:
    """Return a sheet with a row for each label: the parts of a combined label, then its name.

    A row has the line number at which the training table first names its label.
    """
    part_columns = layout.label_parts if len(layout.label_parts) > 1 else []
    names = [sheet.names[column] for column in part_columns]
    first_rows = {}
    if layout.label is None:
        names.append(NAME_COLUMN)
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
    return Sheet(records, names, decimal=sheet.decimal, named_formats=sheet.named_formats)


def _split_label(label: str, part_names: list[str]) -> list[str]:
    """Return the parts of a label that `--labels` names, and that no row of the table has."""
    if not part_names:
        return []
    parts = label.split(KEY_SEPARATOR)
    if len(parts) != len(part_names):
        raise InputError(f"--labels: write {label!r} as {KEY_SEPARATOR.join(part_names)}")
    return parts


def with_label_joins(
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
