"""`PlackettLuceRanker`: a Plackett-Luce model of the nearest rankings, the method IB-PL."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.learners.plackett_luce import fit_strengths
from mlplr.rankers.base.instance_based import InstanceBasedRanker


class PlackettLuceRanker(InstanceBasedRanker):
    """Instance-based Plackett-Luce (IB-PL): a local model of the nearest training rankings.

    For each new row, a Plackett-Luce model is fitted to the rankings of its nearest neighbours [1]_
    by minorisation-maximisation [2]_. A label's score is the logarithm of its strength in that
    model.

    Parameters
    ----------
    neighbors : int or None, default=None
        The number of neighbours, from 1 up. They all weigh the same, and a number beyond that of
        the training rows means all of them. None chooses the best of 5, 10, 15 and 20, by
        leave-one-out Kendall's tau on at most 1,000 rows. With `groups` or `times`, whole folds are
        left out.

    Attributes
    ----------
    neighbors_ : int
        The number of neighbours in use.
    points_ : ndarray of shape (n_stored_rows, n_preprocessed_features)
        The standardised features of the training rows that order at least one pair of labels.
    positions_ : ndarray of shape (n_stored_rows, n_labels)
        Their rankings. Tied labels share their mean position.

    Notes
    -----
    This implementation was written without the paper's full text. The neighbours are found as in
    `NeighborsRanker`, and the model holds its training rows.

    Each local fit takes 50 steps. A pseudo-count of 0.1 wins keeps the log-strength of a label that
    is always last finite. Ties follow Breslow's rule, and an unobserved label is not in the draw.

    References
    ----------
    .. [1] W. Cheng, K. Dembczynski and E. Huellermeier, "Label ranking methods based on the
           Plackett-Luce model", ICML, 215-222, 2010.
    .. [2] D. R. Hunter, "MM algorithms for generalized Bradley-Terry models", The Annals of
           Statistics, 32(1), 384-406, 2004.

    Examples
    --------
    >>> from mlplr import PlackettLuceRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = PlackettLuceRanker(neighbors=10).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"neighbors": (None, 40, 80)}
    _neighbor_counts = (5, 10, 15, 20)

    def _aggregate(self, distances: Floats, indices: Ints, *, approximate: bool) -> Floats:
        # `fit_strengths` takes integers. Rounding down keeps order and ties, and NaN becomes 0.
        positions = np.nan_to_num(self.positions_).astype(np.int32)
        return np.log(fit_strengths(positions, np.ascontiguousarray(indices)))
