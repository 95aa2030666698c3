"""Subgroup discovery (Kloesgen 2002): on what kind of dataset do LA and CA rank best?

The paper names no quality measure. This one is the z-score of a subgroup's mean rank.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from mlplr.analysis.published import BEST_APPROACHES, published
from mlplr.analysis.scores import Scores


@dataclass(frozen=True)
class Subgroup:
    condition: str
    datasets: list[str]
    mean_rank: float
    overall_mean_rank: float
    quality: float


def discover(scores: Scores) -> list[Subgroup]:
    """Every condition on one column of the paper's Table 1, the best first."""
    traits = published("table1")
    ranks = scores.ranks.reindex(index=traits.index, columns=BEST_APPROACHES).dropna().mean(axis=1)
    if ranks.nunique() < 2:
        return []
    found = [
        _subgroup(condition, ranks[members], ranks)
        for condition, members in _conditions(traits.loc[ranks.index])
        if not members.all()
    ]
    return sorted(found, key=lambda subgroup: -round(subgroup.quality, 9))


def _conditions(traits: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    for name, column in traits.items():
        for value in sorted(column.unique()):
            if isinstance(value, str):
                yield f"{name} = {value}", column == value
            else:
                yield f"{name} >= {value}", column >= value
                yield f"{name} <= {value}", column <= value


def _subgroup(condition: str, inside: pd.Series, ranks: pd.Series) -> Subgroup:
    quality = math.sqrt(len(inside)) * (ranks.mean() - inside.mean()) / ranks.std(ddof=0)
    return Subgroup(condition, list(inside.index), inside.mean(), ranks.mean(), quality)
