"""The columns beside the target: which of them identify rows, and the values of the rest."""

import logging
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr.datasets.from_table.columns import argument, fold
from mlplr.errors import format_names
from mlplr.io.frames import MAX_CATEGORIES
from mlplr.io.tables import Sheet
from mlplr.questions import ask
from mlplr.rankings.notation import spelling_key

_ID = re.compile(r"id|unnamed: 0|")
_LIKE_ID = re.compile(r"(.* )?(name|no\.?|nr\.?|#)|index|idx|row( number)?|entry|number")
_UNIT_ID = re.compile(r"(.* )?id|id .*|respondent|participant|subject|patient|sample")
_PADDED = re.compile(r"0\d+")
_GENERIC = re.compile(r"[a-z] ?\d*")
_WITH_UNIT = re.compile(r"[+-]?\d+(?:[.,]\d+)? ?([^\d\s].{0,5})")
# In fewer rows than this, an attribute's values may all differ, or count up, by chance.
ENOUGH_ROWS = 10


def identifies_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column is an id by its name, or by values that tell rows apart and no more."""
    name, head = fold(sheet.names[column]), sheet.head(column)
    if _ID.fullmatch(name) and (name or column == 0):
        return True
    is_named = bool(_LIKE_ID.fullmatch(name)) or is_named_as_id(sheet, column)
    if not sheet.is_numeric(column):
        if column and not is_named and sheet.holds_dates(column):
            return False
        is_telling = is_named or len(sheet) >= (ENOUGH_ROWS if column else 4)
        return is_telling and _mostly_distinct(sheet, column)
    if not all(re.fullmatch(r"\w*(\.0)?", cell) for cell in head):
        return False
    if is_named or is_code(sheet, column):
        return _mostly_distinct(sheet, column)
    return column == 0 and counts_rows(sheet, column) and not _GENERIC.fullmatch(name)


def is_code(sheet: Sheet, column: int) -> bool:
    """Return whether a column's values are names, by its header or by padding such as 007."""
    return is_named_as_id(sheet, column) or any(map(_PADDED.fullmatch, sheet.head(column)))


def is_named_as_id(sheet: Sheet, column: int) -> bool:
    """Return whether a column has a header such as `patient`, `sample_id` or `userId`."""
    name = sheet.names[column]
    return bool(_UNIT_ID.fullmatch(fold(name)) or re.search(r"[a-z]I[dD]$", name))


def read_numbers(sheet: Sheet, column: int) -> NDArray[Any]:
    cure = "correct it; --missing names a mark for gaps, and --text a column of categories"
    return sheet.numbers(column, cure)


def read_words(sheet: Sheet, column: int) -> NDArray[Any]:
    """A column as text, with NaN where a value is missing."""
    sheet.check_saved(column)
    codes, words = sheet.distinct(column)
    return np.array([np.nan if sheet.is_gap(column, w) else w for w in words], dtype=object)[codes]


def read_categories(sheet: Sheet, column: int) -> NDArray[Any]:
    """Like `read_words`, but the commonest way to type a value stands for the others."""
    words = pd.Series(read_words(sheet, column), dtype=object)
    usual: dict[str, str] = {}
    commonest_first = words.value_counts().index
    meant = {word: usual.setdefault(spelling_key(word), word) for word in commonest_first}
    merged = [f"{word!r} as {other!r}" for word, other in meant.items() if word != other]
    if merged:
        message = "%s: reading %s (--text keeps them apart)"
        logging.getLogger(__name__).info(
            message, sheet.place(column=column), format_names(merged, 3)
        )
    return np.array(words.map(meant) if merged else words, dtype=object)


def check_categories(sheet: Sheet, column: int, values: NDArray[Any], *, is_declared: bool) -> None:
    """Ask about categories that look like measurements, and note those that are too many."""
    place = sheet.place(column=column)
    categories = pd.Series(values).dropna().unique()
    # A few levels, such as three doses, lose little as categories.
    if not is_declared and len(categories) > ENOUGH_ROWS and _share_a_unit(categories):
        answers = {
            "move the unit into the header": "if they are numbers",
            f"--text {argument(sheet, [column])}": "if they are categories",
        }
        ask(place, f"values such as {categories[0]!r} all have the same unit", answers)
    elif len(categories) > MAX_CATEGORIES:
        message = "%s has %d categories: all but the %d commonest count as missing"
        logging.getLogger(__name__).info(message, place, len(categories), MAX_CATEGORIES)


def _share_a_unit(words: Iterable[str]) -> bool:
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, words)}
    return len(units) == 1 and None not in units


def _mostly_distinct(sheet: Sheet, column: int) -> bool:
    head = sheet.head(column)
    # Measurements with a unit differ in every row as well.
    if 2 * len(set(head)) <= len(head) or (column and _share_a_unit(filter(None, head))):
        return False
    return sum(map(bool, sheet.distinct(column)[1])) >= 0.9 * len(sheet)


def counts_rows(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds each number from 0 or 1 up once, in any order."""
    if len(sheet) < ENOUGH_ROWS or not sheet.is_plain(column):
        return False
    numbers = np.sort(sheet.numbers(column))
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
