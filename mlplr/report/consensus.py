"""The consensus ranking of a whole dataset, which `mlplr inspect` shows.

`y` holds each label's position, of shape (n_samples, n_labels), with NaN for an unobserved label.
"""

import numpy as np

from mlplr._arrays import Floats, Mask, in_blocks
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.duels import Duels, are_duels, bradley_terry
from mlplr.rankings.pairs import expected_wins, pair_differences
from mlplr.rankings.positions import scores_to_ranks


def mean_borda_votes(y: Floats) -> Floats:
    """Return each label's mean Borda votes, of shape (n_labels,). The best label has the most.

    For duels, these are the votes that a Bradley-Terry model expects in a ranking of all labels.
    """
    if are_duels(y):
        utilities = bradley_terry(Duels.from_positions(y))
        return np.asarray(1 + expected_wins(pair_differences(utilities[None]), len(utilities))[0])
    # Summing a block of rows at a time saves memory on a large dataset.
    block_totals = in_blocks(lambda block: borda_votes(block).sum(axis=0, keepdims=True), y)
    votes: Floats = block_totals.sum(axis=0) / len(y)
    return votes


def consensus_ranking(y: Floats, votes: Floats) -> Floats:
    """Return the consensus positions, of shape (1, n_labels), given the mean Borda `votes`.

    With unobserved labels the votes say little, since labels meet different opponents. A label then
    precedes those that it beats in a pairwise majority, and the votes decide only the rest.
    The votes of duels already allow for the opponents.
    """
    votes = votes.round(9)  # Otherwise the order of summation could split a tie.
    if np.isfinite(y).all() or are_duels(y):
        return np.asarray(scores_to_ranks([votes]))
    beats = _acyclic_majorities(y)
    positions = np.full(len(votes), np.nan)
    is_placed = np.zeros(len(votes), dtype=bool)
    while not is_placed.all():
        is_beaten = beats[~is_placed].any(axis=0)
        is_candidate = ~is_placed & ~is_beaten
        is_next = is_candidate & (votes == votes[is_candidate].max())
        positions[is_next] = is_placed.sum() + 1
        is_placed |= is_next
    return positions[None]


def _acyclic_majorities(y: Floats) -> Mask:
    """Return a mask of shape (n_labels, n_labels): whether label i beats j more often than not.

    Majorities that form a cycle contradict each other, and are left out.
    """
    from scipy.sparse.csgraph import connected_components

    n_labels = y.shape[1]
    wins = np.zeros((n_labels, n_labels), dtype=np.int64)
    for label in range(n_labels):
        rows_with_label = y[np.isfinite(y[:, label])]
        wins[label] = (rows_with_label[:, [label]] < rows_with_label).sum(axis=0)
    has_majority = wins > wins.T
    # The labels on a cycle are in the same strongly connected component.
    _, component = connected_components(has_majority, connection="strong")
    beats: Mask = has_majority & (component[:, None] != component)
    return beats
