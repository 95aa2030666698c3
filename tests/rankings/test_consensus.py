from itertools import combinations, permutations

import numpy as np
import pytest
from synthetic import rankings

from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import MAX_RECOUNTS, complete_ranking, consensus_votes, orders_a_pair
from mlplr.rankings.positions import mean_positions


def n_discordant(first, second):
    pairs = combinations(range(len(first)), 2)
    return sum((first[a] - first[b]) * (second[a] - second[b]) < 0 for a, b in pairs)


def votes_of_one_group(y, weights, recounts):
    return consensus_votes(y, np.arange(len(y)), weights, np.array([0, len(y)]), recounts)[0]


def test_only_rows_with_a_strict_preference_order_a_pair():
    y = np.array([[1, 2, np.nan], [1, 1, 1], [1, np.nan, np.nan], [np.nan] * 3])
    assert orders_a_pair(y).tolist() == [True, False, False, False]


def test_no_completion_lies_nearer_the_consensus():
    rng = np.random.default_rng(0)
    for ranking in mean_positions(rankings(n_samples=60, unobserved=0.4)[1]):
        consensus = rng.permutation(5)
        completions = [p for p in permutations(range(1, 6)) if not n_discordant(ranking, p)]
        result = complete_ranking(ranking, consensus)
        assert tuple(result) in completions
        nearest = min(n_discordant(consensus.argsort(), p) for p in completions)
        assert n_discordant(consensus.argsort(), result) == nearest


def test_completion_keeps_ties_and_gives_mean_positions():
    rng = np.random.default_rng(0)
    y = mean_positions(rankings(n_labels=7, ties=True, unobserved=0.4)[1])
    result = np.array([complete_ranking(ranking, rng.permutation(7)) for ranking in y])
    np.testing.assert_array_equal(mean_positions(result), result)
    np.testing.assert_array_equal(mean_positions(np.where(np.isnan(y), np.nan, result)), y)


@pytest.mark.parametrize("recounts", [0, MAX_RECOUNTS])
@pytest.mark.parametrize("seed", range(10))
def test_votes_are_a_weighted_borda_count_of_the_completed_rows(seed, recounts):
    y = mean_positions(rankings(n_samples=9, n_labels=6, ties=True, unobserved=0.4, seed=seed)[1])
    weights = np.random.default_rng(seed).random(9)
    row_weights = weights * np.isfinite(y).mean(axis=1)
    expected = np.average(borda_votes(y), axis=0, weights=row_weights)
    for _ in range(recounts):
        consensus = np.argsort(-expected, kind="stable")
        completed = np.array([complete_ranking(ranking, consensus) for ranking in y])
        expected = np.average(borda_votes(completed), axis=0, weights=row_weights)
    np.testing.assert_allclose(votes_of_one_group(y, weights, recounts), expected)


def test_a_group_that_observes_nothing_is_indifferent():
    assert votes_of_one_group(np.full((2, 3), np.nan), np.ones(2), MAX_RECOUNTS).tolist() == [
        2,
        2,
        2,
    ]
