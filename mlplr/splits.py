"""Ways to part rows into folds, for a study and for validation inside a fit alike."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mlplr.arrays import Ints
from mlplr.errors import InputError

UNTESTED = -1
_TRAIN = re.compile(r"train(ing)?([ _-]?set)?", re.IGNORECASE)
_TEST = re.compile(r"(test(ing)?|hold[ _-]?out)([ _-]?(set|\d+))?", re.IGNORECASE)


class Folds(NamedTuple):
    """The fold that tests each row. It trains on all other rows or, `in_time`, on earlier folds."""

    of_row: Ints
    in_time: bool = False

    @classmethod
    def by_group(cls, groups: Ints, most: int, seed: int) -> Self:
        """Each of two or more groups stays in one fold, and has it alone if there are so few."""
        from sklearn.model_selection import GroupKFold

        count = len(np.unique(groups))
        splitter = GroupKFold(min(most, count), shuffle=True, random_state=seed)
        return cls(_fold_of(splitter.split(groups, groups=groups), len(groups)))

    @classmethod
    def by_time(cls, times: Ints, most: int) -> Self:
        """Two or more distinct times are cut into spans, so that equal ones stay together."""
        from sklearn.model_selection import TimeSeriesSplit

        distinct, step = np.unique(times, return_inverse=True)
        if len(distinct) == 2:  # scikit-learn makes two folds at least.
            return cls(step - 1, in_time=True)
        splitter = TimeSeriesSplit(min(most, len(distinct) - 1))
        return cls(_fold_of(splitter.split(distinct), len(distinct))[step], in_time=True)

    @property
    def size(self) -> int:
        return int(self.of_row.max()) + 1

    def training(self, fold: int) -> Ints:
        return np.flatnonzero(self.of_row < fold if self.in_time else self.of_row != fold)

    def test(self, fold: int) -> Ints:
        return np.flatnonzero(self.of_row == fold)


def numbered(kind: str, values: Any, rows: int) -> Ints:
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


def _fold_of(splits: Any, rows: int) -> Ints:
    of_row = np.full(rows, UNTESTED)
    for fold, (_, test) in enumerate(splits):
        of_row[test] = fold
    return of_row
