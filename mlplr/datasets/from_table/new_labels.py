"""Read the labels that `predict --add-labels` gives a trained model, and their features."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.joins import read_side_file
from mlplr.datasets.from_table.cleaning.keys import with_key_column
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.cleaning.totals import check_no_totals
from mlplr.datasets.from_table.columns import find_column, missing_column_hint
from mlplr.datasets.from_table.features import read_numbers_as_trained, read_text
from mlplr.datasets.from_table.label_features import NAME_COLUMN, label_key, with_label_joins
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet


def read_new_labels(
    path: Path,
    known: pd.DataFrame,
    categorical: Collection[str],
    schema: TableSchema,
    options: ReadOptions,
) -> pd.DataFrame:
    """Return the file's labels, with those of the model's label features that are given.

    `known` holds the features of the model's own labels. A label is named as in training: by the
    label columns, or else by the file's first column.
    """
    sheet = read_side_file(path, options)
    check_no_totals(sheet)
    sheet, name_column = with_key_column(sheet, _find_name_columns(sheet, schema))
    names = with_known_spellings(sheet.text(name_column).tolist(), list(known.index))
    if "" in names:
        raise InputError(f"{sheet.place(names.index(''))} names no label: fill it in")
    sheet, _ = with_label_joins(sheet, name_column, options)

    found = {name: find_column(sheet, name) for name in known}
    columns = {name: column for name, column in found.items() if column is not None}
    sheet = without_markers(sheet, columns.values(), options.missing or schema.missing)
    values: dict[str, Any] = {}
    for name, column in columns.items():
        if name in categorical:
            values[name] = read_text(sheet, column)
        else:
            values[name] = read_numbers_as_trained(sheet, column, name, schema)
    table = pd.DataFrame(values, index=names)

    descriptors = [name for name in table if name not in (*categorical, *schema.label_columns)]
    for name in descriptors:
        _check_one_value(sheet, table[name], pd.Series(names), known[name], known.index)
        for part in known.columns.intersection(schema.label_columns):
            if known.groupby(part)[name].nunique().max() <= 1:
                _check_one_value(sheet, table[name], table[part], known[name], known[part])
    return table[~table.index.duplicated()]


def with_known_spellings(names: list[str], known_names: list[str]) -> list[str]:
    """Spell each name as the model does, or else as it first occurs, so that 25.0 is 25."""
    spelling_of_key = {label_key(name): name for name in known_names}
    spelling_of_name = {name: name for name in known_names}
    for name in names:
        if name not in spelling_of_name:
            spelling_of_name[name] = spelling_of_key.setdefault(label_key(name), name)
    return [spelling_of_name[name] for name in names]


def _find_name_columns(sheet: Sheet, schema: TableSchema) -> list[int]:
    names = schema.label_columns or (NAME_COLUMN,)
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


def _check_one_value(
    sheet: Sheet, values: pd.Series, owners: pd.Series, known_values: pd.Series, known_owners: Any
) -> None:
    """Refuse a descriptor that has two values for one owner, which is a label or a part of one."""
    value_of_owner = dict(zip(known_owners, known_values, strict=True))
    for row, (owner, value) in enumerate(zip(owners, values, strict=True)):
        other = value_of_owner.setdefault(owner, value)
        if pd.notna(owner) and pd.notna(value) and pd.notna(other) and value != other:
            raise InputError(
                f"{sheet.place(row)} gives {owner!r} the {values.name} {value:g}, but elsewhere it "
                f"has {other:g}: correct it, or give this one another name"
            )
