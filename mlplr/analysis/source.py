"""From files, of results or of another tool's scores, to the scores that were asked for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr.analysis.merging import merged
from mlplr.analysis.published import APPROACHES, RIVALS, dataset_groups, default_metric
from mlplr.analysis.scores import CELL, Scores, aliases, score_results
from mlplr.analysis.tables import read_table
from mlplr.errors import InputError, listing, match_name, split_names
from mlplr.method_names import split_method_name
from mlplr.metric_table import METRICS
from mlplr.notation import natural_key
from mlplr.results import KEY, Resaved, is_results_file, read_results
from mlplr.results.seals import tampered
from mlplr.sheets import read_sheet

_LIKE_A_COST = re.compile(r"error|loss|mse|mae|cost|time|seconds|distance", re.IGNORECASE)
_TABLE_OPTIONS = ("transpose", "dataset_column", "method_column")


@dataclass(frozen=True)
class Source:
    """`results` are the rows behind the scores, if these came from results files."""

    scores: Scores
    results: pd.DataFrame | None = None
    aliases: dict[str, str] = field(default_factory=dict)

    @property
    def shown(self) -> Scores:
        """The scores under the names that tables and diagrams use."""
        return self.scores.renamed(self.aliases)


def read_source(
    *paths: Path,
    metric: str | None = None,
    methods: Sequence[str] = (),
    datasets: Sequence[str] = (),
    lower_is_better: bool = False,
    **layout: Any,
) -> Source:
    """`layout` holds the options of `read_table` and `read_sheet`."""
    files = {path: _results_in(path) for path in paths}
    if tables := [path for path, rows in files.items() if rows is None]:
        if len(files) > 1:
            raise InputError(f"{tables[0]} is no results file, and only those merge: give it alone")
        source = Source(_from_table(tables[0], metric, datasets, methods, layout))
    else:
        if flags := [name for name in _TABLE_OPTIONS if layout.get(name)]:
            flag = flags[0].replace("_", "-")
            raise InputError(f"{paths[0]} names its own datasets and methods: leave out --{flag}")
        source = _from_results(merged(files), listing(files), metric, datasets, methods)
    scores = source.scores
    if lower_is_better:
        scores = replace(scores, lower_is_better=True)
    elif not scores.lower_is_better and _LIKE_A_COST.search(scores.metric):
        note = f"If a lower {scores.metric} is better, pass --lower-is-better."
        scores = replace(scores, notes=(*scores.notes, note))
    return replace(source, scores=scores)


def _results_in(path: Path) -> pd.DataFrame | None:
    try:
        return read_results(path) if is_results_file(path) else None
    except Resaved:  # It is still a long table of scores.
        return None


def _from_table(
    path: Path,
    metric: str | None,
    datasets: Sequence[str],
    methods: Sequence[str],
    layout: dict[str, Any],
) -> Scores:
    own = {name: layout.pop(name) for name in _TABLE_OPTIONS if name in layout}
    scores = read_table(read_sheet(path, header=True, **layout), metric, **own)
    rows = _chosen(datasets, scores.table.index, "dataset")
    scores = replace(scores, table=scores.table.loc[rows])
    return scores.only(_chosen(methods, scores.table.columns, "method"))


def _from_results(
    rows: pd.DataFrame,
    place: str,
    metric: str | None,
    datasets: Sequence[str],
    methods: Sequence[str],
) -> Source:
    """The chosen rows, in an order that does not depend on the files'."""
    if rows.empty:
        raise InputError(f"{place} holds no results yet: run the command that writes it again")
    short = aliases(rows)
    for name, wanted, key in zip(
        CELL, (datasets, methods), (natural_key, _method_key), strict=True
    ):
        column = rows[name].astype("category")
        chosen = _chosen(wanted, sorted(column.cat.categories, key=key), name, short)
        rows[name] = column.cat.set_categories(chosen)
    rows = rows.dropna(subset=CELL).sort_values(KEY, ignore_index=True)
    if rows.empty:
        raise InputError(f"{place} has none of these methods on these datasets: choose others")
    metric = metric or default_metric(rows["dataset"].unique(), rows["method"].unique())
    scores = score_results(rows, match_name(metric, METRICS, "metric"))
    if changed := tampered(rows).sum():
        note = f"{changed} rows were rounded or changed after they were computed: run them again."
        scores = replace(scores, notes=(*scores.notes, note))
    return Source(scores.only(list(rows["method"].cat.categories)), rows, short)


def _method_key(name: str) -> Any:
    """The paper's methods in the paper's order, and then the others."""
    known, base = [*APPROACHES, *RIVALS], split_method_name(name)[0]
    return known.index(base) if base in known else len(known), natural_key(name)


def _chosen(
    wanted: Sequence[str], known: Iterable[str], kind: str, short: Mapping[str, str] = {}
) -> list[str]:
    """Each of `wanted` is a name, an alias, a group of datasets, or a comma list of those."""
    known = list(known)
    meant = {name: name for name in known} | {short[name]: name for name in known if name in short}
    lists = ([text] if text in meant else split_names(text) for text in wanted)
    groups = dataset_groups() if kind == "dataset" else {}
    names: list[str] = []
    for name in chain.from_iterable(lists):
        members = [member for member in groups.get(name.casefold(), []) if member in known]
        names += members or [meant[match_name(name, meant, kind)]]
    return list(dict.fromkeys(names)) or known
