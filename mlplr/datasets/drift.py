"""Test whether rankings drift over time, in which case shuffled folds learn from the future."""

import numpy as np

from mlplr._arrays import Floats, Ints

# Neighbours in time must agree by this much more tau than random pairs, and beyond chance.
MIN_EXCESS_TAU, MIN_Z_SCORE = 0.2, 3
MIN_ROWS = 10
MAX_SAMPLED_ROWS, MAX_SAMPLED_LABELS = 2000, 30
RANDOM_PARTNERS = 5


def drifts(y: Floats, times: Floats) -> bool:
    """Return whether rows that are neighbours in `times` have clearly more similar rankings."""
    rng = np.random.default_rng(0)
    # Shuffling first keeps the file's own order from pairing the rows of one time.
    dated = rng.permutation(np.flatnonzero(np.isfinite(times)))
    if len(dated) < MIN_ROWS or np.ptp(times[dated]) == 0:
        return False
    in_order = dated[times[dated].argsort(kind="stable")]
    places = rng.permutation(len(in_order) - 1)[:MAX_SAMPLED_ROWS]
    labels = rng.permutation(y.shape[1])[:MAX_SAMPLED_LABELS]
    rows = in_order[places]
    neighbours = _taus(y, labels, rows, in_order[places + 1])
    others = np.tile(places, RANDOM_PARTNERS)
    steps = rng.integers(1, len(in_order), size=len(others))
    strangers = _taus(y, labels, in_order[others], in_order[(others + steps) % len(in_order)])
    if min(len(neighbours), len(strangers)) < MIN_ROWS - 1:
        return False
    excess = neighbours.mean() - strangers.mean()
    standard_error = strangers.std() * np.sqrt(1 / len(neighbours) + 1 / len(strangers))
    return bool(excess >= MIN_EXCESS_TAU and excess > MIN_Z_SCORE * standard_error)


def _taus(y: Floats, labels: Ints, rows: Ints, partners: Ints) -> Floats:
    """Return Kendall's tau-b between each row and its partner, where it is defined."""
    a, b = (labels[each] for each in np.triu_indices(len(labels), 1))
    own, other = (np.sign(y[np.ix_(each, a)] - y[np.ix_(each, b)]) for each in (rows, partners))
    unobserved = np.isnan(own) | np.isnan(other)
    own[unobserved] = other[unobserved] = 0
    norms = np.sqrt(np.abs(own).sum(axis=1) * np.abs(other).sum(axis=1))
    return np.asarray((own * other).sum(axis=1)[norms > 0] / norms[norms > 0])
