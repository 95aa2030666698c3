"""Test whether rows that are close in time, or in one group, have more similar rankings."""

import numpy as np

from mlplr._arrays import Floats, Ints

# By how much tau the rows must agree more than random pairs do.
MIN_EXCESS_IN_TIME = 0.2
MIN_EXCESS_IN_GROUPS = 0.5
MIN_Z_SCORE = 3
MIN_ROWS = 10
MAX_SAMPLED_ROWS = 2000
MAX_SAMPLED_LABELS = 30
RANDOM_PARTNERS = 5


def drifts(y: Floats, times: Floats) -> bool:
    """Return whether rows that are neighbours in `times` have clearly more similar rankings."""
    rng = np.random.default_rng(0)
    # Shuffling first keeps the file's own order from pairing the rows of one time.
    dated = rng.permutation(np.flatnonzero(np.isfinite(times)))
    if len(dated) < MIN_ROWS or np.ptp(times[dated]) == 0:
        return False
    in_order = dated[times[dated].argsort(kind="stable")]
    places = np.arange(len(in_order) - 1)
    return _neighbours_agree(y, in_order, places, MIN_EXCESS_IN_TIME, rng)


def groups_agree(y: Floats, groups: Ints) -> bool:
    """Return whether rows of one group have far more similar rankings than other rows."""
    in_order = groups.argsort(kind="stable")
    places = np.flatnonzero(np.diff(groups[in_order]) == 0)
    return _neighbours_agree(y, in_order, places, MIN_EXCESS_IN_GROUPS, np.random.default_rng(0))


def _neighbours_agree(
    y: Floats, in_order: Ints, places: Ints, min_excess: float, rng: np.random.Generator
) -> bool:
    """Compare the rows at these places of `in_order` with the next row, and with random rows."""
    places = rng.permutation(places)[:MAX_SAMPLED_ROWS]
    labels = rng.permutation(y.shape[1])[:MAX_SAMPLED_LABELS]
    neighbours = _taus(y, labels, in_order[places], in_order[places + 1])
    others = np.tile(places, RANDOM_PARTNERS)
    steps = rng.integers(1, len(in_order), size=len(others))
    strangers = _taus(y, labels, in_order[others], in_order[(others + steps) % len(in_order)])
    if min(len(neighbours), len(strangers)) < MIN_ROWS - 1:
        return False
    excess = neighbours.mean() - strangers.mean()
    standard_error = strangers.std() * np.sqrt(1 / len(neighbours) + 1 / len(strangers))
    return bool(excess >= min_excess and excess > MIN_Z_SCORE * standard_error)


def _taus(y: Floats, labels: Ints, rows: Ints, partners: Ints) -> Floats:
    """Return Kendall's tau-b between each row and its partner, where it is defined."""
    a, b = (labels[each] for each in np.triu_indices(len(labels), 1))
    own, other = (np.sign(y[np.ix_(each, a)] - y[np.ix_(each, b)]) for each in (rows, partners))
    unobserved = np.isnan(own) | np.isnan(other)
    own[unobserved] = other[unobserved] = 0
    norms = np.sqrt(np.abs(own).sum(axis=1) * np.abs(other).sum(axis=1))
    return np.asarray((own * other).sum(axis=1)[norms > 0] / norms[norms > 0])
