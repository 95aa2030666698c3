"""A dataset under one split: the rows that methods meet, and the judging of what they predict."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints, Mask
from mlplr.datasets import Dataset
from mlplr.datasets.aslib import with_feature_costs
from mlplr.datasets.default_split import find_cases
from mlplr.experiments.cross_validation import Split, training_data_of, with_cases_as_groups
from mlplr.experiments.method import Method
from mlplr.metrics.per_row import all_metrics, picked_scores
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import mean_scores
from mlplr.results.row_scores import MAX_LINES, pack_row_scores
from mlplr.results.schema import PICKS


class Trial:
    """`folds` and `rows` are in the shuffled order, as are a fold's predictions."""

    def __init__(self, dataset: Dataset, split: Split) -> None:
        self.split, self.dataset, self._order = split, dataset.with_test, split.order(dataset)
        self._source = dataset
        folds = split.assign(dataset)
        self.folds = folds._replace(of_row=folds.of_row[self._order])

    def rows(self, method: Method) -> TrainingData:
        data = training_data_of(self.dataset)
        if self.split.folds == 1:
            training = np.sort(self._order[self.folds.training(0)])
            data = with_cases_as_groups(data, self._source, training)
        return self.split.drop_labels(data.take(self._order), method.drop_labels)

    def tested(self, fold: int) -> Ints:
        """A fold's rows in `dataset`."""
        return self._order[self.folds.test(fold)]

    def record(self, method: Method, fold: int, predicted: Floats) -> dict[str, Any]:
        """Return all that the results file holds of a fold and its predictions."""
        predicted = np.asarray(predicted)
        row = self.describe(fold) | self.judge(method, fold, predicted)
        row["unmeasured_picks"] = self._count_unmeasured_picks(fold, predicted)
        row["row_scores"] = ""
        if self.split.folds == 1:
            row["row_scores"] = pack_row_scores(self._judge_rows(method, fold, predicted))
        return row

    def describe(self, fold: int) -> dict[str, Any]:
        """Return a fold's sizes, and a digest that is equal wherever the same rows are tested."""
        tested = np.sort(self.tested(fold)).astype("<i8")
        return {
            "test_rows": len(tested),
            "training_rows": len(self.folds.training(fold)),
            "test_digest": f"t{zlib.crc32(tested.tobytes()):08x}",
        }

    def judge(self, method: Method, fold: int, predicted: Floats) -> dict[str, float]:
        """A fold's scores, as the results file has them."""
        return self._judge(method, self.tested(fold), predicted, self._label_means(fold))

    def references(self, fold: int) -> dict[str, float]:
        """Return the mean score of the training rows' best label, and of each test row's best."""
        return self._references(self.tested(fold), self._label_means(fold))

    def _judge(
        self, method: Method, rows: Ints, predicted: Floats, label_means: Floats
    ) -> dict[str, float]:
        y, scores = self.dataset.y, self.dataset.scores
        if scores is None:
            return all_metrics(y[rows], predicted, None) | dict.fromkeys(PICKS, np.nan)
        figures = all_metrics(y[rows], predicted, scores[rows]) | self._references(
            rows, label_means
        )
        achieved = picked_scores(scores[rows], np.asarray(predicted))
        cutoff, costs = self.dataset.cutoff, self.dataset.feature_costs
        # The constant ranking looks at no feature, and so pays for none.
        if cutoff and costs is not None and method.base != "constant":
            achieved = with_feature_costs(achieved, costs[rows], cutoff)
        return figures | {"achieved": self._mean_in_file_units(achieved, scores[rows])}

    def _label_means(self, fold: int) -> Floats:
        """Return each label's mean score in a fold's training rows, of shape (n_labels,)."""
        if self.dataset.scores is None:
            return np.full(len(self.dataset.label_names), np.nan)
        return mean_scores(self.dataset.scores[self._order[self.folds.training(fold)]])

    def _references(self, rows: Ints, label_means: Floats) -> dict[str, float]:
        if self.dataset.scores is None:
            return {}
        scores = self.dataset.scores[rows]
        single_best = picked_scores(scores, np.broadcast_to(-label_means, scores.shape))
        virtual_best = np.fmax.reduce(scores, axis=1)
        return {
            "single_best": self._mean_in_file_units(single_best, scores),
            "virtual_best": self._mean_in_file_units(virtual_best, scores),
        }

    def _mean_in_file_units(self, picks: Floats, scores: Floats) -> float:
        """Return the mean of the picks' scores, over the rows where there is a choice to make."""
        has_choice: Mask = np.isfinite(scores).sum(axis=1) > 1
        if self.dataset.cutoff:
            has_choice &= -np.fmax.reduce(scores, axis=1) < self.dataset.cutoff
        if not has_choice.any():
            return np.nan
        sign = -1 if self.dataset.low_is_best else 1
        return sign * float(picks[has_choice].mean())

    def _count_unmeasured_picks(self, fold: int, predicted: Floats) -> int:
        """Count the test rows that do not observe the label that is predicted first."""
        truth = self.dataset.y[self.tested(fold)]
        top_picks = np.nan_to_num(predicted, nan=np.inf).argmin(axis=1)
        return int(np.isnan(truth[np.arange(len(truth)), top_picks]).sum())

    def _judge_rows(self, method: Method, fold: int, predicted: Floats) -> pd.DataFrame:
        """Return the scores of each test row or group. Too many for one cell are pooled."""
        tested, label_means = self.tested(fold), self._label_means(fold)
        line_of_row = self._groups_among(tested) % MAX_LINES
        lines = []
        for line in range(line_of_row.max() + 1):
            members = line_of_row == line
            scores = self._judge(method, tested[members], predicted[members], label_means)
            lines.append(scores | {"test_rows": members.sum()})
        return pd.DataFrame(lines)

    def _groups_among(self, tested: Ints) -> Ints:
        """Number the test rows from 0, with one number for the rows of one group or case."""
        groups = self._source.groups
        if groups is None:
            groups = find_cases(self._source, np.arange(len(self.dataset.y)))
        # Numbering in the file's order gives the same lines in every repeat.
        codes = tested if groups is None else pd.Series(list(groups)).factorize()[0][tested]
        return np.unique(codes, return_inverse=True)[1]
