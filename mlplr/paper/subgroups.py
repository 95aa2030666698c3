"""Subgroup discovery (Kloesgen 2002), to find the type of dataset on which LA and CA rank best.

LA and CA are the best two MLPs of Ribeiro et al. (2012), whose Table 1 describes the datasets. A
subgroup is the set of datasets that meet one condition on that table, such as `attributes >= 13`.
The paper names no quality measure, so we use the z-score of the subgroup's mean rank.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from mlplr.analysis.published import BEST_APPROACHES, published_table
from mlplr.analysis.scores import Scores

# Qualities are rounded for sorting, so that floating-point error does not reorder equal ones.
_QUALITY_DECIMALS = 9


@dataclass(frozen=True)
class Subgroup:
    """The datasets that meet a condition, and the mean rank of LA and CA on them and on all."""

    condition: str
    datasets: list[str]
    mean_rank: float
    overall_mean_rank: float
    quality: float


def find_subgroups(scores: Scores) -> list[Subgroup]:
    """Return the subgroup of every condition on one column of Table 1, the best first.

    There is none if LA and CA have the same mean rank on every dataset.
    """
    table1 = published_table("table1")
    approach_ranks = scores.ranks.reindex(index=table1.index, columns=BEST_APPROACHES).dropna()
    ranks = approach_ranks.mean(axis=1)
    if ranks.nunique() < 2:
        return []
    subgroups = []
    for condition, is_member in _conditions(table1.loc[ranks.index]):
        if not is_member.all():
            subgroups.append(_subgroup(condition, ranks[is_member], ranks))
    return sorted(subgroups, key=lambda subgroup: -round(subgroup.quality, _QUALITY_DECIMALS))


def _conditions(table1: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Yield each condition as text, with a mask of shape (n_datasets,) of those that meet it."""
    for name, column in table1.items():
        for value in sorted(column.unique()):
            if isinstance(value, str):
                yield f"{name} = {value}", column == value
            else:
                yield f"{name} >= {value}", column >= value
                yield f"{name} <= {value}", column <= value


def _subgroup(condition: str, member_ranks: pd.Series, all_ranks: pd.Series) -> Subgroup:
    mean_rank = member_ranks.mean()
    overall_mean_rank = all_ranks.mean()
    improvement = overall_mean_rank - mean_rank
    quality = math.sqrt(len(member_ranks)) * improvement / all_ranks.std(ddof=0)
    return Subgroup(condition, list(member_ranks.index), mean_rank, overall_mean_rank, quality)
