"""The rank convention.

`y[i, j]` is the position of label j in row i, and 1 is best. Equal numbers are ties, and NaN is
"not observed". Scores run the other way: higher is better.
"""

from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.io.frames import as_pandas
from mlplr.rankings.validation import (
    as_numbers,
)


def scores_to_ranks(scores: Any) -> Any:
    """Positions from higher-is-better scores. Equal scores tie (1, 2, 2, 3), and NaN stays NaN.

    scores: a row for each case and a column for each label. A DataFrame gives a DataFrame, with
        the same names.
    """
    scores = as_pandas(scores)
    positions = _rank(-as_numbers(scores, "scores"), "dense")
    if isinstance(scores, pd.DataFrame):
        return pd.DataFrame(positions, scores.index, scores.columns)
    return positions


def dense_positions(y: Floats) -> Floats:
    """Positions among each row's observed labels, without holes: 1, 2, 2, 3."""
    return _rank(y, "dense")


def mean_positions(y: Floats) -> Floats:
    """Positions among each row's observed labels, ties sharing their mean: 1, 2.5, 2.5, 4."""
    return _rank(y, "average")


def strict_positions(scores: Floats) -> Ints:
    """Positions 1 to k from higher-is-better scores. Of equal scores the earlier label wins."""
    return np.argsort(-scores, axis=1, kind="stable").argsort(axis=1) + 1


def _rank(values: Floats, ties: str) -> Floats:
    return np.array(pd.DataFrame(values).rank(axis=1, method=ties), dtype=np.float64, order="C")
