"""Grow the label ranking tree (LRT), whose splits minimise the disagreement on pairs of labels.

If w of a node's rows order a pair one way (wins) and l rows the other (losses), the pair's
disagreement is w * l / (w + l).
"""

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr._jit import kernel
from mlplr.learners.forest.trees import LEAF

# Splits whose disagreements differ by less than this are equal, and the first one found is kept.
TOLERANCE = 1e-9


@kernel
def grow_tree(
    sorted_values: Floats, sorted_rows: Ints, y: Floats, pairs: Ints, min_split: int
) -> tuple[Ints, Floats, Ints, Ints]:
    """Return each node's feature, threshold and left child, breadth first, and each row's leaf.

    ``sorted_rows[f]`` lists the rows by the value of feature f, and ``sorted_values[f]`` those
    values. Both have the shape (n_features, n_samples), and are rearranged in place. A node owns
    the same span of every such list, and a split keeps the spans sorted, so nothing is sorted
    twice. `pairs`, of shape (n_pairs, 2), lists the pairs of labels.
    """
    n_samples = len(y)
    n_features = len(sorted_values)
    max_nodes = 2 * n_samples
    feature = np.zeros(max_nodes, np.intp)
    threshold = np.zeros(max_nodes)
    left_child = np.zeros(max_nodes, np.intp)  # The right child is the next node.
    start = np.zeros(max_nodes, np.intp)
    stop = np.zeros(max_nodes, np.intp)
    leaf_of_row = np.zeros(n_samples, np.intp)
    goes_left = np.zeros(n_samples, np.bool_)  # working memory for `_partition`

    stop[0] = n_samples
    n_nodes = 1
    node = 0
    while node < n_nodes:
        rows = sorted_rows[:, start[node] : stop[node]]
        values = sorted_values[:, start[node] : stop[node]]
        best_feature = LEAF
        n_left = 0
        if rows.shape[1] >= min_split and n_features > 0:
            best_feature, n_left = _best_split(values, rows, y, pairs)
        feature[node] = best_feature

        if best_feature == LEAF:
            for row in rows[:1].flat:  # Unlike rows[0], this works if there are no features.
                leaf_of_row[row] = node
        else:
            below, above = values[best_feature, n_left - 1], values[best_feature, n_left]
            middle = (below + above) / 2  # Between adjacent floats it may round up.
            threshold[node] = middle if middle < above else below
            left, right = n_nodes, n_nodes + 1
            n_nodes += 2
            left_child[node] = left
            start[left] = start[node]
            stop[left] = start[right] = start[node] + n_left
            stop[right] = stop[node]
            _partition(values, rows, best_feature, n_left, goes_left)
        node += 1
    return feature[:n_nodes], threshold[:n_nodes], left_child[:n_nodes], leaf_of_row


@kernel
def _best_split(
    sorted_values: Floats, sorted_rows: Ints, y: Floats, pairs: Ints
) -> tuple[int, int]:
    """Return the best split's feature and the size of its left child, or LEAF if no split helps."""
    first, second, wins, losses = _contested_pairs(y, sorted_rows[0], pairs)
    n_pairs = len(first)
    if not n_pairs:
        return LEAF, 0

    best_feature = LEAF
    best_n_left = 0
    cost_without_split = _split_cost(wins, losses, wins, losses)  # All rows go left.
    cost_to_beat = cost_without_split - TOLERANCE
    for feature in range(len(sorted_values)):
        values = sorted_values[feature]
        rows = sorted_rows[feature]
        left_wins = np.zeros(n_pairs)
        left_losses = np.zeros(n_pairs)
        for n_left in range(1, len(rows)):
            row = rows[n_left - 1]
            for pair in range(n_pairs):
                # A tie or a NaN fails both comparisons.
                left_wins[pair] += y[row, first[pair]] < y[row, second[pair]]
                left_losses[pair] += y[row, first[pair]] > y[row, second[pair]]
            if values[n_left - 1] < values[n_left]:
                cost = _split_cost(left_wins, left_losses, wins, losses)
                if cost < cost_to_beat:
                    best_feature = feature
                    best_n_left = n_left
                    cost_to_beat = cost - TOLERANCE
    return best_feature, best_n_left


@kernel
def _contested_pairs(y: Floats, rows: Ints, pairs: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the two labels, the wins and the losses of each pair that `rows` order both ways.

    No other pair affects a split.
    """
    # Unsigned indices spare the caller's inner loop a test for negative ones.
    first = np.empty(len(pairs), np.uintp)
    second = np.empty(len(pairs), np.uintp)
    wins = np.zeros(len(pairs))
    losses = np.zeros(len(pairs))
    n_kept = 0
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        n_wins = n_losses = 0
        for row in rows:
            n_wins += y[row, a] < y[row, b]
            n_losses += y[row, a] > y[row, b]
        if n_wins and n_losses:
            first[n_kept], second[n_kept] = a, b
            wins[n_kept], losses[n_kept] = n_wins, n_losses
            n_kept += 1
    return first[:n_kept], second[:n_kept], wins[:n_kept], losses[:n_kept]


@kernel
def _split_cost(left_wins: Floats, left_losses: Floats, wins: Floats, losses: Floats) -> float:
    """Return the disagreement within both children, summed over the pairs."""
    cost = 0.0
    for pair in range(len(wins)):
        left = _disagreement(left_wins[pair], left_losses[pair])
        right = _disagreement(wins[pair] - left_wins[pair], losses[pair] - left_losses[pair])
        cost += left + right
    return cost


@kernel
def _disagreement(n_wins: float, n_losses: float) -> float:
    return n_wins * n_losses / max(n_wins + n_losses, 1.0)


@kernel
def _partition(
    sorted_values: Floats, sorted_rows: Ints, split_feature: int, n_left: int, goes_left: Mask
) -> None:
    """Move the left child's rows to the front of every feature's list, and keep their order."""
    for index, row in enumerate(sorted_rows[split_feature]):
        goes_left[row] = index < n_left
    for feature in range(len(sorted_rows)):
        old_values = sorted_values[feature].copy()
        old_rows = sorted_rows[feature].copy()
        next_left = 0
        next_right = n_left
        for index, row in enumerate(old_rows):
            # There is no branch on the side, which the processor could not predict.
            destination = next_left if goes_left[row] else next_right
            sorted_rows[feature, destination] = row
            sorted_values[feature, destination] = old_values[index]
            next_left += goes_left[row]
            next_right += not goes_left[row]
