"""Cross-validation whose folds hold out labels, in place of rows."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mlplr._arrays import Features, Floats, Ints
from mlplr.datasets import Dataset
from mlplr.experiments.evaluator import Evaluator
from mlplr.experiments.method import Method
from mlplr.experiments.split import Split
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import seeded
from mlplr.rankers.foreign import with_preprocessing
from mlplr.rankings.positions import dense_positions

N_RANDOM_ORDERS = 10


def evaluator_for(dataset: Dataset, split: Split) -> Evaluator:
    """Return the evaluator of one repeat, whichever way the dataset is split."""
    evaluator_class = LabelEvaluator if dataset.hold_out_labels else Evaluator
    return evaluator_class(dataset, split)


class LabelEvaluator(Evaluator):
    """A fold trains on all rows without its labels, and is scored among those labels alone.

    Estimators get the labels in a shuffled order. Labels that a model cannot tell apart are thus
    ordered at random, and not as in the file, which may be sorted by the scores. The method
    "constant" knows nothing of a new label, and stands for a random order.
    """

    def __init__(self, dataset: Dataset, split: Split) -> None:
        super().__init__(dataset, split)
        self._fold_of_label = split.assign_labels(dataset)
        self._label_order = split.label_order(dataset)

    def test_places(self, fold: int) -> Ints:
        return np.arange(len(self._row_order))

    def predict_folds(
        self, method: Method, seeds: Mapping[int, int]
    ) -> Iterator[tuple[Any, dict[str, Any]]]:
        X = self.shuffled_data(method).X
        for fold, seed in seeds.items():
            model = None
            y_pred: Floats
            if method.is_constant:
                y_pred = np.random.default_rng(seed).random(self.dataset.y.shape)
            else:
                model = self.fit_fold(method, fold, seed)
                y_pred = self.predict(model, X)
            y_pred = dense_positions(self._only_held_out(y_pred, fold))
            yield y_pred, getattr(model, "best_params_", {})

    def fit_fold(self, method: Method, fold: int, seed: int) -> Any:
        data = self.shuffled_data(method)
        is_held_out = self._fold_of_label == fold

        def training_part(table: Floats) -> Floats:
            return np.where(is_held_out, np.nan, table)[:, self._label_order]

        # Unless the positions are renumbered, their gaps would show those of the held-out labels.
        y = dense_positions(training_part(data.y))
        scores = None if data.scores is None else training_part(data.scores)
        ranker = method.estimator(self.dataset.label_features.iloc[self._label_order])
        model = with_preprocessing(data.X, seeded(ranker, seed))
        return fit_estimator(model, data._replace(y=y, scores=scores))

    def predict(self, model: Any, X: Features) -> Floats:
        return np.asarray(model.predict(X))[:, self._label_order.argsort()]

    def _tested_and_n_training(self, fold: int) -> tuple[Ints, int]:
        """Return the indices of the labels that a fold holds out, and how many it trains on."""
        labels = np.flatnonzero(self._fold_of_label == fold)
        return labels, len(self._fold_of_label) - len(labels)

    def _metrics(self, method: Method, fold: int, rows: Ints, y_pred: Floats) -> dict[str, float]:
        if not method.is_constant:
            return super()._metrics(method, fold, rows, y_pred)
        # The baseline is what a random order scores on average. Reversing each makes its tau 0.
        rng = np.random.default_rng(fold)
        draws = []
        for _ in range(N_RANDOM_ORDERS):
            keys = rng.random(y_pred.shape)
            for order in (keys, -keys):
                draws.append(super()._metrics(method, fold, rows, dense_positions(order)))
        means = {name: math.fsum(draw[name] / len(draws) for draw in draws) for name in draws[0]}
        return means | {"skipped": draws[0]["skipped"]}

    def _truth(self, fold: int, rows: Ints) -> tuple[Floats, Floats | None]:
        y, scores = super()._truth(fold, rows)
        y = dense_positions(self._only_held_out(y, fold))
        return y, None if scores is None else self._only_held_out(scores, fold)

    def _single_best_scores(self, fold: int, scores: Floats) -> Floats:
        """Return the mean score of a random pick, since no held-out label is known to be best."""
        n_observed = np.isfinite(scores).sum(axis=1, keepdims=True)
        return np.asarray(np.nansum(scores / np.maximum(n_observed, 1), axis=1))

    def _only_held_out(self, table: Floats, fold: int) -> Floats:
        return np.where(self._fold_of_label == fold, table, np.nan)
