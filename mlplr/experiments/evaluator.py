"""Provide the data for one repeat of a cross-validation, and score the predictions of its folds.

A *method* is an estimator with its settings. A *case* is an entity, such as a patient, that several
rows describe. A dataset's *scores* are the outcomes behind its rankings, such as yields.

If a dataset has scores, a row's *top pick* is the label that is predicted first. Its mean score,
`achieved`, is recorded beside two references from algorithm selection: `single_best` always picks
the label that is best on average in the training rows, and `virtual_best` picks each row's best.
"""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Features, Floats, Ints, Mask, safe_mean
from mlplr.datasets import Dataset
from mlplr.datasets.aslib import presolving_gains, with_feature_costs
from mlplr.datasets.default_split import find_cases
from mlplr.experiments.method import Method
from mlplr.experiments.split import Split
from mlplr.experiments.training_data import training_data_of, with_cases_as_groups
from mlplr.metrics.per_row import all_metrics, picked_scores
from mlplr.rankers.fitting.folds import fit_fold, predict_folds
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import mean_scores
from mlplr.results.row_scores import MAX_LINES, pack_row_scores
from mlplr.results.schema import PICK_COLUMNS


class Evaluator:
    """The training data and the metrics of one repeat of a dataset's cross-validation.

    Estimators get the rows in a shuffled order. Every `y_pred` below has the shape
    (n_test_rows, n_labels), and its rows are in the order of `test_rows(fold)`.

    Attributes
    ----------
    dataset : Dataset
        All rows in their original order, followed by those of any test set.
    split : Split
        The repeat of the cross-validation.
    folds : Folds
        The fold of each row of `shuffled_data`.
    """

    def __init__(self, dataset: Dataset, split: Split) -> None:
        self.dataset = dataset.with_test
        self.split = split
        self._original_dataset = dataset  # Unlike `with_test`, this has the ids and the test set.
        self._label_means_of_fold: dict[int, Floats] = {}
        self._row_order = split.row_order(dataset)
        unshuffled_folds = split.assign_folds(dataset)
        self.folds = unshuffled_folds._replace(
            test_fold=unshuffled_folds.test_fold[self._row_order]
        )

    def shuffled_data(self, method: Method) -> TrainingData:
        """Return all rows in the shuffled order, with labels hidden as `drop_labels` asks."""
        data = training_data_of(self.dataset)
        if self.split.has_single_test_set:
            training_rows = np.sort(self._training_rows(fold=0))
            data = with_cases_as_groups(data, self._original_dataset, training_rows)
        return self.split.drop_labels(data.take(self._row_order), method.drop_labels)

    def test_rows(self, fold: int) -> Ints:
        """Return the indices in `dataset` of the rows that a fold tests, in the shuffled order."""
        return self._row_order[self.test_places(fold)]

    def test_places(self, fold: int) -> Ints:
        """Return the indices in `shuffled_data` of the rows that a fold tests."""
        return self.folds.test(fold)

    def predict_folds(
        self, method: Method, seeds: Mapping[int, int]
    ) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Fit each fold that `seeds` maps to a seed, and yield `y_pred` and tuned parameters."""
        ranker = method.estimator(self.dataset.label_features)
        return predict_folds(ranker, self.shuffled_data(method), self.folds, seeds)

    def fit_fold(self, method: Method, fold: int, seed: int) -> Any:
        """Return the model of one fold, exactly as `predict_folds` would fit it."""
        ranker = method.estimator(self.dataset.label_features)
        return fit_fold(ranker, self.shuffled_data(method), self.folds, fold, seed)

    def predict(self, model: Any, X: Features) -> Floats:
        """Return the positions that a model from `fit_fold` predicts."""
        return np.asarray(model.predict(X))

    def result_columns(self, method: Method, fold: int, y_pred: Floats) -> dict[str, Any]:
        """Return the columns of a result row that describe a fold and its predictions."""
        y_pred = np.asarray(y_pred)
        columns = self.fold_facts(fold) | self.metrics(method, fold, y_pred)
        columns["presolving_gain"] = self._presolving_gain(method, fold, y_pred)
        columns["unmeasured_picks"] = self._count_unobserved_picks(fold, y_pred)
        columns["row_scores"] = ""
        if self.split.has_single_test_set:
            # There are no folds to compare two methods over, so they are compared over the rows.
            columns["row_scores"] = pack_row_scores(self._metrics_by_group(method, fold, y_pred))
        return columns

    def fold_facts(self, fold: int) -> dict[str, Any]:
        """Return a fold's sizes, and a digest that is equal wherever the same rows are tested."""
        tested, n_training = self._tested_and_n_training(fold)
        tested = np.sort(tested).astype("<i8")
        return {
            "test_rows": len(tested),
            "training_rows": n_training,
            # The letter keeps a spreadsheet from taking the digest for a number.
            "test_digest": f"t{zlib.crc32(tested.tobytes()):08x}",
        }

    def metrics(self, method: Method, fold: int, y_pred: Floats) -> dict[str, float]:
        """Return every metric of a fold's predictions, by its column in the results file."""
        return self._metrics(method, fold, self.test_rows(fold), y_pred)

    def reference_scores(self, fold: int) -> dict[str, float]:
        """Return a fold's `single_best` and `virtual_best`, if the dataset has scores."""
        _, scores = self._truth(fold, self.test_rows(fold))
        return {} if scores is None else self._reference_scores(fold, scores)

    def _tested_and_n_training(self, fold: int) -> tuple[Ints, int]:
        """Return the indices of the rows that a fold holds out, and how many it trains on."""
        return self.test_rows(fold), len(self.folds.training(fold))

    def _training_rows(self, fold: int) -> Ints:
        return self._row_order[self.folds.training(fold)]

    def _truth(self, fold: int, rows: Ints) -> tuple[Floats, Floats | None]:
        """Return the positions and any scores against which a fold is tested, in these rows."""
        scores = self.dataset.scores
        return self.dataset.y[rows], None if scores is None else scores[rows]

    def _metrics(self, method: Method, fold: int, rows: Ints, y_pred: Floats) -> dict[str, float]:
        """Return every metric of the predictions for some of a fold's test rows."""
        y_true, scores = self._truth(fold, rows)
        if scores is None:
            return all_metrics(y_true, y_pred, None) | dict.fromkeys(PICK_COLUMNS, np.nan)
        metrics = all_metrics(y_true, y_pred, scores)
        metrics |= self._reference_scores(fold, scores)

        achieved = picked_scores(scores, np.asarray(y_pred))
        # The baseline "constant" uses no features, so the time to compute them is not added.
        if not method.is_constant:
            achieved = with_feature_costs(achieved, self.dataset, rows)
        metrics["achieved"] = self._mean_with_original_sign(achieved, scores)
        return metrics

    def _single_best_scores(self, fold: int, scores: Floats) -> Floats:
        """Return each row's score for the label that is best in the fold's training rows."""
        if fold not in self._label_means_of_fold:
            assert self.dataset.scores is not None
            training_scores = self.dataset.scores[self._training_rows(fold)]
            self._label_means_of_fold[fold] = mean_scores(training_scores)
        # The negated means serve as positions, in which the lowest number comes first.
        positions_by_mean = np.broadcast_to(-self._label_means_of_fold[fold], scores.shape)
        return picked_scores(scores, positions_by_mean)

    def _reference_scores(self, fold: int, scores: Floats) -> dict[str, float]:
        single_best = self._single_best_scores(fold, scores)
        virtual_best = np.fmax.reduce(scores, axis=1)
        return {
            "single_best": self._mean_with_original_sign(single_best, scores),
            "virtual_best": self._mean_with_original_sign(virtual_best, scores),
        }

    def _mean_with_original_sign(self, pick_scores: Floats, scores: Floats) -> float:
        """Return the mean score of the picks, negated back if the user's scores were costs.

        Only the rows that offer a choice count: they observe two labels and, if there is a cutoff,
        some run finished in time. The shapes are (n_rows,) and (n_rows, n_labels).
        """
        has_choice: Mask = np.isfinite(scores).sum(axis=1) > 1
        if self.dataset.cutoff:
            shortest_runtimes = -np.fmax.reduce(scores, axis=1)
            has_choice &= shortest_runtimes < self.dataset.cutoff
        if not has_choice.any():
            return np.nan
        mean = safe_mean(pick_scores[has_choice])
        return -mean if self.dataset.low_is_best else mean

    def _presolving_gain(self, method: Method, fold: int, y_pred: Floats) -> float | None:
        """Return the time by which presolved instances lower `achieved`, if there can be any."""
        if self.dataset.scores is None or self.dataset.presolved is None:
            return None
        if method.is_constant:
            return None
        rows = self.test_rows(fold)
        scores = self.dataset.scores[rows]
        gains = presolving_gains(picked_scores(scores, y_pred), self.dataset, rows)
        mean_gain = abs(self._mean_with_original_sign(gains, scores))
        return None if np.isnan(mean_gain) else mean_gain

    def _count_unobserved_picks(self, fold: int, y_pred: Floats) -> int:
        """Count the test rows that do not observe the label that is predicted first."""
        y_true, _ = self._truth(fold, self.test_rows(fold))
        if not np.isnan(y_true).any():
            return 0
        top_picks = np.nan_to_num(y_pred, nan=np.inf).argmin(axis=1)
        true_positions_of_picks = y_true[np.arange(len(y_true)), top_picks]
        return int(np.isnan(true_positions_of_picks).sum())

    def _metrics_by_group(self, method: Method, fold: int, y_pred: Floats) -> pd.DataFrame:
        """Return a table with a line of metrics for each test row, or for each group of them.

        The table must fit into one cell of the results file, so groups share a line if there are
        more than `MAX_LINES`.
        """
        test_rows = self.test_rows(fold)
        line_of_row = self._case_codes(test_rows) % MAX_LINES
        lines = []
        for line in range(line_of_row.max() + 1):
            in_line = line_of_row == line
            metrics = self._metrics(method, fold, test_rows[in_line], y_pred[in_line])
            lines.append(metrics | {"test_rows": in_line.sum()})
        return pd.DataFrame(lines)

    def _case_codes(self, rows: Ints) -> Ints:
        """Return a code from 0 for each row's case. Without cases, each row has its own."""
        cases = find_cases(self._original_dataset, np.arange(len(self.dataset.y)))
        # The codes follow the order of the file, so that every repeat gets the same lines.
        codes = rows if cases is None else pd.factorize(cases)[0][rows]
        _, consecutive_codes = np.unique(codes, return_inverse=True)
        return consecutive_codes
