"""A subclass needs only two methods, and whatever it overrides is called."""

import numpy as np
import pytest
from synthetic import rankings, scored_dataset

from mlplr import (
    ConstantRanker,
    ForestRanker,
    InputError,
    LabelRanker,
    MLPLabelRanker,
    TunedRanker,
    kendall_tau,
)
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import predict_folds
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import borda_votes
from mlplr.splitting.folds import Folds


class ReversedInFit:
    def fit(self, X, y, **metadata):
        return super().fit(X, 6 - y, **metadata)


class ReversedInArrays:
    def _fit(self, X, y):
        super()._fit(X, 6 - y)


class ReversedInPredict:
    def predict(self, X):
        return len(self.label_names_) + 1 - super().predict(X)


class ReversedInScores:
    def _scores(self, X):
        return -super()._scores(X)


def held_out_predictions(ranker):
    X, y = rankings()
    [(predicted, _)] = predict_folds(ranker, TrainingData(X, y), Folds(np.arange(120) % 2), {0: 0})
    return y[::2], predicted


@pytest.mark.parametrize("parent", [MLPLabelRanker, ForestRanker])
@pytest.mark.parametrize(
    "override",
    [ReversedInFit, ReversedInArrays, ReversedInPredict, ReversedInScores],
)
def test_an_override_is_called_in_folds_and_in_tuning(parent, override):
    ranker = type("Reversed", (override, parent), {})()
    assert kendall_tau(*held_out_predictions(ranker)) < -0.3
    assert kendall_tau(*held_out_predictions(TunedRanker(ranker, search_space={}))) < -0.3


def test_a_new_ranker_needs_two_methods():
    class LeastSquares(LabelRanker):
        def _fit(self, X, y):
            self.weights_ = np.linalg.lstsq(X, borda_votes(y))[0]

        def _scores(self, X):
            return X @ self.weights_

    X, y = rankings()
    assert LeastSquares().fit(X, y, groups=np.arange(120) % 5).score(X, y) > 0.7


def test_a_subclass_may_change_the_targets_in_fit():
    class Reversed(ConstantRanker):
        def _fit(self, X, y):
            super()._fit(X, 3 - y)

    assert Reversed().fit([[0]], [[1, 2]]).predict([[0]]).tolist() == [[2, 1]]


def test_the_hook_of_release_1_1_is_refused_and_not_ignored():
    old_class = type("Old", (ForestRanker,), {"_fit_rows": lambda self, rows: None})
    with pytest.raises(TypeError, match="_training_data"):
        old_class().fit(*rankings())


def test_a_subclass_keeps_its_own_attributes_in_a_fit_and_in_an_old_pickle():
    class Own(ForestRanker):
        def _fit(self, X, y):
            self._model = self._objective = self.forest_ = {"mean": y.mean(axis=0)}

        def _scores(self, X):
            return np.tile(-self.forest_["mean"], (len(X), 1))

    X, y = rankings()
    ranker = Own().fit(X, y)
    old_state = {name: value for name, value in vars(ranker).items() if name != "schema_"}
    restored = Own()
    restored.__setstate__(old_state)
    assert np.array_equal(restored.predict(X), ranker.predict(X))


def test_a_subclass_that_changes_nothing_predicts_as_the_batch_does():
    class Fixed(MLPLabelRanker):
        def __init__(self):
            super().__init__()

    assert np.array_equal(held_out_predictions(Fixed()), held_out_predictions(MLPLabelRanker()))


def test_scores_and_groups_pass_through_overrides():
    class Spy(ForestRanker):
        def _fit(self, X, y):
            self.groups_ = self._training_data(X, y).groups
            super()._fit(X, y)

    class Passing(Spy):
        def fit(self, X, y, **metadata):
            return super().fit(X, y, **metadata)

        def _fit(self, X, y):
            super()._fit(X.copy(), y.copy())

    data = scored_dataset()
    training = TrainingData(data.X, data.y, scores=data.scores, groups=np.arange(60) // 6)
    settings = {"trees": 3, "objective": "regret", "random_state": 0}
    parent = fit_estimator(ForestRanker(**settings), training)
    subclass = fit_estimator(Passing(**settings), training)
    assert np.array_equal(subclass.groups_, training.groups)
    assert np.array_equal(subclass.predict_expected(data.X), parent.predict_expected(data.X))


def test_other_rows_cannot_borrow_the_scores():
    class Backwards(ConstantRanker):
        def _fit(self, X, y):
            super()._fit(X[::-1], y[::-1])

    data = scored_dataset()
    Backwards().fit(data.X, data.y, scores=data.scores)
    with pytest.raises(InputError, match=r"Backwards\._fit"):
        Backwards(objective="regret").fit(data.X, data.y, scores=data.scores)
