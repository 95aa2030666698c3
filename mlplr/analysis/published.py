"""Published results on the benchmark datasets, read from the CSV files in `data/`.

"The paper" is Ribeiro, Duivesteijn, Soares and Knobbe, "Multilayer Perceptron for Label Ranking",
ICANN 2012. The tables are:

- table1: the paper's Table 1, with the type and the size of each of its 16 datasets.
- table2, table3: Kendall tau, from the paper's Tables 2 and 3.
- best: the best published Kendall tau of each dataset. Each row names its source.
- means: published means of Kendall tau over the paper's datasets. Each row names its source.
- dropped-labels: Kendall tau when some training labels are dropped, from Table 2 of Cheng, Huehn
  and Huellermeier, ICML 2009, as transcribed in scikit-lr.
- aslib: 1 - gap closed on ASlib's algorithm selection scenarios, from the stored results of
  Run2Survive (Tornede, Wever, Werner, Mohr and Huellermeier, ACML 2020).
- plr: tau_x on the datasets of partial label ranking, whose rankings have ties. IBPLR's are from
  Alfaro, Aledo and Gamez 2021, as transcribed in scikit-lr. The others are from the stored results
  of MORE-PLR (Thies et al.).
"""

import math
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

import pandas as pd

from mlplr.analysis.scores import by_dataset_and_method, finished_repeats, gap_closed
from mlplr.results.method_names import objectives_of, split_method_name

PUBLISHED_DECIMALS = 3
# The paper calls its six ways to train a multilayer perceptron "approaches".
APPROACHES = ["GA", "LA", "CA", "WSGA", "SSGA", "IWSGA"]
# Its Table 3 compares the best two with five earlier methods, the rivals.
BEST_APPROACHES = ["CA", "LA"]
RIVALS = ["EW", "ME", "CC", "IBLR", "LRT"]

_YEAST_DATASETS = ["cold", "diau", "dtt", "heat", "spo"]
_LARGE_PLR_DATASETS = ["plr-blocks", "plr-letter", "plr-pendigits", "plr-satimage", "plr-segment"]
_MIN_ROWS_OF_LARGE_DATASET = 1000  # among the paper's datasets


@cache
def published_table(
    name: Literal["table1", "table2", "table3", "dropped-labels", "best", "means", "aslib", "plr"],
) -> pd.DataFrame:
    """Return one published table. Its rows are datasets, except in `means`, which has methods."""
    path = files("mlplr.analysis") / "data" / f"{name}.csv"
    with path.open("rb") as stream:
        return pd.read_csv(stream, index_col=0)


@cache
def published_scores() -> pd.DataFrame:
    """Return published Kendall tau, of shape (n_datasets, n_methods), under our method names."""
    tables = [
        published_table("table2"),
        published_table("table3")[RIVALS],
        published_table("dropped-labels"),
    ]
    return pd.concat(tables, axis=1)


def drops_labels(method: str) -> bool:
    """Return whether a method is trained on rankings from which some labels were removed."""
    _, parameters = split_method_name(method)
    return bool(parameters.get("drop_labels"))


def published_columns_for(method: str) -> pd.DataFrame:
    """Return the columns of `published_scores` with which to compare a method.

    For a method that drops training labels, these are all the columns that drop the same share.
    Otherwise it is the column of the same method, whatever its parameters, if there is one.
    """
    base_name, parameters = split_method_name(method)
    drop_rate = parameters.get("drop_labels")
    if drop_rate:
        return published_scores().filter(like=f"(drop_labels={drop_rate})")
    return published_scores().filter(items=[base_name])


def tau_dataset_sets() -> dict[str, list[str]]:
    """Return the sets of datasets over which means of Kendall tau are quoted, by description."""
    paper_datasets = list(published_table("table1").index)
    return {
        "the paper's 16 datasets": paper_datasets,
        "the 10 datasets under 1,000 rows": small_datasets(paper_datasets),
        "the 5 yeast datasets": _YEAST_DATASETS,
    }


def tau_x_dataset_sets() -> dict[str, list[str]]:
    """Return the sets of datasets over which means of tau_x are quoted, by description."""
    plr_datasets = published_table("plr").index
    return {
        "the 15 datasets with ties": list(plr_datasets),
        "the 10 of them under 1,500 rows": list(plr_datasets.drop(_LARGE_PLR_DATASETS)),
    }


def dataset_groups() -> dict[str, list[str]]:
    """Return the datasets in each group that `--dataset` accepts, such as `paper`."""
    return {
        "yeast": _YEAST_DATASETS,
        "paper": list(published_table("table1").index),
        "plr": list(published_table("plr").index),
        "aslib": list(published_table("aslib").index),
    }


def default_metric(datasets: Iterable[str], methods: Iterable[str]) -> str:
    """Return the objective that all methods were given, or else the datasets' usual metric."""
    objectives = objectives_of(methods)
    if len(objectives) == 1 and objectives != {"tau"}:
        return objectives.pop()
    all_have_ties = set(datasets) <= set(published_table("plr").index)
    return "tau_x" if all_have_ties else "tau"


def small_datasets(names: Iterable[str]) -> list[str]:
    """Return those of `names` that are datasets of the paper with under 1,000 rows."""
    n_rows = published_table("table1")["instances"]
    return [name for name in names if n_rows.get(name, math.inf) < _MIN_ROWS_OF_LARGE_DATASET]


def match_with_published(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Return the columns `ours` and `published`, indexed by dataset and method.

    Both tables have shape (n_datasets, n_methods). Only the scores that both hold are kept.
    """
    aligned = theirs.reindex(index=ours.index, columns=ours.columns)
    return pd.DataFrame({"ours": ours.stack(), "published": aligned.stack()}).dropna()


def mean_gap_left(results: pd.DataFrame) -> pd.DataFrame:
    """Return 1 - gap closed on ASlib's scenarios, of shape (n_scenarios, n_methods).

    As in Run2Survive, the ratio is taken in each fold and then averaged, and a presolved instance
    pays for its solver too. Methods that drop training labels are left out.
    """
    comparable = [method for method in results["method"].unique() if not drops_labels(method)]
    is_comparable = results["method"].isin(comparable)
    is_scenario = results["dataset"].isin(published_table("aslib").index)
    rows = finished_repeats(results[is_scenario & is_comparable])
    rows = rows.assign(achieved=rows["achieved"] + rows["presolving_gain"].fillna(0))
    rows = rows.assign(gap_left=1 - gap_closed(rows))
    return by_dataset_and_method(rows, "gap_left", "mean").dropna(how="all")
