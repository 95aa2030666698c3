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


def pairwise(score, position, labels, weight=lambda p, q: 1):
    total = 0
    for a, b in combinations(range(len(score)), 2):
        won = 0.5 if position[a] == position[b] else float(position[a] < position[b])
        chance = 1 / (1 + np.exp(score[b] - score[a]))
        loss = -won * np.log(chance) - (1 - won) * np.log(1 - chance)
        total += weight(position[a], position[b]) * loss
    return total / (labels - 1)


def top_weighted(score, position, labels):
    return pairwise(score, position, labels, lambda p, q: 1 / p + 1 / q)


def plackett_luce(score, position, labels):
    return -sum(
        np.log(np.exp(own) / np.exp(score[position >= place]).sum())
        for own, place in zip(score, position, strict=True)
    )


def squared(score, position, labels):
    target = np.interp(position, [0, len(score) + 1], [2, -2])
    return ((score - score.mean() - target) ** 2).sum() / 2


LITERAL = {
    "pairwise": pairwise,
    "plackett-luce": plackett_luce,
    "squared": squared,
    "top-weighted": top_weighted,
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize(("ties", "gaps"), [(False, 0), (True, 0), (False, 0.5), (True, 0.3)])
def test_gradient_matches_finite_differences(name, ties, gaps):
    positions = mean_positions(rankings(20, ties=ties, gaps=gaps)[1])
    scores = np.random.default_rng(1).normal(scale=2, size=positions.shape)

    def loss(score, position):
        seen = np.isfinite(position)
        return LITERAL[name](score[seen], position[seen], len(score)) if seen.any() else 0

    expected = [
        [(loss(s + step, p) - loss(s - step, p)) / 2e-5 for step in 1e-5 * np.eye(5)]
        for s, p in zip(scores, positions, strict=True)
    ]
    np.testing.assert_allclose(LOSSES[name](scores, positions), expected, atol=1e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_huge_scores_and_empty_rows_give_finite_gradients(name):
    scores = np.array([[1e6, -1e6, -1e6], [1.0, 2.0, 3.0]])
    gradient = LOSSES[name](scores, np.array([[3.0, 1.0, 2.0], [np.nan] * 3]))
    assert np.isfinite(gradient).all()
    assert gradient[0, 0] > 0 > gradient[0, 1]
    assert not gradient[1].any()


@pytest.mark.parametrize("labels", [40, 41])
@pytest.mark.parametrize("name", ["pairwise", "top-weighted", "davidson"])
def test_sampled_pairs_give_the_gradient_of_all_pairs_on_average(name, labels):
    position = mean_positions(rankings(1, labels=labels + 3, ties=True)[1])
    position[0, :3] = np.nan
    outputs = np.random.default_rng(0).normal(size=(labels + 3) * (1 + (name == "davidson")))

    def loss(flat):
        score, *readiness = flat.reshape(-1, labels + 3)[:, 3:]
        if not readiness:
            return LITERAL[name](score, position[0, 3:], labels + 3)
        logits = utility_logits(np.array([[score, *readiness]]) / 2)
        return -(three_class_outcomes(position[:, 3:]) * log_softmax(logits, 1)).sum() / (
            labels + 2
        )

    gradient = partial(davidson, 0.0) if name == "davidson" else LOSSES[name]
    batch = gradient(np.tile(outputs, (labels // 2, 1)), np.tile(position, (labels // 2, 1)))
    assert not np.allclose(batch[0], batch[1])
    np.testing.assert_allclose(batch.mean(axis=0), approx_fprime(outputs, loss), atol=1e-5)
