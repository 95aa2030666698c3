"""Cut points that turn a numeric attribute into bins. A value on a cut falls in the lower bin."""

import numpy as np
from scipy.special import xlogy

from mlplr._arrays import Floats, Ints


def binned(X: Floats, cuts: list[Floats]) -> Ints:
    bins = np.empty(X.shape, np.int32)
    for attribute, edges in enumerate(cuts):
        bins[:, attribute] = np.searchsorted(edges, X[:, attribute])
    return bins


def equal_width_cuts(values: Floats, bins: int) -> Floats:
    low, high = values.min(), values.max()
    return np.linspace(low, high, bins + 1)[1:-1] if low < high else np.empty(0)


def minimum_entropy_cuts(values: Floats, classes: Ints) -> Floats:
    """Cut where the classes' entropy is least, and again in each part (Fayyad and Irani 1993).

    A part is left whole unless the cut shortens the description of its classes.
    """
    order = values.argsort(kind="stable")
    parts, cuts = [(values[order], classes[order])], []
    while parts:
        values, classes = parts.pop()
        if size := _accepted_cut(values, classes):
            cuts.append((values[size - 1] + values[size]) / 2)
            parts += [(values[:size], classes[:size]), (values[size:], classes[size:])]
    return np.sort(cuts)


def _accepted_cut(values: Floats, classes: Ints) -> int:
    """How many of the sorted rows lie below the best cut, or 0 if it is not worth its cost."""
    sizes = np.flatnonzero(values[:-1] < values[1:]) + 1
    if not len(sizes):
        return 0
    rows = len(values)
    below, kinds_below = _prefix_information(classes)
    above, kinds_above = _prefix_information(classes[::-1])
    # Rounded, so that of equally good cuts the lowest wins.
    left = int(sizes[(below[sizes] + above[rows - sizes]).round(8).argmin()])
    right, kinds = rows - left, kinds_below[rows]
    gain = below[rows] - below[left] - above[right]
    cost = (
        np.log(rows - 1)
        + (kinds * np.log(3) + np.log1p(-2 * 3.0**-kinds))  # log(3^kinds - 2), without overflow
        - kinds * below[rows] / rows
        + kinds_below[left] * below[left] / left
        + kinds_above[right] * above[right] / right
    )
    return left if kinds > 1 and gain > cost else 0


def _prefix_information(classes: Ints) -> tuple[Floats, Ints]:
    """For the first n rows, from n = 0: n times their entropy, and how many classes they hold."""
    order = classes.argsort(kind="stable")
    seen = np.empty(len(classes))  # earlier rows of the same class
    seen[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    sizes = np.arange(1, len(classes) + 1)
    information = xlogy(sizes, sizes) - np.cumsum(xlogy(seen + 1, seen + 1) - xlogy(seen, seen))
    return np.append(0, information), np.append(0, np.cumsum(seen == 0))
