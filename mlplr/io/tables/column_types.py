"""Recognise the columns whose text stands for numbers: dates, durations, quantities, booleans."""

from dataclasses import dataclass
from itertools import filterfalse
from shlex import quote
from typing import Literal

from mlplr.io.tables.cells import N_HEAD_CELLS, is_missing
from mlplr.io.tables.dates import date_formats, date_to_seconds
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
    """

    kind: Literal["plain", "date", "duration", "quantity", "boolean"] = "plain"
    formats: tuple[str, ...] = ()
    unit: str = ""

    def seconds(self, cell: str, time_format: str | None = None) -> float | None:
        """Return a date or a duration as seconds, NaN if it is missing, or None if it is neither.

        The format defaults to the first of `formats`.
        """
        if is_missing(cell):
            return float("nan")
        to_seconds = date_to_seconds if self.kind == "date" else duration_to_seconds
        return to_seconds(cell, time_format or self.formats[0])


def infer_type(values: list[str], named_format: str | None = None) -> ColumnType:
    """Return the type of a column with these distinct values. `named_format` is `--date-format`."""
    cells = [value for value in values if not is_missing(value)]
    if not cells:
        return ColumnType()
    if all(cell.casefold() in BOOLEANS for cell in cells):
        return ColumnType("boolean")
    if any(map(is_duration, cells[:N_HEAD_CELLS])):
        formats = duration_formats(cells, named_format)
        if formats:
            return ColumnType("duration", formats, unit="s")
    formats = date_formats(cells, named_format)
    if formats:
        return ColumnType("date", formats)
    unit = shared_unit(cells)
    return ColumnType("quantity", unit=unit) if unit else ColumnType()


def ask_if_ambiguous(place: str, column_type: ColumnType, values: list[str]) -> None:
    """Ask for the format of a column's dates or durations, if it changes what any value means."""
    if len(column_type.formats) < 2:
        return
    for value in filterfalse(is_missing, values):
        readings = {column_type.seconds(value, time_format) for time_format in column_type.formats}
        if len(readings) > 1:
            answers = {}
            for time_format in column_type.formats:
                field = _FIELD_NAMES.get(time_format[:2])
                condition = f"if it starts with the {field}" if field else "if that is its format"
                answers[f"--date-format {quote(time_format)}"] = condition
            ask(place, f"the {column_type.kind} {value!r} can be read in several ways", answers)
            return
