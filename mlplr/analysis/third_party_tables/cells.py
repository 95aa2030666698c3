"""Read cells as papers and leaderboards print them, such as `**91.2** ± 0.4` or `[oak](url)`.

A `Sheet` is the table as read from its file, and its columns are given by their index, from 0.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr.datasets.from_table.cleaning.units import check_one_unit
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.quantities import commonest_unit
from mlplr.io.tables.records import CELL_SEPARATOR

# What marks a score as the best, or as significant.
_MARKUP = re.compile(
    r"""
    \\(text(bf|it)|math(bf|it)|bf(series)?|bm|boldsymbol|underline|emph|d?dagger)(?![a-z])
    | </?(b|i|u|em|strong)>
    | \\(?=%)
    | \^(?!\d)
    | [*_${}†‡§•◦↑↓]
    """,
    re.VERBOSE,
)
_PRINTED_SCORE = re.compile(
    r"""
    (?P<score>[^±(\[]+)
    (± (?P<spread>[^±(\[]+))?
    # In brackets stands a spread, a rank or an interval, but no word.
    ([(\[] (?P<remark>[-+\N{MINUS SIGN}\N{EN DASH}±\d\s.,;/%eE]*) [)\]])?
    """,
    re.VERBOSE,
)
_PLUS_MINUS = re.compile(r"\+/?-|\\pm")
_DASHES = re.compile(r":?[-\N{EN DASH}\N{EM DASH}]+:?")
# Such as "0.83a": text that is meant as a score, though it cannot be read.
_STARTS_WITH_NUMBER = re.compile(r"\W*\d")
# A name that is wholly bold or a link. The name itself is the only group that matches.
_MARKED_UP_NAME = re.compile(
    r"\*\*(.+)\*\* | \\textbf\{(.+)\} | \[(.+)\]\(http\S+\) | <a\s[^>]*>([^<]+)</a>.*", re.VERBOSE
)


class _ScoreCell(NamedTuple):
    """The parts of a cell. The numbers are still text, since they depend on the decimal mark."""

    score: str = ""
    spread: str = ""
    is_percentage: bool = False
    is_unreadable: bool = False


def plain_name(name: str) -> str:
    """Return the name of a method or a dataset without its bold marks or its link."""
    match = _MARKED_UP_NAME.fullmatch(name)
    if match is None:
        return name
    return plain_name("".join(match.groups(default="")))


def is_rule(cell: str) -> bool:
    """Return whether a cell starts a line of dashes, as below the header of a Markdown table."""
    return cell.startswith(("--", ":-"))


def is_numeric(sheet: Sheet, column: int) -> bool:
    """Return whether at least half of a column's values are numbers, with or without markup."""
    if sheet.is_numeric(column):
        return True
    values = sheet.values(column)
    cells = [_split_cell(value) for value in values]
    n_numbers = sum(is_numeral(cell.score) for cell in cells)
    n_unreadable = sum(cell.is_unreadable for cell in cells)
    return n_numbers >= n_unreadable


def spells_numbers(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds booleans, durations, or numbers with one unit."""
    return sheet.column_type(column).kind in ("boolean", "duration", "quantity")


def may_hold_scores(sheet: Sheet, column: int) -> bool:
    """Return whether a column has any score, or mostly text that starts like one."""
    if sheet.is_numeric(column):
        return True
    if sheet.holds_dates(column):
        return False
    values = sheet.values(column)
    if any(is_numeral(_split_cell(value).score) for value in values):
        return True
    starts = [bool(_STARTS_WITH_NUMBER.match(value)) for value in values if not is_missing(value)]
    return 2 * sum(starts) > len(starts)


def read_scores(sheet: Sheet, columns: Sequence[int]) -> list[pd.DataFrame]:
    """Return a frame for each of these columns, with a row for each of its cells.

    The frames have the columns `score`, `spread`, `is_percentage`, `is_unreadable` and `column`.
    An unreadable cell is no error yet, because its row or its column may still be left out.
    """
    if all(_is_plain(sheet, column) for column in columns) or _have_units(sheet, columns):
        scores = {column: sheet.numbers(column) for column in columns}
        check_one_unit(sheet, columns)
        defaults = {"spread": np.nan, "is_percentage": False, "is_unreadable": False}
        return [
            pd.DataFrame({"score": scores[column], **defaults, "column": column})
            for column in columns
        ]

    sheet.load_text(columns)
    frames = {column: _split_cells(sheet, column) for column in columns}
    for part in ("score", "spread"):
        texts = {column: list(frame[part]) for column, frame in frames.items()}
        plain_sheet = _sheet_of(sheet, texts)
        for column, frame in frames.items():
            numbers = plain_sheet.numbers(column)
            frame[part] = np.where(frame["is_percentage"], numbers / 100, numbers)
    return [frame.assign(column=column) for column, frame in frames.items()]


def _is_plain(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds only bare numbers, booleans, durations or missing values."""
    is_spelt_out = sheet.column_type(column).kind in ("boolean", "duration")
    if is_spelt_out or sheet.is_parsed_as_numbers(column):
        return True
    values = sheet.values(column)
    is_numeric_throughout = all(is_numeral(value) or is_missing(value) for value in values)
    return is_numeric_throughout and not sheet.holds_percentages(column)


def _have_units(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Return whether in each of the columns, most of the numbers have a unit, as in `12 ms`."""
    return all(commonest_unit(sheet.values(column)) for column in columns)


def _split_cells(sheet: Sheet, column: int) -> pd.DataFrame:
    """Return a column's cells as a frame with the fields of `_ScoreCell`."""
    codes, values = sheet.distinct(column)
    distinct_cells = pd.DataFrame([_split_cell(value) for value in values])
    return distinct_cells.iloc[codes].reset_index(drop=True)


def _split_cell(cell: str) -> _ScoreCell:
    if is_missing(cell):
        return _ScoreCell(cell)
    # A space takes the markup's place, so that the digits on either side do not become one number.
    text = _MARKUP.sub(" ", _PLUS_MINUS.sub("±", cell)).strip()
    if is_missing(text) or _DASHES.fullmatch(text):
        return _ScoreCell()
    match = _PRINTED_SCORE.fullmatch(text)
    if match is None:
        return _ScoreCell(is_unreadable=True)

    score = match["score"].strip("% ")
    if is_missing(score):  # as in "nan ± nan"
        return _ScoreCell()
    if not is_numeral(score):
        return _ScoreCell(is_unreadable=True)
    spread = (match["spread"] or match["remark"] or "").strip("±% ")
    # A signed number is a difference from a baseline.
    if not is_numeral(spread) or not spread.lstrip(".,")[:1].isdecimal():
        spread = ""
    is_percentage = "%" in match["score"] or "%" in (match["spread"] or "")
    return _ScoreCell(score, spread, is_percentage)


def _sheet_of(sheet: Sheet, texts: Mapping[int, list[str]]) -> Sheet:
    """Return a sheet whose only cells are these, so that its decimal mark is detected from them."""
    empty_column = [""] * len(sheet)
    columns = [texts.get(column, empty_column) for column in range(len(sheet.names))]
    rows = [CELL_SEPARATOR.join(cells) for cells in zip(*columns, strict=True)]
    records = replace(sheet.records, rows=rows, separator=CELL_SEPARATOR)
    return Sheet(records, sheet.names, decimal=sheet.decimal)
