"""What holds for all the published methods with which MLP-LR is compared."""

import numpy as np
import pytest
from sklearn.base import clone
from synthetic import rankings

from mlplr.rankers.apriori import AprioriRanker
from mlplr.rankers.constant import ConstantRanker
from mlplr.rankers.constraint import ConstraintRanker
from mlplr.rankers.neighbors import NeighborsRanker
from mlplr.rankers.plackett_luce import PlackettLuceRanker
from mlplr.rankers.tree import TreeRanker

RIVALS = {
    "CC": ConstraintRanker(random_state=0),
    "IBLR": NeighborsRanker(),
    "IB-PL": PlackettLuceRanker(),
    "LRT": TreeRanker(),
    "EW": AprioriRanker(discretization="width"),
    "ME": AprioriRanker(discretization="entropy"),
}


@pytest.fixture(params=RIVALS)
def ranker(request):
    return clone(RIVALS[request.param])


@pytest.mark.parametrize(("ties", "unobserved_share"), [(True, 0), (False, 0.3), (False, 0.6)])
def test_it_learns_from_ties_and_unobserved_labels(ranker, ties, unobserved_share):
    X, y = rankings(n_samples=700, n_features=3, ties=ties, unobserved=unobserved_share)
    truth = rankings(n_samples=700, n_features=3)[1][500:]
    baseline = ConstantRanker().fit(X[:500], y[:500]).score(X[500:], truth)
    assert ranker.fit(X[:500], y[:500]).score(X[500:], truth) > baseline + 0.25


@pytest.mark.parametrize("fill_value", [np.nan, 1])
def test_rankings_that_order_nothing_leave_it_indifferent(ranker, fill_value):
    X, y = rankings(n_samples=20)
    scores = ranker.fit(X, np.full(y.shape, fill_value)).decision_function(X)
    assert (scores == scores[0, 0]).all()


@pytest.mark.parametrize("X", [np.ones((1, 2)), np.ones((30, 2)), np.empty((30, 0))])
def test_without_useful_features_it_repeats_the_one_ranking(ranker, X):
    y = np.tile([2.0, 3, 1], (len(X), 1))
    ranker._fit(X, y)
    assert (np.argsort(-ranker._scores(X)) == [2, 0, 1]).all()
