"""Read the values of a feature column, as numbers or as categories."""

import logging
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.units import holds_measurements
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.rankings.notation import spelling_key

logger = logging.getLogger(__name__)


def read_feature(sheet: Sheet, column: int, *, as_text: bool) -> NDArray[Any]:
    """Return a column's values, of shape (n_rows,), with NaN where one is missing.

    They are floats for a numeric feature, and objects for a categorical one. `as_text` makes the
    feature categorical whatever its cells look like.
    """
    if not sheet.names[column]:
        raise InputError(
            f"{sheet.place(column=column)} has values but no name: name it, or pass "
            f"--ignore {column + 1}"
        )
    if as_text or column in sheet.declared.text:
        return read_text(sheet, column)
    cure = (
        "correct it; --missing names a marker for missing values, and --text a column of categories"
    )
    if holds_measurements(sheet, column):
        message = "%s is read as numbers in %s (--text makes it categorical)"
        logger.info(message, sheet.place(column=column), sheet.column_type(column).unit)
        return sheet.numbers(column, cure)
    if column in sheet.declared.numeric or sheet.is_numeric(column) or sheet.holds_dates(column):
        return sheet.numbers(column, cure)
    return read_categories(sheet, column)


def formats_and_units(sheet: Sheet, columns: Collection[int]) -> TableSchema:
    """Return a schema that holds the date formats and the units of these columns."""
    date_formats = {}
    units = {}
    for column in columns:
        name = sheet.names[column]
        column_type = sheet.column_type(column)
        if len(column_type.formats) == 1:
            date_formats[name] = column_type.formats[0]
        if column_type.unit:
            units[name] = column_type.unit
    return TableSchema(date_formats=date_formats, units=units)


def read_numbers_as_trained(sheet: Sheet, column: int, name: str, schema: TableSchema) -> Floats:
    """Return a column's numbers, of shape (n_rows,), read as the training table's `name` was."""
    if name in schema.date_formats:
        sheet.expect_date_format(column, schema.date_formats[name])
    check_unit_as_trained(sheet, column, name, schema)
    return sheet.numbers(column)


def check_unit_as_trained(sheet: Sheet, column: int, name: str, schema: TableSchema) -> None:
    """Refuse a column whose unit is not that of the training table's column `name`.

    Numbers without a unit are taken to have that one.
    """
    column_type = sheet.column_type(column)
    # A model that was fitted on a data frame has no schema, and counts durations in seconds too.
    default_unit = column_type.unit if column_type.kind == "duration" else ""
    trained_unit = schema.units.get(name, default_unit)
    if column_type.unit not in ("", trained_unit):
        as_trained = f"in {trained_unit}" if trained_unit else "without a unit"
        raise InputError(
            f"{sheet.place(column=column)} is in {column_type.unit}, but the training table had "
            f"it {as_trained}: convert it"
        )


def read_text(sheet: Sheet, column: int) -> NDArray[Any]:
    """Return a column's cells as they are spelt, of shape (n_rows,), with NaN for missing ones."""
    sheet.check_saved(column)
    codes, cells = sheet.distinct(column)
    categories = [np.nan if sheet.is_missing_in(column, cell) else cell for cell in cells]
    return np.array(categories, dtype=object)[codes]


def read_categories(sheet: Sheet, column: int) -> NDArray[Any]:
    """Like `read_text`, but merge variants such as `Red`, `red` and `red.` into the commonest."""
    values = pd.Series(read_text(sheet, column), dtype=object)
    commonest_of: dict[str, str] = {}
    replacements = {}
    for spelling in values.value_counts().index:  # The commonest comes first.
        replacements[spelling] = commonest_of.setdefault(spelling_key(spelling), spelling)
    merges = [f"{old!r} as {new!r}" for old, new in replacements.items() if old != new]
    if merges:
        message = "%s: reading %s (--text keeps them apart)"
        logger.info(message, sheet.place(column=column), format_names(merges, 3))
        values = values.map(replacements)
    return np.array(values, dtype=object)
