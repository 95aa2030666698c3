from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from synthetic import rankings

from mlplr.learners.network.losses import LOSSES, davidson
from mlplr.rankings.pairs import three_class_outcomes
from mlplr.rankings.positions import mean_positions
from mlplr.rankings.utilities import utility_logits


def pairwise(utilities, positions, n_labels, weight=lambda p, q: 1):
    total = 0
    for a, b in combinations(range(len(utilities)), 2):
        won = 0.5 if positions[a] == positions[b] else float(positions[a] < positions[b])
        probability = 1 / (1 + np.exp(utilities[b] - utilities[a]))
        loss = -won * np.log(probability) - (1 - won) * np.log(1 - probability)
        total += weight(positions[a], positions[b]) * loss
    return total / (n_labels - 1)


def top_weighted(utilities, positions, n_labels):
    return pairwise(utilities, positions, n_labels, lambda p, q: 1 / p + 1 / q)


def plackett_luce(utilities, positions, n_labels):
    strengths = np.exp(utilities)
    return -sum(
        np.log(strength / strengths[positions >= position].sum())
        for strength, position in zip(strengths, positions, strict=True)
    )


def squared(utilities, positions, n_labels):
    targets = np.interp(positions, [0, len(utilities) + 1], [2, -2])
    return ((utilities - utilities.mean() - targets) ** 2).sum() / 2


LITERAL = {
    "pairwise": pairwise,
    "plackett-luce": plackett_luce,
    "squared": squared,
    "top-weighted": top_weighted,
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize(("ties", "unobserved"), [(False, 0), (True, 0), (False, 0.5), (True, 0.3)])
def test_gradient_matches_finite_differences(name, ties, unobserved):
    positions = mean_positions(rankings(20, ties=ties, unobserved=unobserved)[1])
    utilities = np.random.default_rng(1).normal(scale=2, size=positions.shape)

    def loss(row_utilities, ranking):
        observed = np.isfinite(ranking)
        if not observed.any():
            return 0
        return LITERAL[name](row_utilities[observed], ranking[observed], len(ranking))

    steps = 1e-5 * np.eye(5)
    expected = []
    for point, ranking in zip(utilities, positions, strict=True):
        changes = [loss(point + step, ranking) - loss(point - step, ranking) for step in steps]
        expected.append(np.array(changes) / 2e-5)
    np.testing.assert_allclose(LOSSES[name](utilities, positions), expected, atol=1e-6)


def test_davidsons_gradient_matches_finite_differences():
    _, y = rankings(6, n_labels=4, ties=True, unobserved=0.2)
    offset = 0.3

    def loss(flat_outputs):
        utilities, tie_strengths = np.hsplit(flat_outputs.reshape(6, 8), 2)
        a, b = np.triu_indices(4, 1)
        win = (utilities[:, a] - utilities[:, b]) / 2
        tie = offset + (tie_strengths[:, a] + tie_strengths[:, b]) / 2
        logits = np.stack([win, tie, -win], axis=1)
        return -(three_class_outcomes(y) * log_softmax(logits, axis=1)).sum() / 3

    outputs = np.random.default_rng(0).normal(size=(6, 8))
    expected = approx_fprime(outputs.ravel(), loss).reshape(6, 8)
    np.testing.assert_allclose(davidson(offset, outputs, y), expected, atol=1e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_huge_utilities_and_empty_rows_give_finite_gradients(name):
    utilities = np.array([[1e6, -1e6, -1e6], [1.0, 2.0, 3.0]])
    gradient = LOSSES[name](utilities, np.array([[3.0, 1.0, 2.0], [np.nan] * 3]))
    assert np.isfinite(gradient).all()
    assert gradient[0, 0] > 0 > gradient[0, 1]
    assert not gradient[1].any()


@pytest.mark.parametrize("n_observed", [40, 41])
@pytest.mark.parametrize("name", ["pairwise", "top-weighted", "davidson"])
def test_sampled_pairs_give_the_gradient_of_all_pairs_on_average(name, n_observed):
    n_labels = n_observed + 3
    positions = mean_positions(rankings(1, n_labels=n_labels, ties=True)[1])
    positions[0, :3] = np.nan
    n_outputs = 2 * n_labels if name == "davidson" else n_labels
    outputs = np.random.default_rng(0).normal(size=n_outputs)

    def loss(flat_outputs):
        observed_outputs = flat_outputs.reshape(-1, n_labels)[:, 3:]
        if name != "davidson":
            return LITERAL[name](observed_outputs[0], positions[0, 3:], n_labels)
        log_probabilities = log_softmax(utility_logits(observed_outputs[None] / 2), axis=1)
        log_likelihood = (three_class_outcomes(positions[:, 3:]) * log_probabilities).sum()
        return -log_likelihood / (n_labels - 1)

    loss_gradient = partial(davidson, 0.0) if name == "davidson" else LOSSES[name]
    n_rounds = n_observed // 2
    batch = loss_gradient(np.tile(outputs, (n_rounds, 1)), np.tile(positions, (n_rounds, 1)))
    assert not np.allclose(batch[0], batch[1])
    np.testing.assert_allclose(batch.mean(axis=0), approx_fprime(outputs, loss), atol=1e-5)
