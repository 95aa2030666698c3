"""Published figures, and how far ours lie from them.

"The paper" is Ribeiro, Duivesteijn, Soares and Knobbe, "Multilayer Perceptron for Label Ranking",
ICANN 2012. The figures for dropped labels are from Table 2 of Cheng, Huehn and Huellermeier, ICML
2009, as transcribed in scikit-lr. Those for ASlib are 1 - gap closed, from the stored results of
Run2Survive (Tornede, Wever, Werner, Mohr and Huellermeier, ACML 2020). Those for partial
label ranking are tau_x: IBPLR's from Alfaro, Aledo and Gamez 2021 as transcribed in scikit-lr, and
the others from the stored results of MORE-PLR (Thies et al.). The rest are Kendall tau, and name a
source in each row.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import pandas as pd

from mlplr.analysis.scores import by_cell, finished, gap_closed
from mlplr.results.method_names import objective_of, split_method_name

APPROACHES = ["GA", "LA", "CA", "WSGA", "SSGA", "IWSGA"]
BEST_APPROACHES = ["CA", "LA"]
RIVALS = ["EW", "ME", "CC", "IBLR", "LRT"]
YEAST = ["cold", "diau", "dtt", "heat", "spo"]


@cache
def published(
    name: Literal["table1", "table2", "table3", "dropped-labels", "best", "means", "aslib", "plr"],
) -> pd.DataFrame:
    with (files("mlplr.analysis") / "data" / f"{name}.csv").open("rb") as stream:
        return pd.read_csv(stream, index_col=0)


@cache
def published_scores() -> pd.DataFrame:
    """Datasets x methods, under our names for the methods."""
    tables = [published("table2"), published("table3")[RIVALS], published("dropped-labels")]
    return pd.concat(tables, axis=1)


def drops_labels(method: str) -> bool:
    """Return whether a method trains on fewer labels than the published best figures did."""
    return bool(split_method_name(method)[1].get("drop_labels"))


def counterparts(method: str) -> pd.DataFrame:
    """The published columns that a method answers to: its own, or all at its rate of dropping."""
    base, settings = split_method_name(method)
    figures = published_scores()
    if rate := settings.get("drop_labels"):
        return figures.filter(like=f"(drop_labels={rate})")
    return figures.filter(items=[base])


def collections() -> dict[str, list[str]]:
    """The sets of datasets over which means are quoted."""
    sizes = published("table1")["instances"]
    return {
        "the paper's 16 datasets": list(sizes.index),
        "the 10 datasets under 1,000 rows": small_datasets(sizes.index),
        "the 5 yeast datasets": YEAST,
    }


def plr_collections() -> dict[str, list[str]]:
    names = published("plr").index
    large = ["plr-blocks", "plr-letter", "plr-pendigits", "plr-satimage", "plr-segment"]
    return {
        "the 15 datasets with ties": list(names),
        "the 10 of them under 1,500 rows": list(names.drop(large)),
    }


def dataset_groups() -> dict[str, list[str]]:
    """The catalogue's groups, each of which has a table of figures."""
    tables = {"paper": published("table1"), "plr": published("plr"), "aslib": published("aslib")}
    return {"yeast": YEAST} | {group: list(table.index) for group, table in tables.items()}


def default_metric(datasets: Iterable[str], methods: Iterable[str]) -> str:
    """The objective that all methods were given, or else the metric of the datasets' benchmark."""
    objectives = {objective_of(split_method_name(method)[1]) for method in methods}
    if len(objectives) == 1 and objectives != {"tau"}:
        return objectives.pop()
    return "tau_x" if set(datasets) <= set(published("plr").index) else "tau"


def small_datasets(names: Iterable[str]) -> list[str]:
    sizes = published("table1")["instances"]
    return [name for name in names if sizes.get(name, math.inf) < 1000]


def pair_cells(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """The columns `ours` and `published`, for each dataset and method that both tables hold."""
    theirs = theirs.reindex(index=ours.index, columns=ours.columns)
    return pd.DataFrame({"ours": ours.stack(), "published": theirs.stack()}).dropna()


@dataclass(frozen=True)
class Distance:
    """Absolute differences from published figures; `dataset` and `method` locate the largest."""

    cells: int
    mean: float
    r: float
    largest: float
    dataset: str
    method: str


def distance(ours: pd.DataFrame, theirs: pd.DataFrame) -> Distance | None:
    pairs = pair_cells(ours, theirs)
    if pairs.empty:
        return None
    gaps = (pairs["ours"] - pairs["published"]).abs()
    r = pairs.corr(min_periods=3).loc["ours", "published"]
    return Distance(len(pairs), gaps.mean(), r, gaps.max(), *gaps.idxmax())


def gap_left_by_fold(results: pd.DataFrame) -> pd.DataFrame:
    """Scenarios x methods: 1 - gap closed as Run2Survive has it, the mean of each fold's ratio."""
    comparable = [method for method in results["method"].unique() if not drops_labels(method)]
    is_scenario = results["dataset"].isin(published("aslib").index)
    rows = finished(results[is_scenario & results["method"].isin(comparable)])
    return by_cell(rows.assign(left=1 - gap_closed(rows)), "left", "mean").dropna(how="all")
