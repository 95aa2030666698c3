"""Ways to part rows into folds, for a study and for validation inside a fit alike."""

from typing import Any, NamedTuple, Self

import numpy as np

from mlplr._arrays import Ints
from mlplr.splitting.codes import UNTESTED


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


def _fold_of(splits: Any, rows: int) -> Ints:
    of_row = np.full(rows, UNTESTED)
    for fold, (_, test) in enumerate(splits):
        of_row[test] = fold
    return of_row
