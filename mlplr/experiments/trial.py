"""A dataset under one split: the rows that methods meet, and the judging of what they predict."""

import numpy as np

from mlplr.arrays import Floats, Ints
from mlplr.datasets import Dataset
from mlplr.datasets.aslib import charged
from mlplr.experiments.method import Method
from mlplr.experiments.splits import Split, rows_of
from mlplr.metrics import measure, picked
from mlplr.rankers.base.rows import Rows
from mlplr.rankings import mean_scores
from mlplr.results import PICKS


class Trial:
    """`folds` and `rows` are in the shuffled order, as are a fold's predictions."""

    def __init__(self, dataset: Dataset, split: Split) -> None:
        self.split, self.dataset, self._order = split, dataset.with_test, split.order(dataset)
        folds = split.assign(dataset)
        self.folds = folds._replace(of_row=folds.of_row[self._order])

    def rows(self, method: Method) -> Rows:
        return self.split.drop_labels(rows_of(self.dataset).take(self._order), method.drop_labels)

    def tested(self, fold: int) -> Ints:
        """A fold's rows in `dataset`."""
        return self._order[self.folds.test(fold)]

    def judge(self, method: Method, fold: int, predicted: Floats) -> dict[str, float]:
        """A fold's scores, as the results file has them."""
        y, scores, test = self.dataset.y, self.dataset.scores, self.tested(fold)
        if scores is None:
            return measure(y[test], predicted, None) | dict.fromkeys(PICKS, np.nan)
        picks = self._picks(scores, method, fold, np.asarray(predicted))
        return measure(y[test], predicted, scores[test]) | dict(zip(PICKS, picks, strict=True))

    def _picks(self, scores: Floats, method: Method, fold: int, predicted: Floats) -> list[float]:
        """The mean score of the training rows' best label, of the picks, and of each row's best."""
        means = mean_scores(scores[self._order[self.folds.training(fold)]])
        tested = scores[self.tested(fold)]
        single = picked(tested, np.broadcast_to(-means, tested.shape))
        achieved, virtual = picked(tested, predicted), np.fmax.reduce(tested, axis=1)
        counts = np.isfinite(tested).sum(axis=1) > 1
        if cutoff := self.dataset.cutoff:
            counts &= -virtual < cutoff
            # The constant ranking looks at no feature, and so pays for none.
            if (costs := self.dataset.feature_costs) is not None and method.base != "constant":
                achieved = charged(achieved, costs[self.tested(fold)], cutoff)
        sign = -1 if self.dataset.low_is_best else 1
        return [
            sign * float(each[counts].mean()) if counts.any() else np.nan
            for each in (single, achieved, virtual)
        ]
