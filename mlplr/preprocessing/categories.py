"""Match the values of a categorical feature to the categories that were seen in training."""

import re
from typing import Any

import numpy as np
import pandas as pd

from mlplr.io.tables.cells import is_date, to_seconds
from mlplr.rankings.notation import spelling_key


def as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).map(str, na_action="ignore")


def _value_key(word: str) -> str:
    """The category 1 is the same as an integer, a float or a text."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", spelling_key(word))


def category_codes(column: pd.Series, known: list[str]) -> Any:
    """Each value's index in `known`, or -1. Spelling counts only where it tells values apart."""
    exact = {word: index for index, word in enumerate(known)}
    folded = {_value_key(word): index for word, index in reversed(exact.items())}
    is_all_text = pd.api.types.infer_dtype(column) == "string"
    rows, words = pd.factorize(column if is_all_text else as_text(column))
    codes = [exact.get(word, folded.get(_value_key(word), -1)) for word in words]
    return np.array([*codes, -1])[rows]


def date_codes(seconds: pd.Series, known: list[str]) -> Any:
    """Return the index of the date in `known` that each number of seconds stands for, or -1."""
    indices: dict[float | None, int] = {}
    for index, word in enumerate(known):
        if is_date(word):
            indices.setdefault(to_seconds(word), index)
    return np.array([indices.get(value, -1) for value in seconds], dtype=np.intp)
