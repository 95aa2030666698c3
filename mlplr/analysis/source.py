"""From files, of results or of another tool's scores, to the scores that were asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr.analysis.merging import merged
from mlplr.analysis.published import APPROACHES, RIVALS, dataset_groups, default_metric
from mlplr.analysis.scores import CELL, Scores, aliases, cell_listing, score_results
from mlplr.analysis.table_questions import ask_about_last_row, ask_about_methods
from mlplr.analysis.tables import read_table
from mlplr.errors import InputError, format_names, match_name, split_names
from mlplr.io.tables import read_sheet
from mlplr.metrics.registry import METRICS
from mlplr.questions import ask, asking
from mlplr.rankings.notation import natural_key
from mlplr.results.integrity import is_edited
from mlplr.results.method_names import split_method_name
from mlplr.results.reading import Resaved, is_results_file, read_results
from mlplr.results.schema import KEY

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
    lower_is_better: bool | None = None,
    ignore: Sequence[str] = (),
    **layout: Any,
) -> Source:
    """Return the chosen scores, or raise all the questions about the files as one error.

    `layout` holds the options of `read_table` and `read_sheet`.
    """
    files = {path: _results_in(path) for path in paths}
    tables = [path for path, rows in files.items() if rows is None]
    if tables and len(files) > 1:
        raise InputError(f"{tables[0]} is no results file, and only those merge: give it alone")
    flags = [name.replace("_", "-") for name in _TABLE_OPTIONS if layout.get(name)]
    if flags and not tables:
        raise InputError(f"{paths[0]} names its own datasets and methods: leave out --{flags[0]}")
    with asking():
        if tables:
            options = layout | {"ignore": ignore, "lower_is_better": lower_is_better}
            return Source(_from_table(tables[0], metric, datasets, methods, options))
        source = _from_results(
            merged(files), format_names(files), metric, datasets, methods, ignore
        )
    if lower_is_better is None:
        return source
    return replace(source, scores=source.scores.directed(lower_is_better))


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
    options: dict[str, Any],
) -> Scores:
    names = [*_TABLE_OPTIONS, "ignore", "lower_is_better"]
    own = {name: options.pop(name) for name in names if name in options}
    scores = read_table(read_sheet(path, header=True, **options), metric, **own)
    rows = _chosen(datasets, scores.table.index, "dataset")
    scores = replace(scores, table=scores.table.loc[rows])
    scores = scores.only(_chosen(methods, scores.table.columns, "method"))
    # Naming the datasets or the methods settles which of them count.
    if not datasets:
        ask_about_last_row(str(path), scores.table)
    if not methods:
        ask_about_methods(str(path), scores.table, scores.lower_is_better)
    return scores


def _from_results(
    rows: pd.DataFrame,
    place: str,
    metric: str | None,
    datasets: Sequence[str],
    methods: Sequence[str],
    ignore: Sequence[str],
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
    rows = rows.dropna(subset=CELL)
    if rows.empty:
        raise InputError(f"{place} has none of these methods on these datasets: choose others")
    ignored = [match_name(name, rows, "column") for text in ignore for name in split_names(text)]
    outdated = rows[_is_outdated(rows)]
    rows = rows.drop(outdated.index).sort_values(KEY, ignore_index=True)
    if "seal" not in ignored:
        _ask_about_changed_rows(rows, place)
    metric = metric or default_metric(rows["dataset"].unique(), rows["method"].unique())
    scores = score_results(rows, match_name(metric, METRICS, "metric"))
    if len(outdated):
        note = (
            "Rows from an earlier revision of a method, or from other code than its latest rows, "
            f"are left out until they are run again: {cell_listing(outdated)}."
        )
        scores = replace(scores, notes=(*scores.notes, note))
    return Source(scores.only(list(rows["method"].cat.categories)), rows, short)


def _is_outdated(rows: pd.DataFrame) -> pd.Series:
    """Return which rows are not from their method's latest code. The rows are in file order."""
    latest_revision = rows.groupby("method", observed=True)["revision"].transform("max")
    is_earlier = rows["revision"] < latest_revision
    if (rows["source_digest"] == "").all():
        return is_earlier
    digests = rows["source_digest"].where(~is_earlier & (rows["source_digest"] != ""))
    latest = digests.groupby(rows["method"], observed=True).transform("last").fillna("")
    return is_earlier | (rows["source_digest"] != latest)


def _ask_about_changed_rows(rows: pd.DataFrame, place: str) -> None:
    changed = rows[is_edited(rows)]
    if len(changed):
        ask(
            place,
            f"the scores of {len(changed):,} of its rows were rounded or changed after they were "
            f"computed ({cell_listing(changed)})",
            {
                "repeat the run": "to compute those rows again; the others are reused",
                "--ignore seal": "to take the scores as they stand",
            },
        )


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
