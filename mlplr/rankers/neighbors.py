"""`NeighborsRanker`: instance-based label ranking, the method IBLR."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.learners.neighbors import GRID
from mlplr.rankers.base.instance_based import InstanceBasedRanker
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes

# The farthest neighbour has no weight, so 2 neighbours are the same as 1.
NEIGHBOR_COUNTS = (1, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320)
# Distances that differ by no more than this may differ only because the features were rounded.
DISTANCE_TOLERANCE = 4 * GRID


class NeighborsRanker(InstanceBasedRanker):
    """Instance-based label ranking (IBLR): the weighted consensus of the nearest training rows.

    The consensus is a Borda count. The weights fall linearly with the Euclidean distance, from 1
    for the nearest neighbour to 0 for the farthest.

    Parameters
    ----------
    neighbors : int or None, default=None
        The number of neighbours, from 1 up. More give smoother predictions, and a number beyond
        that of the training rows means all of them. None chooses the best of 15 values from 1 to
        320, by leave-one-out Kendall's tau on at most 1,000 rows. With `groups` or `times`, whole
        folds are left out.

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
    This implementation was written without the full text of the paper [1]_. Its distance, the
    Euclidean one on z-scores, was chosen because it matches the published scores on the small
    datasets better than scaling by the range does. Agreement with those is therefore no independent
    evidence for it.

    If all the neighbours are equally near, they weigh the same. Features are rounded to multiples
    of ``2 ** -18`` standard deviations, so that rounding errors do not decide which of two equally
    near rows is found. A row that orders no pair of labels is never a neighbour.

    In a ranking of m of the k labels, position i gets ``(m - i + 1) * (k + 1) / (m + 1)`` Borda
    votes, and an unobserved label gets ``(k + 1) / 2``. Tied labels share their mean position, and
    the ranking's weight is multiplied by ``m / k``. Each incomplete ranking is then completed so as
    to lie nearest the consensus, and the votes are counted again until the order stops changing, at
    most 5 times. The choice of `neighbors` uses the first count only.

    The model holds its training rows. With more than a few features it compares each new row with
    all of them, so the time to predict grows with both numbers of rows.

    References
    ----------
    .. [1] W. Cheng, J. Huehn and E. Huellermeier, "Decision tree and instance-based learning for
           label ranking", ICML, 161-168, 2009.

    Examples
    --------
    >>> from mlplr import NeighborsRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = NeighborsRanker(neighbors=5).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"neighbors": (None, 5, 20, 80)}
    _neighbor_counts = NEIGHBOR_COUNTS

    def _aggregate(self, distances: Floats, indices: Ints, *, approximate: bool) -> Floats:
        n_samples, n_neighbors = indices.shape
        weights = _distance_weights(distances)
        # Once the arrays are flattened, each row's neighbours lie between two of these bounds.
        bounds = np.arange(n_samples + 1) * n_neighbors
        # A recount fills in incomplete rankings from the consensus so far, and counts again.
        max_recounts = 0 if approximate else MAX_RECOUNTS
        return consensus_votes(
            self.positions_, indices.ravel(), weights.ravel(), bounds, max_recounts
        )


def _distance_weights(distances: Floats) -> Floats:
    """Return weights from 1 for each row's nearest neighbour down to 0 for its farthest.

    They have the shape (n_samples, n_neighbors). Neighbours that are all equally near all get 1.
    """
    nearest = distances[:, :1]
    farthest = distances[:, -1:]
    spread = farthest - nearest
    weights = np.ones(distances.shape)
    np.divide(farthest - distances, spread, out=weights, where=spread > DISTANCE_TOLERANCE)
    return weights
