"""Match the values of a categorical feature to the categories that were seen in training."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mlplr.io.tables.cells import to_number
from mlplr.io.tables.column_types import ColumnType, infer_type
from mlplr.io.tables.dates import ISO_FORMAT
from mlplr.io.tables.quantities import split_quantity
from mlplr.rankings.notation import spelling_key

UNKNOWN = -1  # the code of a missing value, or of one that matches no category
_WHOLE_FLOAT = re.compile(r"^(-?\d+)\.0+$")  # such as 3.0, with the 3 as a group

# Only this many of a categorical feature's most frequent values are one-hot encoded, so that the
# number of encoded columns is bounded.
MAX_CATEGORIES = 100


def as_text(column: pd.Series) -> pd.Series:
    """Return a column's values as strings. Missing values stay missing."""
    return column.astype(object).map(str, na_action="ignore")


def category_codes(column: pd.Series, categories: list[str]) -> Any:
    """Return each value's index in `categories`, or -1, of shape (n_samples,).

    Without an exact match, a value gets the first category that differs only in how it is typed,
    such as `Red` for `red`, or 1 for 1.0.
    """
    code_of_text = {category: code for code, category in enumerate(categories)}
    code_of_key: dict[str, int] = {}
    for category, code in code_of_text.items():
        code_of_key.setdefault(_category_key(category), code)

    is_all_text = pd.api.types.infer_dtype(column) == "string"
    value_index_of_row, distinct_values = pd.factorize(column if is_all_text else as_text(column))
    codes = []
    for value in distinct_values:
        if value in code_of_text:
            codes.append(code_of_text[value])
        else:
            codes.append(code_of_key.get(_category_key(value), UNKNOWN))
    codes.append(UNKNOWN)  # `factorize` gives a missing value the index -1, which is this entry.
    return np.array(codes)[value_index_of_row]


def number_codes(numbers: pd.Series, categories: list[str]) -> Any:
    """Return the index of the category that each number stands for, or -1, of shape (n_samples,).

    A date or a duration stands for its seconds, and `6.69 mg` for 6.69. If the categories can be
    read in several ways, the one that matches the most numbers is taken.
    """
    candidates = []
    for values in _readings(categories):
        code_of_value: dict[float | None, int] = {}
        for code, value in enumerate(values):
            code_of_value.setdefault(value, code)
        codes = [code_of_value.get(number, UNKNOWN) for number in numbers]
        candidates.append(np.array(codes, dtype=np.intp))
    return max(candidates, key=lambda codes: np.count_nonzero(codes != UNKNOWN))


def _readings(categories: list[str]) -> Iterator[list[float | None]]:
    """Yield each way to read the categories as numbers, with None for those that are none."""
    column_type = infer_type(categories)
    if not column_type.formats:
        column_type = ColumnType("date", (ISO_FORMAT,))  # A minority of them may be dates.
    for time_format in column_type.formats:
        yield [column_type.seconds(category, time_format) for category in categories]

    quantities = [split_quantity(category) for category in categories]
    if len({unit for _, unit in quantities if unit}) == 1:
        for mark in ".,":
            yield [to_number(number, mark) if unit else None for number, unit in quantities]


def _category_key(text: str) -> str:
    """Return a key that ignores spelling, and whether the category 1 was read as 1 or as 1.0."""
    return _WHOLE_FLOAT.sub(r"\1", spelling_key(text))
