"""Aggregate rankings or scores over rows: Borda votes, mean scores and shares of first places."""

import numpy as np

from mlplr._arrays import Floats
from mlplr.rankings.positions import mean_positions


def borda_votes(y: Floats) -> Floats:
    """Each row's votes, k for the first of k labels down to 1 for the last.

    A ranking of only m labels is stretched over the same range, and an absent label gets the
    middle (Cheng, Huehn and Huellermeier 2009).
    """
    labels = y.shape[1]
    observed = np.isfinite(y).sum(axis=1, keepdims=True)
    votes: Floats = (observed + 1 - mean_positions(y)) * (labels + 1) / (observed + 1)
    return np.nan_to_num(votes, nan=(labels + 1) / 2)


def mean_scores(scores: Floats) -> Floats:
    """Each label's mean over the rows that observe it. One that none does gets the worst score."""
    observed = np.isfinite(scores)
    worst = scores[observed].min() if observed.any() else 0.0
    totals, counts = np.nansum(scores, axis=0), observed.sum(axis=0)
    return np.where(counts > 0, totals / np.maximum(counts, 1), worst)


def first_place_shares(scores: Floats) -> Floats:
    """1 for each row's best label, shared among those that tie. A row without scores has none."""
    best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    return np.asarray(best / np.maximum(best.sum(axis=1, keepdims=True), 1))
