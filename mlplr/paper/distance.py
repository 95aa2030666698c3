"""Measure how far our scores lie from the published ones.

A *cell* is one method's score on one dataset. A *repeat* is one round of repeated cross-validation.
"""

from dataclasses import dataclass

import pandas as pd

from mlplr.analysis.published import PUBLISHED_DECIMALS, match_with_published, published_table
from mlplr.analysis.scores import scores_by_repeat


@dataclass(frozen=True)
class Distance:
    """How two score tables differ, over the cells that both hold.

    cells: the number of those cells.
    mean: the mean absolute difference.
    r: Pearson's correlation, or NaN for fewer than three cells.
    largest: the largest absolute difference, which is that of `method` on `dataset`.
    """

    cells: int
    mean: float
    r: float
    largest: float
    dataset: str
    method: str


def table_distance(ours: pd.DataFrame, theirs: pd.DataFrame) -> Distance | None:
    """Compare two tables of shape (n_datasets, n_methods). Return None if they share no cell."""
    pairs = match_with_published(ours, theirs)
    if pairs.empty:
        return None
    differences = (pairs["ours"] - pairs["published"]).abs()
    correlation = pairs.corr(min_periods=3).loc["ours", "published"]
    dataset, method = differences.idxmax()
    return Distance(len(pairs), differences.mean(), correlation, differences.max(), dataset, method)


def ranges_over_repeats(results: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each cell of the paper's Table 2 that has at least two repeats.

    The columns are the `min`, `mean`, `max` and `count` of our repeats, the `published` tau, and
    whether that lies `outside` our range.
    """
    tau_by_repeat = {
        repeat: scores.table.stack() for repeat, scores in scores_by_repeat(results).items()
    }
    cells = pd.DataFrame(tau_by_repeat).agg(["min", "mean", "max", "count"], axis=1)
    cells = cells.assign(published=published_table("table2").stack()).dropna()
    cells = cells[cells["count"] > 1]
    lowest = cells["min"].round(PUBLISHED_DECIMALS)
    highest = cells["max"].round(PUBLISHED_DECIMALS)
    return cells.assign(outside=~cells["published"].between(lowest, highest))
