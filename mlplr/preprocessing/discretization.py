"""Find the cut points that turn a numeric feature into bins, which include their upper cut."""

import numpy as np
from scipy.special import xlogy

from mlplr._arrays import Floats, Ints


def bin_indices(X: Floats, cuts: list[Floats]) -> Ints:
    """Return each value's bin, of shape (n_samples, n_features), given each feature's cuts."""
    bins = np.empty(X.shape, np.int32)
    for feature, feature_cuts in enumerate(cuts):
        bins[:, feature] = np.searchsorted(feature_cuts, X[:, feature])
    return bins


def equal_width_cuts(values: Floats, n_bins: int) -> Floats:
    """Return the cuts between bins of equal width, of shape (n_bins - 1,).

    A constant feature has no cuts.
    """
    low, high = values.min(), values.max()
    if low < high:
        return np.linspace(low, high, n_bins + 1)[1:-1]
    return np.empty(0)


def minimum_entropy_cuts(values: Floats, classes: Ints) -> Floats:
    """Return the sorted cuts of Fayyad and Irani's (1993) method. Both arrays are (n_samples,).

    It cuts where the entropy of the classes is lowest, and then again in each part. A part is left
    whole unless the cut passes the minimum description length (MDL) criterion.
    """
    order = values.argsort(kind="stable")
    parts = [(values[order], classes[order])]
    cuts = []
    while parts:
        values, classes = parts.pop()
        n_left = _best_cut(values, classes)
        if n_left:
            cuts.append((values[n_left - 1] + values[n_left]) / 2)
            parts.append((values[:n_left], classes[:n_left]))
            parts.append((values[n_left:], classes[n_left:]))
    return np.sort(cuts)


def _best_cut(values: Floats, classes: Ints) -> int:
    """Return how many of the sorted rows lie left of the best cut, or 0 if MDL rejects it."""
    candidates = np.flatnonzero(values[:-1] < values[1:]) + 1
    if not len(candidates):
        return 0
    n_samples = len(values)
    left_information, n_left_classes = _prefix_information(classes)
    right_information, n_right_classes = _prefix_information(classes[::-1])
    information_after = left_information[candidates] + right_information[n_samples - candidates]
    # Rounding hides floating-point noise, so that the lowest of equally good cuts wins.
    n_left = int(candidates[information_after.round(8).argmin()])
    n_right = n_samples - n_left

    information = left_information[n_samples]
    n_classes = n_left_classes[n_samples]
    gain = information - left_information[n_left] - right_information[n_right]
    # Both sides of Fayyad and Irani's criterion are multiplied by `n_samples` here.
    # `class_cost` is log(3**n_classes - 2), in a form that does not overflow.
    class_cost = n_classes * np.log(3) + np.log1p(-2 * 3.0**-n_classes)
    description_length = (
        np.log(n_samples - 1)
        + class_cost
        - n_classes * information / n_samples
        + n_left_classes[n_left] * left_information[n_left] / n_left
        + n_right_classes[n_right] * right_information[n_right] / n_right
    )
    return n_left if n_classes > 1 and gain > description_length else 0


def _prefix_information(classes: Ints) -> tuple[Floats, Ints]:
    """Return the information and the number of classes of the first n rows, from n = 0 to all.

    The information is n times the entropy: n log n, minus c log c for the count c of each class.
    """
    order = classes.argsort(kind="stable")
    sorted_classes = classes[order]
    n_earlier = np.empty(len(classes))  # for each row, the earlier rows of its class
    n_earlier[order] = np.arange(len(classes)) - np.searchsorted(sorted_classes, sorted_classes)

    # Each row raises the count of its class by one.
    increments = xlogy(n_earlier + 1, n_earlier + 1) - xlogy(n_earlier, n_earlier)
    lengths = np.arange(1, len(classes) + 1)
    information = xlogy(lengths, lengths) - np.cumsum(increments)
    n_classes = np.cumsum(n_earlier == 0)
    return np.append(0, information), np.append(0, n_classes)
