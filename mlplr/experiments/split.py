"""The random choices of a cross-validation: row order, folds, seeds and dropped labels.

They depend only on the dataset, the seed and the repeat (as in `RepeatedKFold`), and so are the
same for every method that is compared.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlplr._arrays import Ints
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import dense_positions
from mlplr.splitting.codes import UNTESTED
from mlplr.splitting.folds import Folds, label_folds

# Each choice has a random stream of its own. Renumbering them would change the results.
_ROW_ORDER_STREAM = 0
_FOLD_SEEDS_STREAM = 1
_DROPPED_LABELS_STREAM = 2
_GROUP_FOLDS_STREAM = 3
_LABEL_FOLDS_STREAM = 4
_LABEL_ORDER_STREAM = 5
_SEED_RANGE = 2**31


@dataclass(frozen=True)
class Split:
    """One repeat of a cross-validation. It holds no data, so that a task is cheap to send.

    Attributes
    ----------
    n_samples : int
        The number of rows of the dataset, without those of any test set.
    n_folds : int
        The number of folds.
    seed : int
        The seed of the study.
    repeat : int
        The number of the repeat, from 0.
    """

    n_samples: int
    n_folds: int
    seed: int
    repeat: int

    @classmethod
    def first_repeat(cls, dataset: Dataset, n_folds: int, seed: int) -> Self:
        """Return repeat 0. A dataset's groups, times, folds or test set can change `n_folds`."""
        n_samples = len(dataset.y)
        split = cls(n_samples, n_folds, seed, repeat=0)
        if dataset.hold_out_labels:
            return replace(split, n_folds=int(split.assign_labels(dataset).max()) + 1)
        if dataset.split:
            return replace(split, n_folds=split.assign_folds(dataset).n_folds)
        if n_samples < n_folds:
            advice = "it needs at least 2"
            if n_samples > 1:
                advice = f"pass --folds {n_samples} or fewer"
            raise InputError(
                f"{dataset.name} has {n_samples} rows, too few for {n_folds} folds: {advice}"
            )
        return split

    @property
    def has_single_test_set(self) -> bool:
        return self.n_folds == 1

    def assign_folds(self, dataset: Dataset) -> Folds:
        """Return the fold of each row, in the original order, with any test set's rows last."""
        if dataset.groups is not None:
            seed = int(self._generator(_GROUP_FOLDS_STREAM).integers(_SEED_RANGE))
            return Folds.by_group(dataset.integer_codes("groups"), self.n_folds, seed)
        if dataset.times is not None:
            return Folds.by_time(dataset.integer_codes("times"), self.n_folds)
        if dataset.folds is not None:
            return Folds(dataset.integer_codes("folds"))
        if dataset.test:
            return Folds(np.repeat([UNTESTED, 0], [self.n_samples, len(dataset.test.y)]))
        # The shuffled rows go to the folds in turn.
        fold_of_row = np.empty(self.n_samples, np.intp)
        fold_of_row[self.row_order(dataset)] = np.arange(self.n_samples) % self.n_folds
        return Folds(fold_of_row)

    def assign_labels(self, dataset: Dataset) -> Ints:
        """Return the fold that holds out each label, under `hold_out_labels`."""
        rng = self._generator(_LABEL_FOLDS_STREAM)
        fold_of_label = label_folds(dataset.label_groups, self.n_folds, rng)
        if fold_of_label is None:
            raise InputError(
                f"{dataset.name} has too few labels for --hold-out-labels "
                f"{dataset.hold_out_labels}: it needs two folds, each with at least two labels"
            )
        return fold_of_label

    def label_order(self, dataset: Dataset) -> Ints:
        """Return the shuffled order in which methods get the labels, under `hold_out_labels`."""
        return self._generator(_LABEL_ORDER_STREAM).permutation(len(dataset.label_names))

    def row_order(self, dataset: Dataset) -> Ints:
        """Return the shuffled order in which methods get the rows of `dataset.with_test`.

        The rows of a test set come last and unshuffled, so they do not affect the others' order.
        """
        shuffled_rows = self._generator(_ROW_ORDER_STREAM).permutation(self.n_samples)
        n_test_rows = len(dataset.test.y) if dataset.test else 0
        return np.append(shuffled_rows, self.n_samples + np.arange(n_test_rows))

    def fold_seeds(self) -> list[int]:
        """Return the `random_state` of the model of each fold."""
        seeds = self._generator(_FOLD_SEEDS_STREAM).integers(_SEED_RANGE, size=self.n_folds)
        return [int(seed) for seed in seeds]

    def drop_labels(self, data: TrainingData, probability: float) -> TrainingData:
        """Hide each label with this probability, and renumber the rest (Cheng et al. 2009)."""
        if not probability:
            return data
        is_dropped = self._generator(_DROPPED_LABELS_STREAM).random(data.y.shape) < probability
        y = dense_positions(np.where(is_dropped, np.nan, data.y))
        scores = None if data.scores is None else np.where(is_dropped, np.nan, data.scores)
        return data._replace(y=y, scores=scores)

    def _generator(self, stream: int) -> np.random.Generator:
        spawn_key = self.n_samples, self.repeat, stream
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=spawn_key))
