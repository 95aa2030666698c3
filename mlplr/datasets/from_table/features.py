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
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.io.tables.centuries import DEFAULT_LAST_YEAR
from mlplr.io.tables.column_types import ColumnType, ask_if_ambiguous
from mlplr.io.tables.durations import seconds_per
from mlplr.questions import not_asking
from mlplr.rankings.notation import spelling_key

logger = logging.getLogger(__name__)

_UP_TO = " up to "  # In a schema, it joins a format to the last year that two digits stand for.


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
    if holds_measurements(sheet, column):
        message = "%s is read as numbers in %s (--text makes it categorical)"
        logger.info(message, sheet.place(column=column), sheet.column_type(column).unit)
        return _read_numbers(sheet, column)
    if column in sheet.declared.numeric or sheet.is_numeric(column) or sheet.holds_dates(column):
        return _read_numbers(sheet, column)
    return read_categories(sheet, column)


def _read_numbers(sheet: Sheet, column: int) -> Floats:
    """Return a feature's numbers. A question about its durations also offers `--text`."""
    cure = (
        "correct it; --missing names a marker for missing values, and --text a column of categories"
    )
    column_type = sheet.column_type(column)
    if column_type.kind != "duration":
        return sheet.numbers(column, cure)
    as_text = {f"--text {as_flag_value(sheet, [column])}": "if they are categories, such as ratios"}
    ask_if_ambiguous(sheet.place(column=column), column_type, sheet.values(column), as_text)
    with not_asking():
        return sheet.numbers(column, cure)


def formats_and_units(sheet: Sheet, columns: Collection[int]) -> TableSchema:
    """Return a schema that holds the date formats and the units of these columns."""
    date_formats = {}
    units = {}
    for column in columns:
        name = sheet.names[column]
        column_type = sheet.column_type(column)
        if column_type.formats:
            date_formats[name] = _stored_format(column_type)
        if column_type.kind != "date":
            units[name] = column_type.unit
    return TableSchema(date_formats=date_formats, units=units)


def _stored_format(column_type: ColumnType) -> str:
    first_format = column_type.formats[0]
    stored = first_format if len(column_type.formats) == 1 else ""
    if "%y" in first_format:
        stored += f"{_UP_TO}{column_type.last_year or DEFAULT_LAST_YEAR}"
    return stored


def _trained_type(name: str, schema: TableSchema) -> ColumnType:
    """Return the type of a training column that held dates or durations."""
    time_format, _, year = schema.date_formats[name].partition(_UP_TO)
    formats = (time_format,) if time_format else ()
    if name in schema.units:
        return ColumnType("duration", formats, schema.units[name])
    last_year = int(year) if year.isdecimal() else DEFAULT_LAST_YEAR
    return ColumnType("date", formats, last_year=last_year)


def read_numbers_as_trained(sheet: Sheet, column: int, name: str, schema: TableSchema) -> Floats:
    """Return a column's numbers, of shape (n_rows,), read as the training table's `name` was."""
    if name in schema.date_formats:
        trained_type = _trained_type(name, schema)
        sheet.expect_type(column, trained_type)
        if trained_type.kind == "date":
            cure = "the training table had dates there, so write it as they were, or as 2024-01-31"
            return sheet.numbers(column, cure)
    if sheet.column_type(column).kind == "duration":
        unit_in_seconds = seconds_per(schema.units.get(name, ""))
        if unit_in_seconds:
            return sheet.numbers(column) / unit_in_seconds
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
    as_trained = f"in {trained_unit}" if trained_unit else "without a unit"
    if column_type.kind == "date" and name in schema.units:
        raise InputError(
            f"{sheet.place(column=column)} holds dates, but the training table had numbers there, "
            f"{as_trained}: write such numbers"
        )
    if column_type.unit not in ("", trained_unit):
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
