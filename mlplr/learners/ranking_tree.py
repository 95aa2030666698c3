"""Grow the label ranking tree, LRT."""

import numpy as np

from mlplr._arrays import Floats, Ints, Mask
from mlplr._jit import kernel

LEAF = -1
# Splits nearer than this in disagreement are equal, and the first one found is kept.
ROUNDING = 1e-9


@kernel
def grow_tree(
    columns: Floats, order: Ints, y: Floats, pairs: Ints, min_split: int
) -> tuple[Ints, Floats, Ints, Ints]:
    """Each node's attribute, threshold and left child, breadth first, and each row's leaf.

    `order[a]` lists the rows by attribute a, and `columns[a]` their values. A node owns the same
    span of every such list, and splitting keeps the spans sorted, so nothing is sorted twice.
    """
    room = 2 * len(y)
    attribute, threshold = np.zeros(room, np.intp), np.zeros(room)
    left_child = np.zeros(room, np.intp)
    start, stop = np.zeros(room, np.intp), np.zeros(room, np.intp)
    stop[0] = len(y)
    goes_left, leaf = np.zeros(len(y), np.bool_), np.zeros(len(y), np.intp)
    node, nodes = -1, 1
    while (node := node + 1) < nodes:
        attribute[node] = LEAF
        rows, values = order[:, start[node] : stop[node]], columns[:, start[node] : stop[node]]
        may_split = rows.shape[1] >= min_split and len(columns)
        best, size = _best_split(values, rows, y, pairs) if may_split else (LEAF, 0)
        if best == LEAF:
            for row in rows[:1].flat:
                leaf[row] = node
            continue
        below, above = values[best, size - 1], values[best, size]
        middle = (below + above) / 2  # Between adjacent floats it may round up.
        attribute[node], threshold[node] = best, middle if middle < above else below
        left_child[node] = nodes
        start[nodes], stop[nodes] = start[node], start[node] + size
        start[nodes + 1], stop[nodes + 1] = start[node] + size, stop[node]
        nodes += 2
        _partition(values, rows, best, size, goes_left)
    return attribute[:nodes], threshold[:nodes], left_child[:nodes], leaf


@kernel
def _best_split(columns: Floats, rows: Ints, y: Floats, pairs: Ints) -> tuple[int, int]:
    """The attribute and the left child's size that disagree least, or LEAF if none helps."""
    first, second, wins, losses = _contested(y, rows[0], pairs)
    if not len(first):
        return LEAF, 0
    best, best_size = LEAF, 0
    least = _split_cost(wins, losses, wins, losses) - ROUNDING  # with every row on the left
    for attribute in range(len(columns)):
        values, ordered = columns[attribute], rows[attribute]
        left_wins, left_losses = np.zeros(len(first)), np.zeros(len(first))
        for size in range(1, len(ordered)):
            row = ordered[size - 1]
            for pair in range(len(first)):
                left_wins[pair] += y[row, first[pair]] < y[row, second[pair]]
                left_losses[pair] += y[row, first[pair]] > y[row, second[pair]]
            if values[size - 1] < values[size]:
                cost = _split_cost(left_wins, left_losses, wins, losses)
                if cost < least:
                    best, best_size, least = attribute, size, cost - ROUNDING
    return best, best_size


@kernel
def _contested(y: Floats, rows: Ints, pairs: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """The pairs that `rows` order both ways, with the counts. No other pair affects a split."""
    # Unsigned indices spare the inner loop a test for negative ones.
    first, second = np.empty(len(pairs), np.uintp), np.empty(len(pairs), np.uintp)
    wins, losses = np.zeros(len(pairs)), np.zeros(len(pairs))
    count = 0
    for pair in range(len(pairs)):
        a, b, won, lost = pairs[pair, 0], pairs[pair, 1], 0, 0
        for row in rows:
            won += y[row, a] < y[row, b]
            lost += y[row, a] > y[row, b]
        if won and lost:
            first[count], second[count], wins[count], losses[count] = a, b, won, lost
            count += 1
    return first[:count], second[:count], wins[:count], losses[:count]


@kernel
def _split_cost(left_wins: Floats, left_losses: Floats, wins: Floats, losses: Floats) -> float:
    cost = 0.0
    for pair in range(len(wins)):
        won, lost = left_wins[pair], left_losses[pair]
        cost += _disagreement(won, lost) + _disagreement(wins[pair] - won, losses[pair] - lost)
    return cost


@kernel
def _disagreement(wins: float, losses: float) -> float:
    return wins * losses / max(wins + losses, 1.0)


@kernel
def _partition(columns: Floats, rows: Ints, attribute: int, size: int, goes_left: Mask) -> None:
    """Move the first `size` rows by `attribute` to the front of every list, keeping their order."""
    for place, row in enumerate(rows[attribute]):
        goes_left[row] = place < size
    for column in range(len(rows)):
        left, right, values = 0, size, columns[column].copy()
        for place, row in enumerate(rows[column].copy()):
            to = left if goes_left[row] else right
            rows[column, to], columns[column, to] = row, values[place]
            left += goes_left[row]
            right += not goes_left[row]
