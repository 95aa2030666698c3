from itertools import combinations, permutations

import numpy as np
import pytest
from synthetic import rankings

from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import MAX_RECOUNTS, completed, consensus_votes, orders_a_pair
from mlplr.rankings.positions import mean_positions


def discordant(first, second):
    pairs = combinations(range(len(first)), 2)
    return sum((first[a] - first[b]) * (second[a] - second[b]) < 0 for a, b in pairs)


def one_group(y, weights, recounts):
    return consensus_votes(y, np.arange(len(y)), weights, np.array([0, len(y)]), recounts)[0]


def test_only_rows_with_a_strict_preference_order_a_pair():
    y = np.array([[1, 2, np.nan], [1, 1, 1], [1, np.nan, np.nan], [np.nan] * 3])
    assert orders_a_pair(y).tolist() == [True, False, False, False]


def test_no_completion_lies_nearer_the_centre():
    rng = np.random.default_rng(0)
    for ranking in mean_positions(rankings(rows=60, gaps=0.4)[1]):
        centre = rng.permutation(5)
        completions = [p for p in permutations(range(1, 6)) if not discordant(ranking, p)]
        result = completed(ranking, centre)
        assert tuple(result) in completions
        nearest = min(discordant(centre.argsort(), p) for p in completions)
        assert discordant(centre.argsort(), result) == nearest


def test_completion_keeps_ties_and_gives_mean_positions():
    rng = np.random.default_rng(0)
    y = mean_positions(rankings(labels=7, ties=True, gaps=0.4)[1])
    result = np.array([completed(ranking, rng.permutation(7)) for ranking in y])
    np.testing.assert_array_equal(mean_positions(result), result)
    np.testing.assert_array_equal(mean_positions(np.where(np.isnan(y), np.nan, result)), y)


@pytest.mark.parametrize("recounts", [0, MAX_RECOUNTS])
@pytest.mark.parametrize("seed", range(10))
def test_votes_are_a_weighted_borda_count_of_the_completed_rows(seed, recounts):
    y = mean_positions(rankings(rows=9, labels=6, ties=True, gaps=0.4, seed=seed)[1])
    weights = np.random.default_rng(seed).random(9)
    shares = weights * np.isfinite(y).mean(axis=1)
    expected = np.average(borda_votes(y), axis=0, weights=shares)
    for _ in range(recounts):
        centre = np.argsort(-expected, kind="stable")
        whole = np.array([completed(ranking, centre) for ranking in y])
        expected = np.average(borda_votes(whole), axis=0, weights=shares)
    np.testing.assert_allclose(one_group(y, weights, recounts), expected)


def test_a_group_that_observes_nothing_is_indifferent():
    assert one_group(np.full((2, 3), np.nan), np.ones(2), MAX_RECOUNTS).tolist() == [2, 2, 2]
