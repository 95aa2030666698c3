"""The columns beside the target: which of them identify rows, and the values of the rest."""

import logging
import re
from collections.abc import Iterable
from shlex import quote
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr.arrays import Floats
from mlplr.datasets.table.columns import fold
from mlplr.errors import listing
from mlplr.frames import MOST_CATEGORIES
from mlplr.notation import spelling_key
from mlplr.sheets import Sheet

_ID = re.compile(r"id|unnamed: 0|")
_LIKE_ID = re.compile(
    r"(.* )?(id|name|no\.?|nr\.?|#)|id .*|index|idx|row( number)?|entry|number"
    r"|respondent|participant|subject|patient|sample"
)
_PADDED = re.compile(r"0\d+")
_GENERIC = re.compile(r"[a-z] ?\d*")
_WITH_UNIT = re.compile(r"[+-]?\d+(?:[.,]\d+)? ?([^\d\s].{0,5})")
# In fewer rows than this, an attribute's values may all differ, or count up, by chance.
ENOUGH_ROWS = 10
FAR, MOST_FAR_VALUES = 30, 3


def identifies_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column is an id by its name, or by values that tell rows apart and no more."""
    name, head = fold(sheet.names[column]), sheet.head(column)
    if _ID.fullmatch(name) and (name or column == 0):
        return True
    is_named = bool(_LIKE_ID.fullmatch(name) or re.search(r"[a-z]I[dD]$", sheet.names[column]))
    is_code = any(map(_PADDED.fullmatch, head))
    if not sheet.is_numeric(column):
        if column and not is_named and sheet.holds_dates(column):
            return False
        is_telling = is_named or len(sheet) >= (ENOUGH_ROWS if column else 4)
        return is_telling and _mostly_distinct(sheet, column)
    if not all(re.fullmatch(r"\w*(\.0)?", cell) for cell in head):
        return False
    if is_named or is_code:
        return _mostly_distinct(sheet, column)
    if column or not _counts_rows(sheet, column):
        return False
    if _GENERIC.fullmatch(name):
        message = "%s counts the rows, yet is read as an attribute: pass --id if it is none"
        logging.getLogger(__name__).warning(message, sheet.place(column=column))
    return not _GENERIC.fullmatch(name)


def read_numbers(sheet: Sheet, column: int) -> NDArray[Any]:
    cure = "correct it; --missing names a mark for gaps, and --text a column of categories"
    return sheet.numbers(column, cure)


def read_words(sheet: Sheet, column: int) -> NDArray[Any]:
    """A column as text, with NaN where a value is missing."""
    codes, words = sheet.distinct(column)
    return np.array([np.nan if sheet.is_gap(column, w) else w for w in words], dtype=object)[codes]


def read_categories(sheet: Sheet, column: int, *, units: bool = True) -> NDArray[Any]:
    """Like `read_words`, but the commonest way to type a value stands for the others."""
    words = pd.Series(read_words(sheet, column), dtype=object)
    counts, log = words.value_counts(), logging.getLogger(__name__)
    usual: dict[str, str] = {}
    meant = {word: usual.setdefault(spelling_key(word), word) for word in counts.index}
    if merged := [f"{word!r} as {other!r}" for word, other in meant.items() if word != other]:
        message = "%s: reading %s; --text keeps them apart"
        log.warning(message, sheet.place(column=column), listing(merged, most=3))
    if units and len(usual) > 2 and _share_a_unit(usual):
        message = "%s is read as categories: move the unit of %r into the header to get numbers"
        log.warning(message, sheet.place(column=column), counts.index[0])
    return np.array(words.map(meant) if merged else words, dtype=object)


def warn_of_oddities(sheet: Sheet, column: int, values: NDArray[Any]) -> None:
    log, place = logging.getLogger(__name__), sheet.place(column=column)
    if pd.isna(values).all():
        log.warning("%s has no values", place)
    elif values.dtype == object and (kinds := pd.Series(values).nunique()) > MOST_CATEGORIES:
        message = "%s has %d categories: all but the %d commonest count as missing"
        log.warning(message, place, kinds, MOST_CATEGORIES)
    elif values.dtype != object and len(far := _far_values(values)):
        _name_far_cells(sheet, column, far)


def _name_far_cells(sheet: Sheet, column: int, far: Floats) -> None:
    rows = np.flatnonzero(np.isin(numbers := sheet.numbers(column), far))
    found = dict(zip(sheet.text(column)[rows], numbers[rows], strict=True))
    # In the flag, a comma parts one mark from the next.
    marks = [f"{number:.15g}" if "," in word else word for word, number in found.items()]
    logging.getLogger(__name__).warning(
        "%s: %s lies far from all other values%s: correct it or, if it marks a gap in whichever "
        "column it stands, pass --missing=%s",
        sheet.place(int(rows[0]), column),
        next(iter(found)),
        f" ({len(rows):,} cells do: {listing(found)})" if len(rows) > 1 else "",
        quote(",".join(marks)),
    )


def _far_values(values: Floats) -> Floats:
    """The few values that lie many times as far from the middle as any other."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    distances = np.abs(distinct / 2 - distinct[(len(distinct) - 1) // 2] / 2)
    order = distances.argsort()
    for few in range(min(MOST_FAR_VALUES, len(distinct) - 2), 0, -1):
        far, nearer = order[-few:], order[-few - 1]
        # Among a few levels, such as doses, a common one that is far off is no accident.
        is_odd = counts[far].sum() <= counts.sum() / 5 or len(distinct) > ENOUGH_ROWS
        if is_odd and counts.sum() >= ENOUGH_ROWS and distances[far[0]] / FAR > distances[nearer]:
            return np.asarray(distinct[far])
    return np.empty(0)


def _share_a_unit(words: Iterable[str]) -> bool:
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, words)}
    return len(units) == 1 and None not in units


def _mostly_distinct(sheet: Sheet, column: int) -> bool:
    head = sheet.head(column)
    # Measurements with a unit differ in every row as well.
    if 2 * len(set(head)) <= len(head) or (column and _share_a_unit(filter(None, head))):
        return False
    return sum(map(bool, sheet.distinct(column)[1])) >= 0.9 * len(sheet)


def _counts_rows(sheet: Sheet, column: int) -> bool:
    if len(sheet) < ENOUGH_ROWS or not sheet.is_plain(column):
        return False
    numbers = np.sort(sheet.numbers(column))
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
