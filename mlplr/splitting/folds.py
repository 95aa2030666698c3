"""The assignment of rows or labels to folds, to evaluate a ranker or to validate inside a fit."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Ints
from mlplr.splitting.codes import UNTESTED


class Folds(NamedTuple):
    """The folds of one cross-validation.

    Attributes
    ----------
    test_fold : ndarray of shape (n_samples,)
        The fold that tests each row, from 0. A row that is only trained on has `UNTESTED`, or -1.
    in_time : bool
        Whether a fold is trained only on the rows of earlier folds, and not on all other rows.
    """

    test_fold: Ints
    in_time: bool = False

    @classmethod
    def by_group(cls, groups: Ints, max_folds: int, seed: int) -> Self:
        """Return folds that keep the rows of each group together. There must be two or more.

        With no more groups than `max_folds`, each group is left out in turn.
        """
        from sklearn.model_selection import GroupKFold

        n_groups = len(np.unique(groups))
        splitter = GroupKFold(min(max_folds, n_groups), shuffle=True, random_state=seed)
        splits = splitter.split(groups, groups=groups)
        return cls(_fold_of_each_sample(splits, len(groups)))

    @classmethod
    def by_time(cls, times: Ints, max_folds: int) -> Self:
        """Return folds that are consecutive spans of time. There must be two or more times.

        The distinct times are split, and not the rows, so that rows of the same time stay together.
        """
        from sklearn.model_selection import TimeSeriesSplit

        distinct_times, time_of_row = np.unique(times, return_inverse=True)
        n_times = len(distinct_times)
        if n_times == 2:
            # Two times allow only one fold, but `TimeSeriesSplit` makes at least two.
            fold_of_time = np.array([UNTESTED, 0])
        else:
            splitter = TimeSeriesSplit(min(max_folds, n_times - 1))
            fold_of_time = _fold_of_each_sample(splitter.split(distinct_times), n_times)
        return cls(fold_of_time[time_of_row], in_time=True)

    @property
    def n_folds(self) -> int:
        return int(self.test_fold.max()) + 1

    def training(self, fold: int) -> Ints:
        """Return the indices of the rows that a fold is trained on."""
        if self.in_time:
            return np.flatnonzero(self.test_fold < fold)
        return np.flatnonzero(self.test_fold != fold)

    def test(self, fold: int) -> Ints:
        """Return the indices of the rows that a fold tests."""
        return np.flatnonzero(self.test_fold == fold)


def label_folds(groups: Ints, max_folds: int, rng: np.random.Generator) -> Ints | None:
    """Deal groups of labels into as many folds as can each have two labels to rank.

    `groups` has a code from 0 for each label. Return each label's fold, or None if not even two
    folds are possible. The number of folds does not depend on `rng`.
    """
    sizes = np.bincount(groups)
    shuffled = rng.permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    for n_folds in range(min(max_folds, len(sizes), len(groups) // 2), 1, -1):
        fold_of_group = np.empty(len(sizes), np.intp)
        fold_sizes = np.zeros(n_folds, np.intp)
        for group in largest_first:
            smallest_fold = fold_sizes.argmin()
            fold_of_group[group] = smallest_fold
            fold_sizes[smallest_fold] += sizes[group]
        if fold_sizes.min() >= 2:
            return fold_of_group[groups]
    return None


def _fold_of_each_sample(splits: Iterable[tuple[Ints, Ints]], n_samples: int) -> Ints:
    """Turn what a scikit-learn splitter yields into the fold that tests each sample."""
    fold_of_sample = np.full(n_samples, UNTESTED)
    for fold, (_, test) in enumerate(splits):
        fold_of_sample[test] = fold
    return fold_of_sample
