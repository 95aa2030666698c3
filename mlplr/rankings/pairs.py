"""Arrays over pairs of labels, the form in which different models can be compared and averaged.

Such an array has a column for each two labels a < b, in the order of `numpy.triu_indices`. A pair
has three outcomes: a win if a precedes b, a tie, and a loss if b precedes a. An array of shape
(n_samples, n_pairs) is about wins, and one of shape (n_samples, 3, n_pairs) about all three.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from mlplr._arrays import Floats

# `majority_scores` multiplies log-odds by this, which pushes probabilities towards 0 and 1.
SHARPNESS = 8
# Probabilities are clipped to this, so that their logarithms are finite.
MIN_PROBABILITY = 1e-12


def pair_differences(scores: Floats) -> Floats:
    """Return the first label's score minus the second's, of shape (n_samples, n_pairs)."""
    first, second = np.triu_indices(scores.shape[1], 1)
    return scores[:, first] - scores[:, second]


def outcomes(y: Floats) -> Floats:
    """Return 1 for a win, 1/2 for a tie and 0 for a loss, of shape (n_samples, n_pairs).

    A pair with an unobserved label gets NaN.
    """
    won: Floats = (1 - np.sign(pair_differences(y))) / 2
    return won


def three_class_outcomes(y: Floats) -> Floats:
    """Return one-hot wins, ties and losses, of shape (n_samples, 3, n_pairs).

    All three are 0 for a pair with an unobserved label.
    """
    differences = pair_differences(y)
    one_hot = np.stack([differences < 0, differences == 0, differences > 0], axis=1)
    return one_hot.astype(np.float32)


def outcome_rates(y: Floats) -> Floats:
    """Return each pair's rates of wins, ties and losses over all rows, of shape (3, n_pairs).

    Each pair gets two pseudo-observations, so that one that no row observes has rates too. They
    count as ties at the overall rate of ties, and otherwise equally as wins and as losses.
    """
    # One label at a time, so that no array of shape (n_samples, n_pairs) is needed.
    blocks = []
    for label in range(y.shape[1]):
        first = y[:, [label]]
        second = y[:, label + 1 :]
        wins = (first < second).sum(axis=0)
        ties = (first == second).sum(axis=0)
        losses = (first > second).sum(axis=0)
        blocks.append([wins, ties, losses])
    counts = np.hstack(blocks, dtype=float)

    tie_rate = counts[1].sum() / max(counts.sum(), 1)
    counts += np.array([[1 - tie_rate], [2 * tie_rate], [1 - tie_rate]])
    return np.asarray(counts / np.sum(counts, axis=0))


def pair_targets(y: Floats, scores: Floats | None) -> Iterator[tuple[Floats, Floats]]:
    """Yield each pair's `outcomes` and sample weights, both of shape (n_samples,).

    A row weighs 1 or, with `scores`, the absolute difference of the pair's scores (Xu et al. 2012,
    SATzilla 2011). A row that does not observe the pair weighs 0. The positive weights average 1.
    """
    for pair in combinations(range(y.shape[1]), 2):
        won = outcomes(y[:, pair])[:, 0]
        if scores is None:
            weights = np.isfinite(won).astype(np.float64)
        else:
            differences = pair_differences(scores[:, pair])[:, 0]
            weights = np.nan_to_num(np.abs(differences).astype(np.float64))
        if weights.any():
            weights = weights / weights[weights > 0].mean()
        yield won, weights


def log_odds(probabilities: Floats) -> Floats:
    """Return the log-odds of probabilities of any shape. They are finite even for 0 and 1."""
    return np.asarray(logit(np.clip(probabilities, MIN_PROBABILITY, 1 - MIN_PROBABILITY)))


def half_tie_log_odds(probabilities: Floats) -> Floats:
    """Return the log-odds of a win, where a tie counts as half, of shape (n_samples, n_pairs).

    `probabilities` are those of the three outcomes, of shape (n_samples, 3, n_pairs).
    """
    return log_odds(probabilities[:, 0] + probabilities[:, 1] / 2)


def three_class_logits(probabilities: Floats) -> Floats:
    """Return finite logits for win, tie and loss probabilities, of the same shape."""
    return np.asarray(np.log(np.maximum(probabilities, MIN_PROBABILITY)))


def pair_matrix(values: Floats, n_labels: int) -> Floats:
    """Return values of pairs as antisymmetric matrices, of shape (n_samples, n_labels, n_labels).

    For log-odds, entry [a, b] is then the log-odds that a precedes b, whichever index is lower.
    """
    first, second = np.triu_indices(n_labels, 1)
    matrix = np.zeros((len(values), n_labels, n_labels))
    matrix[:, first, second] = values
    matrix[:, second, first] = -values
    return matrix


def expected_wins(pair_log_odds: Floats, n_labels: int) -> Floats:
    """Return how many labels each label is expected to precede, of shape (n_samples, n_labels)."""
    probabilities = expit(pair_matrix(pair_log_odds, n_labels))
    wins: Floats = probabilities.sum(axis=2) - 0.5  # The diagonal is 0.5.
    return wins


def whole_votes(pair_log_odds: Floats, n_labels: int) -> Floats:
    """Return how many labels each label probably precedes, of shape (n_samples, n_labels).

    An even pair gives each of its labels half a vote. The `expected_wins` only break ties.
    """
    rounded = pair_log_odds.round(5)  # Summing over trees leaves an even pair a little off 0.
    signs = np.sign(pair_matrix(rounded, n_labels))
    votes = (signs.sum(axis=2) + n_labels - 1) / 2
    tie_break = expected_wins(pair_log_odds, n_labels) / (2 * n_labels)  # below half a vote
    return np.asarray(votes + tie_break)


def majority_scores(pair_log_odds: Floats, n_labels: int) -> Floats:
    """Return a smoothed count of the labels that each label is more likely than not to precede.

    The expected Kendall's tau is highest when every pair is in its likelier order. Sorting by
    `expected_wins` can reverse a pair because of other labels, and a hard count would tie the
    labels of a cycle. Scaling up the log-odds gives a compromise, of shape (n_samples, n_labels).
    """
    return expected_wins(SHARPNESS * pair_log_odds, n_labels)
