"""`NeighborsRanker` against a slow, literal implementation."""

import numpy as np
import pytest
from synthetic import rankings

from mlplr.metrics.functions import kendall_tau
from mlplr.rankers.base import instance_based
from mlplr.rankers.neighbors import NEIGHBOR_COUNTS, NeighborsRanker
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.positions import strict_positions


def votes_near(point, X, y, count):
    distances = np.linalg.norm(X - point, axis=1)
    nearest = distances.argsort()[:count]
    d = distances[nearest]
    weights = (d[-1] - d) / (d[-1] - d[0]) if count > 1 else [1]
    return np.average(borda_votes(y[nearest]), axis=0, weights=weights)


@pytest.mark.parametrize(("n_samples", "n_features"), [(60, 4), (900, 2)], ids=["brute", "tree"])
@pytest.mark.parametrize("count", [1, 3, 20])
def test_scores_are_the_literal_weighted_votes(n_samples, n_features, count):
    X, y = rankings(n_samples + 15, n_features, n_labels=7, ties=True)
    ranker = NeighborsRanker(neighbors=count).fit(X[15:], y[15:])
    X_scaled = ranker.preparation_.transform(X)
    stored = 15 + np.flatnonzero(np.ptp(y[15:], axis=1) > 0)
    expected = [votes_near(point, X_scaled[stored], y[stored], count) for point in X_scaled[:15]]
    np.testing.assert_allclose(ranker.decision_function(X[:15]), expected, atol=5e-3)


@pytest.mark.parametrize("noise", [0.1, 1, 4])
def test_the_count_is_the_best_by_literal_leave_one_out(noise):
    X, y = rankings(n_samples=45, noise=noise)
    ranker = NeighborsRanker().fit(X, y)
    X_scaled = ranker.preparation_.transform(X)

    def tau(count):
        votes = [
            votes_near(point, np.delete(X_scaled, row, 0), np.delete(y, row, 0), count)
            for row, point in enumerate(X_scaled)
        ]
        return kendall_tau(y, strict_positions(np.array(votes)))

    assert ranker.neighbors_ == max((count for count in NEIGHBOR_COUNTS if count < 45), key=tau)


def test_a_duplicated_row_does_not_vote_for_itself():
    _, y = rankings(n_samples=100, noise=5)
    assert NeighborsRanker().fit(np.zeros((100, 1)), y).neighbors_ > 1


def test_equally_near_rows_weigh_the_same():
    X = np.array([[0.1], [0.3], [0.8]])
    y = np.array([[1, 2], [2, 1], [1, 2]])
    scores = NeighborsRanker(neighbors=2).fit(X, y).decision_function([[0.2]])
    assert scores.tolist() == [[1.5, 1.5]]


def test_tied_distances_do_not_make_scores_depend_on_the_batch(monkeypatch):
    X, y = rankings(n_samples=300, n_features=3)
    ranker = NeighborsRanker(neighbors=3).fit(X.round(), y)
    together = ranker.decision_function(X[:20].round())
    monkeypatch.setattr(instance_based, "NEIGHBORS_PER_BATCH", 0)
    np.testing.assert_array_equal(ranker.decision_function(X[:20].round()), together)


def test_the_count_is_not_chosen_on_rows_of_the_same_group():
    X, y = (np.repeat(part, 4, axis=0) for part in rankings(80, noise=3))
    assert NeighborsRanker().fit(X, y).neighbors_ == 1
    assert NeighborsRanker().fit(X, y, groups=np.arange(320) // 4).neighbors_ > 10
