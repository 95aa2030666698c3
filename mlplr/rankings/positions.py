"""The rank convention, and conversions between scores and the ways of numbering positions.

`y[i, j]` is the position of label j in row i, and 1 is best. Equal numbers are ties, and NaN is an
unobserved label. Scores run the other way: higher is better. Every array here has the shape
(n_samples, n_labels).
"""

from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.io.frames import as_pandas
from mlplr.rankings.validation import as_numbers


def scores_to_ranks(scores: Any) -> Any:
    """Convert higher-is-better scores to the positions that rankers and metrics take as `y`.

    Parameters
    ----------
    scores : array-like or DataFrame of shape (n_samples, n_labels)
        Each label's score in each row, with NaN for an unobserved label. For costs, where lower
        is better, pass ``-costs``.

    Returns
    -------
    y : ndarray or DataFrame of shape (n_samples, n_labels)
        Each label's position in its row, as a float. 1 is best, equal scores share a position
        (1, 2, 2, 3), and NaN stays NaN. A DataFrame gives a DataFrame with the same index and
        columns.

    Examples
    --------
    >>> import numpy as np
    >>> from mlplr import scores_to_ranks
    >>> scores_to_ranks([[0.2, 0.9, 0.5], [7, np.nan, 7]])
    array([[ 3.,  1.,  2.],
           [ 1., nan,  1.]])
    """
    scores = as_pandas(scores)
    positions = dense_positions(-as_numbers(scores, "scores"))
    if isinstance(scores, pd.DataFrame):
        return pd.DataFrame(positions, scores.index, scores.columns)
    return positions


def dense_positions(y: Floats) -> Floats:
    """Renumber each row's observed labels so that no position is skipped: 1, 2, 2, 3."""
    return _rank_rows(y, "dense")


def mean_positions(y: Floats) -> Floats:
    """Renumber each row's observed labels so that ties share their mean: 1, 2.5, 2.5, 4."""
    return _rank_rows(y, "average")


def strict_positions(scores: Floats) -> Ints:
    """Return positions from 1 without ties. Of equal scores, the earlier label comes first."""
    orderings = np.argsort(-scores, axis=1, kind="stable")
    return orderings.argsort(axis=1) + 1


def _rank_rows(values: Floats, tie_method: str) -> Floats:
    ranks = pd.DataFrame(values).rank(axis=1, method=tie_method)
    return np.array(ranks, dtype=np.float64, order="C")
