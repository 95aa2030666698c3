"""From a file, of results or of another tool's scores, to the scores that were asked for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr.analysis.published import APPROACHES, RIVALS, dataset_groups
from mlplr.analysis.scores import CELL, Scores, score_results
from mlplr.analysis.tables import read_table
from mlplr.errors import InputError, match_name, split_names
from mlplr.method_names import split_method_name
from mlplr.metric_table import METRICS
from mlplr.notation import natural_key
from mlplr.results import KEY, Resaved, is_results_file, read_results
from mlplr.results.seals import tampered
from mlplr.sheets import read_sheet

_LIKE_A_COST = re.compile(r"error|loss|mse|mae|cost|time|seconds|distance", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """`results` are the rows behind the scores, if these came from a results file."""

    scores: Scores
    results: pd.DataFrame | None = None


def read_source(
    path: Path,
    *,
    metric: str | None = None,
    methods: Sequence[str] = (),
    datasets: Sequence[str] = (),
    lower_is_better: bool = False,
    transpose: bool = False,
    **reading: Any,
) -> Source:
    """`reading` holds the options of `read_sheet`."""
    if (results := _results_in(path)) is not None:
        if transpose:
            raise InputError(f"{path} names its own datasets and methods: leave out --transpose")
        results = _narrowed(results, path, datasets, methods)
        scores = score_results(results, match_name(metric or "tau", METRICS, "metric"))
        scores = scores.only(list(results["method"].cat.categories))
        if changed := tampered(results).sum():
            note = (
                f"{changed} rows were rounded or changed after they were computed: run them again."
            )
            scores = replace(scores, notes=(*scores.notes, note))
    else:
        scores = read_table(read_sheet(path, header=True, **reading), metric, transpose=transpose)
        rows = _chosen(datasets, scores.table.index, "dataset")
        scores = replace(scores, table=scores.table.loc[rows])
        scores = scores.only(_chosen(methods, scores.table.columns, "method"))
    if not (lower_is_better or scores.lower_is_better) and _LIKE_A_COST.search(scores.metric):
        note = f"If a lower {scores.metric} is better, pass --lower-is-better."
        scores = replace(scores, notes=(*scores.notes, note))
    return Source(replace(scores, lower_is_better=True) if lower_is_better else scores, results)


def _results_in(path: Path) -> pd.DataFrame | None:
    try:
        return read_results(path) if is_results_file(path) else None
    except Resaved:  # It is still a long table of scores.
        return None


def _narrowed(
    rows: pd.DataFrame, path: Path, datasets: Sequence[str], methods: Sequence[str]
) -> pd.DataFrame:
    """The chosen rows, in an order that does not depend on the file's."""
    if rows.empty:
        raise InputError(f"{path} holds no results yet: run the command that writes it again")
    for name, wanted, key in zip(
        CELL, (datasets, methods), (natural_key, _method_key), strict=True
    ):
        column = rows[name].astype("category")
        chosen = _chosen(wanted, sorted(column.cat.categories, key=key), name)
        rows[name] = column.cat.set_categories(chosen)
    rows = rows.dropna(subset=CELL).sort_values(KEY, ignore_index=True)
    if rows.empty:
        raise InputError(f"{path} has none of these methods on these datasets: choose others")
    return rows


def _method_key(name: str) -> Any:
    """The paper's methods in the paper's order, and then the others."""
    known, base = [*APPROACHES, *RIVALS], split_method_name(name)[0]
    return known.index(base) if base in known else len(known), natural_key(name)


def _chosen(wanted: Sequence[str], known: Iterable[str], kind: str) -> list[str]:
    """Each of `wanted` is a name, a group of datasets, or a comma list of those."""
    known = list(known)
    lists = ([text] if text in known else split_names(text) for text in wanted)
    groups = dataset_groups() if kind == "dataset" else {}
    names: list[str] = []
    for name in chain.from_iterable(lists):
        members = [member for member in groups.get(name.casefold(), []) if member in known]
        names += members or [match_name(name, known, kind)]
    return list(dict.fromkeys(names)) or known
