"""Folds and seeds. They depend on the dataset, the seed and the repeat, and on no method."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlplr._arrays import Ints
from mlplr.datasets import Dataset
from mlplr.datasets.default_split import find_cases
from mlplr.errors import InputError
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import dense_positions
from mlplr.splitting.codes import UNTESTED
from mlplr.splitting.folds import Folds

_ORDER, _SEEDS, _DROPS, _GROUPS = range(4)


@dataclass(frozen=True)
class Split:
    """One repeat of a cross-validation. It holds no data, so that a task is small."""

    rows: int
    folds: int
    seed: int
    repeat: int

    @classmethod
    def of(cls, dataset: Dataset, folds: int, seed: int) -> Self:
        """The first repeat. A split of the dataset's own may have another number of folds."""
        rows = len(dataset.y)
        if rows < folds and not dataset.split:
            cure = f"pass --folds {rows} or fewer" if rows > 1 else "it needs at least 2"
            raise InputError(f"{dataset.name} has {rows} rows, too few for {folds} folds: {cure}")
        split = cls(rows, folds, seed, 0)
        return replace(split, folds=split.assign(dataset).size) if dataset.split else split

    def assign(self, dataset: Dataset) -> Folds:
        """The fold of each row, in the dataset's order. The rows of a test file come last."""
        if dataset.groups is not None:
            seed = int(self._generator(_GROUPS).integers(2**31))
            return Folds.by_group(dataset.integer_codes("groups"), self.folds, seed)
        if dataset.times is not None:
            return Folds.by_time(dataset.integer_codes("times"), self.folds)
        if dataset.folds is not None:
            return Folds(dataset.integer_codes("folds"))
        if dataset.test:
            return Folds(np.repeat([UNTESTED, 0], [self.rows, len(dataset.test.y)]))
        dealt = np.empty(self.rows, np.intp)
        dealt[self.order(dataset)] = np.arange(self.rows) % self.folds
        return Folds(dealt)

    def order(self, dataset: Dataset) -> Ints:
        """The shuffled order in which methods meet the rows. A test file has no say in it."""
        tested = np.arange(len(dataset.test.y) if dataset.test else 0)
        return np.append(self._generator(_ORDER).permutation(self.rows), self.rows + tested)

    def fold_seeds(self) -> list[int]:
        return [int(seed) for seed in self._generator(_SEEDS).integers(2**31, size=self.folds)]

    def drop_labels(self, rows: TrainingData, share: float) -> TrainingData:
        """Hide each label with that probability and renumber the rest (Cheng et al. 2009)."""
        if not share:
            return rows
        dropped = self._generator(_DROPS).random(rows.y.shape) < share
        scores = None if rows.scores is None else np.where(dropped, np.nan, rows.scores)
        return rows._replace(y=dense_positions(np.where(dropped, np.nan, rows.y)), scores=scores)

    def _generator(self, purpose: int) -> np.random.Generator:
        key = self.rows, self.repeat, purpose
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))


def training_data_of(dataset: Dataset) -> TrainingData:
    """A dataset as rankers take it."""
    groups, times = (
        None if getattr(dataset, field) is None else dataset.integer_codes(field)
        for field in ("groups", "times")
    )
    return TrainingData(dataset.X, dataset.y, scores=dataset.scores, groups=groups, times=times)


def with_cases_as_groups(data: TrainingData, dataset: Dataset, training: Ints) -> TrainingData:
    """Keep a case's rows together in validation inside a fit, where a test set decides the split.

    The cases are found among the `training` rows alone, so that the test rows affect no model.
    """
    cases = find_cases(dataset, training) if data.are_independent else None
    if cases is None:
        return data
    groups = np.zeros(len(data.y), np.intp)
    groups[training] = cases
    return data._replace(groups=groups)
