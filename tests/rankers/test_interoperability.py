"""What rankers take from scikit-learn and from callers, and what they give third-party rankers."""

import numpy as np
import pytest
import sklearn
from sklearn.pipeline import make_pipeline
from synthetic import quick_ranker, rankings, table_with_text
from their_rankers import Linear

from mlplr import ConstantRanker, InputError, TunedRanker


def test_a_pipeline_scores_with_metadata_routing_on():
    X, y = rankings()
    with sklearn.config_context(enable_metadata_routing=True):
        assert make_pipeline(quick_ranker("CC")).fit(X, y).score(X, y) > 0.7


def test_score_takes_sample_weights_as_its_third_argument():
    X, y = rankings()
    ranker = quick_ranker("CC").fit(X, y)
    sample_weight = np.arange(len(y)) < 9
    assert ranker.score(X, y, sample_weight) == pytest.approx(ranker.score(X[:9], y[:9]))


def test_a_third_party_ranker_gets_dense_positions():
    class Recording(Linear):
        def fit(self, X, y):
            self.first_ranking_ = y[0].tolist()
            return super().fit(X, y)

    tuned = TunedRanker(Recording()).fit(np.eye(4), [[0, 1, 1, 3]] * 4)
    assert tuned.best_ranker_.first_ranking_ == [1, 2, 2, 3]


def test_scores_that_contradict_the_rankings_are_refused():
    X, y = table_with_text()
    with pytest.raises(InputError, match="scores=-costs"):
        ConstantRanker(objective="regret").fit(X, y, scores=y)
