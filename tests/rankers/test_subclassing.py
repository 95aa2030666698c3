"""Overrides are called, and a fit is all or nothing."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from synthetic import quick_ranker, rankings, scored_dataset

from mlplr import ConstantRanker, ForestRanker, InputError, MLPLabelRanker, TunedRanker, kendall_tau
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import predict_folds
from mlplr.rankers.training_data import TrainingData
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


def test_the_hook_of_release_1_1_is_refused_and_not_ignored():
    with pytest.raises(TypeError, match="_training_data"):
        type("Old", (ForestRanker,), {"_fit_rows": lambda self, rows: None})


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
    rows = TrainingData(data.X, data.y, scores=data.scores, groups=np.arange(60) // 6)
    settings = {"trees": 3, "objective": "regret", "random_state": 0}
    ours, theirs = (fit_estimator(kind(**settings), rows) for kind in (ForestRanker, Passing))
    assert np.array_equal(theirs.groups_, rows.groups)
    assert np.array_equal(theirs.predict_expected(data.X), ours.predict_expected(data.X))


def test_other_rows_cannot_borrow_the_scores():
    class Backwards(ConstantRanker):
        def _fit(self, X, y):
            super()._fit(X[::-1], y[::-1])

    data = scored_dataset()
    Backwards().fit(data.X, data.y, scores=data.scores)
    with pytest.raises(InputError, match="override `fit`"):
        Backwards(objective="regret").fit(data.X, data.y, scores=data.scores)


@pytest.mark.parametrize("name", ["CC", "deep", "TunedRanker"])
def test_a_refused_fit_leaves_no_model(name):
    X, y = rankings(10)
    ranker = quick_ranker(name).fit(X, y)
    with pytest.raises(InputError, match="groups"):
        ranker.fit(X + 100, y, groups=[1, 2])
    with pytest.raises(NotFittedError):
        ranker.predict(X)


def test_an_interrupted_fit_leaves_no_model():
    class Interrupted(ConstantRanker):
        def fit(self, X, y):
            super().fit(X, y)
            raise KeyboardInterrupt

    ranker = Interrupted()
    with pytest.raises(KeyboardInterrupt):
        ranker.fit(*rankings())
    assert vars(ranker) == vars(Interrupted())


def test_a_refit_keeps_only_parameters_and_what_it_learns():
    class Centred(ConstantRanker):
        def __init__(self, lambda_=1):
            self.lambda_ = lambda_

        def fit(self, X, y):
            self.centre_ = X.mean(axis=0)
            return super().fit(X - self.lambda_ * self.centre_, y)

    ranker = Centred().fit(*rankings())
    ranker.stale_ = True
    ranker.fit(*rankings())
    assert hasattr(ranker, "centre_")
    assert not hasattr(ranker, "stale_")


def test_a_warm_start_keeps_what_was_learnt():
    class Counting(ConstantRanker):
        warm_start = True

        def _fit(self, X, y):
            self.n_fits_ = getattr(self, "n_fits_", 0) + 1

    assert Counting().fit(*rankings()).fit(*rankings()).n_fits_ == 2
