"""Encode the groups, times or fold names of the rows as integers."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Ints
from mlplr.errors import InputError

UNTESTED = -1
_TRAIN = re.compile(r"train(ing)?([ _-]?set)?", re.IGNORECASE)
_TEST = re.compile(r"(test(ing)?|hold[ _-]?out)([ _-]?(set|\d+))?", re.IGNORECASE)


def integer_codes(kind: str, values: Any, rows: int) -> Ints:
    """Each row's value as a whole number: groups as they first appear, and all else in order."""
    if np.shape(values) != (rows,):
        raise InputError(f"{kind} must have shape ({rows},), not {np.shape(values)}")
    column = pd.Series(np.asarray(values) if not isinstance(values, list) else values)
    if column.isna().any():
        raise InputError(f"{kind} has a gap in row {column.isna().argmax()}: give each row a value")
    if kind == "times" and isinstance(column.iloc[0], str):
        raise InputError("times must be numbers or dates: convert text with pandas.to_datetime")
    codes, distinct = column.factorize(sort=kind != "groups")
    if kind == "folds":
        codes = pd.Index(tested_folds(distinct)).get_indexer(column)
    return np.asarray(codes)


def tested_folds(names: Iterable[Any]) -> list[Any]:
    """Return those of a dataset's own folds that are tested. The others only train.

    These are the fold named `train`, any such as `valid` beside `train` and `test`, and the number
    -1, as in scikit-learn's `PredefinedSplit`.
    """
    names = list(names)
    others = [name for name in names if name != UNTESTED and not _TRAIN.fullmatch(str(name))]
    tests = [name for name in others if _TEST.fullmatch(str(name))]
    return tests if tests and len(others) < len(names) else others
