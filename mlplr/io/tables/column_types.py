"""Recognise the columns whose text stands for numbers: dates, durations, quantities, booleans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse
from shlex import quote
from typing import Literal

from mlplr.io.tables.cells import N_HEAD_CELLS, is_missing
from mlplr.io.tables.centuries import DEFAULT_LAST_YEAR, find_last_year
from mlplr.io.tables.dates import (
    ISO_FORMAT,
    date_formats,
    date_to_seconds,
    swaps_day_and_month,
    years_of,
)
from mlplr.io.tables.durations import duration_formats, duration_to_seconds, is_duration
from mlplr.io.tables.quantities import shared_unit
from mlplr.questions import ask

BOOLEANS = {"false": 0.0, "true": 1.0}
# What the first field of a format stands for.
_FIELD_NAMES = {"%d": "day", "%m": "month", "%y": "year", "%H": "hours", "%M": "minutes"}


@dataclass(frozen=True)
class ColumnType:
    """How a column's cells become numbers.

    Attributes
    ----------
    kind : {"plain", "date", "duration", "quantity", "boolean"}
        A plain column holds ordinary numbers, or ordinary text.
    formats : tuple of str
        The formats that fit its dates or durations. If there are several, it is ambiguous.
    unit : str
        The unit of its quantities. That of durations is "s".
    last_year : int or None
        The latest year that two digits may stand for. It is None if the dates leave that in doubt.
    """

    kind: Literal["plain", "date", "duration", "quantity", "boolean"] = "plain"
    formats: tuple[str, ...] = ()
    unit: str = ""
    last_year: int | None = DEFAULT_LAST_YEAR

    def seconds(self, cell: str, time_format: str | None = None) -> float | None:
        """Return a date or a duration as seconds, NaN if it is missing, or None if it is neither.

        The format defaults to the first of `formats`.
        """
        if is_missing(cell):
            return float("nan")
        time_format = time_format or self.formats[0]
        if self.kind == "date":
            return date_to_seconds(cell, time_format, self.last_year or DEFAULT_LAST_YEAR)
        return duration_to_seconds(cell, time_format)


def infer_type(values: list[str], named_formats: tuple[str, ...] = ()) -> ColumnType:
    """Return the type of a column with these distinct values, given those of `--date-format`."""
    cells = [value for value in values if not is_missing(value)]
    if not cells:
        return ColumnType()
    if all(cell.casefold() in BOOLEANS for cell in cells):
        return ColumnType("boolean")
    if any(map(is_duration, cells[:N_HEAD_CELLS])):
        formats = duration_formats(cells, named_formats)
        if formats:
            return ColumnType("duration", formats, unit="s")
    formats = date_formats(cells, named_formats)
    if formats:
        years = years_of(cells, formats[0]) if "%y" in formats[0] else None
        last_year = find_last_year(years) if years else DEFAULT_LAST_YEAR
        return ColumnType("date", formats, last_year=last_year)
    unit = shared_unit(cells)
    return ColumnType("quantity", unit=unit) if unit else ColumnType()


def as_expected_dates(found: ColumnType, expected: ColumnType) -> ColumnType:
    """Return the type by which to read a column that must hold dates like those of `expected`.

    Another format will do, unless it swaps the day and the month. Cells that are no dates, such as
    plain numbers, get the expected format, in which they cannot be read.
    """
    is_swapped = any(
        all(swaps_day_and_month(name, expected_name) for name in found.formats)
        for expected_name in expected.formats
    )
    if found.kind != "date" or is_swapped:
        return replace(expected, formats=expected.formats or (ISO_FORMAT,))
    return replace(found, last_year=expected.last_year)


def ask_if_ambiguous(
    place: str, column_type: ColumnType, values: list[str], other_answers: Mapping[str, str] = {}
) -> None:
    """Ask how to read a column's dates or durations, if that changes what any value means."""
    if column_type.last_year is None:
        answers = {"write the years with four digits": "if they are dates", **other_answers}
        ask(place, "its two-digit years do not show where the century changes", answers)
    if len(column_type.formats) < 2:
        return
    for value in filterfalse(is_missing, values):
        readings = {column_type.seconds(value, time_format) for time_format in column_type.formats}
        if len(readings - {None}) > 1:
            answers = {}
            for time_format in column_type.formats:
                field = _FIELD_NAMES.get(time_format[:2])
                condition = f"if it starts with the {field}" if field else "if that is its format"
                answers[f"--date-format {quote(time_format)}"] = condition
            finding = f"the {column_type.kind} {value!r} can be read in several ways"
            ask(place, finding, {**answers, **other_answers})
            return
