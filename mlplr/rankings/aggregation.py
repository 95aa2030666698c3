"""Aggregate rankings or scores over rows: Borda votes, mean scores and shares of first places."""

import numpy as np

from mlplr._arrays import Floats, overflow_scale
from mlplr.rankings.positions import mean_positions


def borda_votes(y: Floats) -> Floats:
    """Return each row's Borda votes, of shape (n_samples, n_labels), from its positions `y`.

    The first label gets `n_labels` votes and the last gets 1. An incomplete ranking is stretched
    over the same range, and an unobserved label gets the middle of it (Cheng, Huehn and
    Huellermeier 2009).
    """
    n_labels = y.shape[1]
    n_observed = np.isfinite(y).sum(axis=1, keepdims=True)
    votes_among_observed = n_observed + 1 - mean_positions(y)
    votes: Floats = votes_among_observed * (n_labels + 1) / (n_observed + 1)
    return np.nan_to_num(votes, nan=(n_labels + 1) / 2)


def win_shares(y: Floats) -> Floats:
    """Return the share of its row's other observed labels that each label beats. A tie is half.

    Unlike a position, its expected value does not depend on how many labels are observed. It is NaN
    for a label that is unobserved, or alone in its row.
    """
    n_observed = np.isfinite(y).sum(axis=1, keepdims=True)
    n_rivals = np.where(n_observed > 1, n_observed - 1, np.nan)
    return np.asarray((n_observed - mean_positions(y)) / n_rivals)


def mean_scores(scores: Floats) -> Floats:
    """Return each label's mean over the rows that observe it, of shape (n_labels,).

    A label that no row observes gets the worst of all scores.
    """
    observed = np.isfinite(scores)
    worst = scores[observed].min() if observed.any() else 0.0
    scale = overflow_scale(scores)
    totals = np.nansum(scores / scale, axis=0)
    counts = observed.sum(axis=0)
    return np.where(counts > 0, totals / np.maximum(counts, 1) * scale, worst)


def first_place_shares(scores: Floats) -> Floats:
    """Return 1 for each row's best label and 0 for the others, of shape (n_samples, n_labels).

    Labels that tie for best share the 1. A row without scores is all 0.
    """
    is_best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    n_best = is_best.sum(axis=1, keepdims=True)
    return np.asarray(is_best / np.maximum(n_best, 1))
