"""Weight the members of a `Selector` on held-out rows.

Regret depends only on the order of the labels. Weights that pick well may therefore shrink every
score toward its label's mean, so the expected scores get weights of their own, by least squares.

`predictions` have the shape (n_members, n_samples, 2, n_labels), and `weights` (n_members, 2).
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import softmax

from mlplr._arrays import Floats
from mlplr.learners.score_regression import RANKS, SCORES
from mlplr.rankers.ensemble.stacking import stacking_weights
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import first_place_shares
from mlplr.splitting.inner import FoldRows

N_BOOTSTRAPS = 200
TEMPERATURES = 2.0 ** np.arange(-12, 3, 0.5)
# The weights to try for the predicted ranks, relative to the scores, at equal standard deviation.
RANK_MIXES = (0, 0.1, 0.2, 0.4, 0.8)


def average_prediction(weights: Floats, predictions: Floats, target: int) -> Floats:
    """Average the members' predictions of SCORES or of RANKS, both with the scores' weights."""
    return np.tensordot(weights[:, SCORES], predictions[:, :, target], 1)


def mix_predictions(weights: Floats, predictions: Floats) -> Floats:
    """Return the weighted sum of the members' scores and ranks, which decides the order."""
    # The axes are m for the member, r for the row, p for SCORES or RANKS, and l for the label.
    return np.asarray(np.einsum("mp,mrpl->rl", weights, predictions))


def fit_weights(
    predictions: Floats, data: TrainingData, folds: list[FoldRows], rng: np.random.Generator
) -> tuple[Floats, float, Floats]:
    """Return the `weights`, the `temperature` and the `expected_weights` of a `Selector`."""
    if not folds:  # Weight the members' scores equally, and their ranks not at all.
        equal = np.full(len(predictions), 1 / len(predictions))
        return np.outer(equal, [1, 0]), 1.0, equal
    held_out = data.take(np.concatenate([fold.test for fold in folds]))
    weights = _bagged_weights(predictions, held_out, rng)
    ranks = average_prediction(weights, predictions, RANKS)
    temperature = _best_temperature(ranks, held_out.known_scores)
    errors = predictions[:, :, SCORES] - held_out.known_scores
    expected_weights, _ = stacking_weights(list(errors * np.sqrt(held_out.weights)[:, None]))
    return weights, temperature, expected_weights


def _bagged_weights(
    predictions: Floats, held_out: TrainingData, rng: np.random.Generator
) -> Floats:
    """Average the weightings that have the least regret in each of many Bayesian bootstraps.

    Regret depends on a few costly rows, so the weights that minimise it outright would fit noise.
    """
    scores = held_out.known_scores
    weightings = np.array(list(_weightings(predictions)))
    picks = [mix_predictions(weights, predictions).argmax(axis=1) for weights in weightings]
    regrets = scores.max(axis=1) - scores[np.arange(len(scores)), picks]
    bootstrap_weights = rng.exponential(size=(len(scores), N_BOOTSTRAPS))
    totals = (regrets * held_out.weights) @ bootstrap_weights
    is_winner = totals <= totals.min(axis=0) * (1 + 1e-9)  # Equal but for rounding is a tie.
    win_shares = (is_winner / is_winner.sum(axis=0)).mean(axis=1)
    return np.tensordot(win_shares, weightings, 1)


def _weightings(predictions: Floats) -> Iterator[Floats]:
    """Yield `weights` to try: each member alone and each equal pair, at each of RANK_MIXES.

    Very bad scores are rare, which makes predicted scores noisy. Ranks are steadier, but ignore
    how bad such a score is.
    """
    n_members = len(predictions)
    mean = predictions.mean(axis=0)
    spread = (mean - mean.mean(axis=2, keepdims=True)).std(axis=(0, 2))
    for pair in combinations_with_replacement(range(n_members), 2):
        shares = np.bincount(pair, minlength=n_members) / 2
        for rank_mix in RANK_MIXES:
            rank_weight = rank_mix * spread[SCORES] / (spread[RANKS] or 1)
            yield np.outer(shares, [1, rank_weight])


def _best_temperature(ranks: Floats, scores: Floats) -> float:
    """Return the temperature whose softmax has the least Brier score for the best label."""
    truth = first_place_shares(scores)

    def brier_score(temperature: float) -> float:
        return float(np.square(softmax(ranks / temperature, axis=1) - truth).sum())

    return float(min(TEMPERATURES, key=brier_score))
