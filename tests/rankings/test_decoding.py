from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from mlplr import tau_x
from mlplr.rankings.decoding import decode_with_ties, outcome_scores
from mlplr.rankings.pairs import half_tie_log_odds, pair_differences, three_class_outcomes
from mlplr.rankings.positions import strict_positions


@cache
def bucket_orders(n_labels):
    """Return every ranking, with or without ties, as dense positions."""
    candidates = product(range(1, n_labels + 1), repeat=n_labels)
    return np.array([y for y in candidates if len(set(y)) == max(y)], float)


@pytest.mark.parametrize(("n_labels", "n_orders"), [(2, 3), (3, 13), (4, 75), (5, 541)])
def test_one_hot_outcomes_decode_to_every_bucket_order(n_labels, n_orders):
    orders = bucket_orders(n_labels)
    assert len(orders) == n_orders
    assert np.array_equal(decode_with_ties(three_class_outcomes(orders)), orders)


@pytest.mark.parametrize("n_labels", [2, 3, 4, 5])
def test_no_bucket_order_that_agrees_with_the_scores_has_a_higher_expected_tau_x(n_labels):
    rng = np.random.default_rng(0)
    orders = bucket_orders(n_labels)
    n_checked = 0
    shortfalls = []
    for _ in range(40):
        truths = orders[rng.integers(len(orders), size=3)]
        probabilities = rng.dirichlet(np.ones(3))
        outcomes = np.tensordot(probabilities, three_class_outcomes(truths), 1)
        win, tie, loss = outcomes
        rewards = three_class_outcomes(orders) * [win - loss, tie, loss - win]
        expected_tau_x = rewards.sum(axis=(1, 2)) / len(tie)

        decoded = decode_with_ties(outcomes[None])
        achieved = probabilities @ [tau_x([truth], decoded) for truth in truths]
        shortfalls.append(expected_tau_x.max() - achieved)

        # The decoder is exact only if the scores order every pair its likelier way.
        strict = strict_positions(outcome_scores(outcomes[None]))
        wins_by_scores = three_class_outcomes(strict.astype(float))[0, 0] == 1
        is_likely_to_win = half_tie_log_odds(outcomes[None])[0] > 0
        is_backwards = (wins_by_scores != is_likely_to_win) & (win != loss)
        if not is_backwards.any():
            agrees = (np.diff(orders[:, strict[0].argsort()]) >= 0).all(axis=1)
            assert achieved == pytest.approx(expected_tau_x[agrees].max())
            n_checked += 1
    assert n_checked > 25
    assert np.mean(shortfalls) < 0.01


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_labels", [2, 7, 40])
def test_the_order_is_that_of_the_scores_even_where_only_rounding_parts_them(n_labels, dtype):
    rng = np.random.default_rng(0)
    utilities = rng.normal(size=(200, n_labels))
    utilities[:100] = utilities[:100].round()  # These rows have labels with equal utilities.
    win = expit(pair_differences(utilities))
    outcomes = np.stack([win, np.zeros_like(win), 1 - win], axis=1).astype(dtype)
    assert np.array_equal(decode_with_ties(outcomes), strict_positions(outcome_scores(outcomes)))
