"""A fit starts from an unfitted ranker, and leaves one if it fails."""

import pytest
from sklearn.exceptions import NotFittedError
from synthetic import quick_ranker, rankings

from mlplr import ConstantRanker, InputError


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
