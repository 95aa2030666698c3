"""Read the values of a feature column, as numbers or as categories."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._names import format_names
from mlplr.errors import InputError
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
    if column in sheet.declared.numeric or sheet.is_numeric(column) or sheet.holds_dates(column):
        cure = (
            "correct it; --missing names a marker for missing values, and --text a column of "
            "categories"
        )
        return sheet.numbers(column, cure)
    return read_categories(sheet, column)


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
