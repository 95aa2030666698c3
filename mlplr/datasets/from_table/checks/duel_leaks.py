"""Find the features of duels that tell how each one ended, such as `a_won` or both sides' goals.

Such columns speak of the first and the second side, whichever labels those are, so the rules of
leaks.py miss them. They may also be very good forecasts, so the user is asked about them.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats, Mask
from mlplr.datasets.from_table.checks.leaks import MAX_SAMPLED_ROWS

MIN_AUC = 0.97  # the area under the ROC curve from which a column gives the outcome away
MIN_ROWS_PER_OUTCOME = 8  # With fewer, a column may separate two outcomes by chance.
MIN_ROWS_PER_CATEGORY = 10  # on average. Rarer categories fit any outcomes.
MAX_PAIR_DISTANCE = 10  # For speed, a numeric feature is compared with only this many later ones.


def find_duel_leaks(features: dict[int, NDArray[Any]], outcomes: Floats) -> set[int]:
    """Return the features that tell which side won, or whether one did.

    `features` holds values of shape (n_samples,), keyed by column. `outcomes` is as in `Target`.
    """
    rows = np.flatnonzero(~np.isnan(outcomes))
    rows = rows[:: 1 + len(rows) // MAX_SAMPLED_ROWS]
    table = pd.DataFrame({column: values[rows] for column, values in features.items()})
    if table.empty:
        return set()
    is_tie = outcomes[rows] == 0
    decided = table[~is_tie]
    first_wins = outcomes[rows][~is_tie] > 0

    leaks = _telling_columns(table, is_tie) | _telling_columns(decided, first_wins)
    others = decided.drop(columns=list(leaks)).select_dtypes("number")
    return leaks | _telling_pairs(others, first_wins)


def _telling_columns(table: pd.DataFrame, event: Mask) -> set[int]:
    """Return the columns that tell in which rows `event` happens."""
    numbers = table.select_dtypes("number")
    rates = {
        column: pd.Series(event, table.index).groupby(values).transform("mean")
        for column, values in table.select_dtypes(exclude="number").items()
        if 0 < values.nunique() <= len(table) / MIN_ROWS_PER_CATEGORY
    }
    scores = numbers.join(pd.DataFrame(rates, table.index))
    return set(scores.columns[_separates(scores, event)])


def _telling_pairs(numbers: pd.DataFrame, first_wins: Mask) -> set[int]:
    """Return the columns of each pair in which the winner has the larger value, or the smaller."""
    values = numbers.to_numpy(float)
    columns: set[int] = set()
    for distance in range(1, MAX_PAIR_DISTANCE + 1):
        left = values[:, :-distance]
        right = values[:, distance:]
        # Equal values say nothing, as in a match that went to penalties.
        is_larger = np.select([left > right, left < right], [1, 0], np.nan)
        starts = np.flatnonzero(_separates(pd.DataFrame(is_larger), first_wins))
        columns.update(numbers.columns[starts], numbers.columns[starts + distance])
    return columns


def _separates(scores: pd.DataFrame, event: Mask) -> Mask:
    """Return whether each column is higher where `event` happens than elsewhere, or lower."""
    ranks = scores.rank()
    n_with = ranks.loc[event].count()
    n_without = ranks.loc[~event].count()
    mann_whitney_u = ranks.loc[event].sum() - n_with * (n_with + 1) / 2
    auc = mann_whitney_u / (n_with * n_without)
    has_enough_rows = np.minimum(n_with, n_without) >= MIN_ROWS_PER_OUTCOME
    return np.array(has_enough_rows & (np.maximum(auc, 1 - auc) >= MIN_AUC), dtype=bool)
