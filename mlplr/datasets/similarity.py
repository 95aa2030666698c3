"""Test whether rows that are close in time, or in one group, have unusually similar rankings."""

import numpy as np

from mlplr._arrays import Floats, Ints

# By how much the mean Kendall tau of neighbouring rows must exceed that of random pairs of rows.
MIN_EXCESS_TAU_IN_TIME = 0.2
MIN_EXCESS_TAU_IN_GROUPS = 0.5
MIN_Z_SCORE = 3
MIN_ROWS = 10
MIN_PAIRS = MIN_ROWS - 1
MAX_SAMPLED_PAIRS = 2000
MAX_SAMPLED_LABELS = 30
N_RANDOM_PARTNERS = 5  # for each sampled row


def drifts(y: Floats, times: Floats) -> bool:
    """Tell whether rows that are neighbours in time have clearly more similar rankings than others.

    `y` has the shape (n_samples, n_labels). `times` has (n_samples,), with NaN where unknown.
    """
    rng = np.random.default_rng(0)
    # Rows with equal times are shuffled, so that their order in the file plays no part.
    dated_rows = rng.permutation(np.flatnonzero(np.isfinite(times)))
    if len(dated_rows) < MIN_ROWS or np.ptp(times[dated_rows]) == 0:
        return False
    sorted_rows = dated_rows[times[dated_rows].argsort(kind="stable")]
    pair_starts = np.arange(len(sorted_rows) - 1)
    return _neighbours_agree(y, sorted_rows, pair_starts, MIN_EXCESS_TAU_IN_TIME, rng)


def groups_agree(y: Floats, groups: Ints) -> bool:
    """Tell whether rows of one group have far more similar rankings than other rows.

    `y` has the shape (n_samples, n_labels), and `groups` has (n_samples,).
    """
    rng = np.random.default_rng(0)
    sorted_rows = groups.argsort(kind="stable")
    next_is_in_same_group = np.diff(groups[sorted_rows]) == 0
    pair_starts = np.flatnonzero(next_is_in_same_group)
    return _neighbours_agree(y, sorted_rows, pair_starts, MIN_EXCESS_TAU_IN_GROUPS, rng)


def _neighbours_agree(
    y: Floats, sorted_rows: Ints, pair_starts: Ints, min_excess: float, rng: np.random.Generator
) -> bool:
    """Tell whether neighbours have a higher mean tau than random pairs, and beyond chance.

    For each i in `pair_starts`, the rows `sorted_rows[i]` and `sorted_rows[i + 1]` are neighbours.
    """
    starts = rng.permutation(pair_starts)[:MAX_SAMPLED_PAIRS]
    labels = rng.permutation(y.shape[1])[:MAX_SAMPLED_LABELS]
    neighbour_taus = _kendall_taus(y, labels, sorted_rows[starts], sorted_rows[starts + 1])

    repeated_starts = np.tile(starts, N_RANDOM_PARTNERS)
    # Offsets start at 1, so that no row is paired with itself.
    offsets = rng.integers(1, len(sorted_rows), size=len(repeated_starts))
    random_partners = sorted_rows[(repeated_starts + offsets) % len(sorted_rows)]
    random_taus = _kendall_taus(y, labels, sorted_rows[repeated_starts], random_partners)

    if min(len(neighbour_taus), len(random_taus)) < MIN_PAIRS:
        return False
    excess = neighbour_taus.mean() - random_taus.mean()
    standard_error = random_taus.std() * np.sqrt(1 / len(neighbour_taus) + 1 / len(random_taus))
    return bool(excess >= min_excess and excess > MIN_Z_SCORE * standard_error)


def _kendall_taus(y: Floats, labels: Ints, rows: Ints, partners: Ints) -> Floats:
    """Return Kendall's tau-b between each row and its partner, leaving out the undefined ones."""
    row_signs = _pair_signs(y, rows, labels)
    partner_signs = _pair_signs(y, partners, labels)
    is_unobserved = np.isnan(row_signs) | np.isnan(partner_signs)
    row_signs[is_unobserved] = 0
    partner_signs[is_unobserved] = 0
    agreements = (row_signs * partner_signs).sum(axis=1)
    norms = np.sqrt(np.abs(row_signs).sum(axis=1) * np.abs(partner_signs).sum(axis=1))
    is_defined = norms > 0
    return np.asarray(agreements[is_defined] / norms[is_defined])


def _pair_signs(y: Floats, rows: Ints, labels: Ints) -> Floats:
    """Return -1, 0, 1 or NaN for the order of each pair of labels, of shape (n_rows, n_pairs)."""
    first, second = np.triu_indices(len(labels), 1)
    positions = y[np.ix_(rows, labels)]
    return np.asarray(np.sign(positions[:, first] - positions[:, second]))
