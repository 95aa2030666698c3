"""Read the scores that `stats` and `report` compare, from results files or third-party tables.

A results file is what `mlplr run` writes. To `ask` is to raise an error that lists the flags which
would resolve an ambiguity: see `mlplr.questions`. A `place` names the files in such a message.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr._names import format_names, match_name, split_names
from mlplr.analysis.merging import merge_results
from mlplr.analysis.published import APPROACHES, RIVALS, default_metric
from mlplr.analysis.scores import (
    DATASET_AND_METHOD,
    Scores,
    aliases,
    format_dataset_methods,
    score_results,
)
from mlplr.analysis.selection import select_datasets, select_methods
from mlplr.analysis.third_party_tables.options import TableOptions
from mlplr.analysis.third_party_tables.reading import read_tables
from mlplr.errors import InputError
from mlplr.io.tables import read_sheet
from mlplr.metrics.registry import METRICS
from mlplr.questions import ask, asking
from mlplr.rankings.notation import natural_key
from mlplr.results.integrity import is_edited
from mlplr.results.method_names import split_method_name
from mlplr.results.reading import ResavedFileError, is_results_file, read_results
from mlplr.results.schema import KEY, PARTIAL_REVISIONS, ROW_DIGEST_COLUMN

_PAPER_METHODS = [*APPROACHES, *RIVALS]


@dataclass(frozen=True)
class ScoreSource:
    """A score table, and where it came from.

    scores: the table, under the methods' full names.
    results: the rows behind the scores, or None if these came from a third-party table.
    aliases: the short name of each method that has one.
    """

    scores: Scores
    results: pd.DataFrame | None = None
    aliases: dict[str, str] = field(default_factory=dict)

    @property
    def aliased_scores(self) -> Scores:
        """Return the scores under the short names, which tables and diagrams use."""
        return self.scores.renamed(self.aliases)


def read_source(
    *paths: Path,
    metric: str | None = None,
    methods: Sequence[str] = (),
    datasets: Sequence[str] = (),
    lower_is_better: bool | None = None,
    ignore: Sequence[str] = (),
    transpose: bool | None = None,
    dataset_column: str | None = None,
    method_columns: Sequence[str] = (),
    **file_options: Any,
) -> ScoreSource:
    """Return the selected scores of one or more files: results files, or third-party tables.

    The keywords are the flags of `stats`, and `file_options` (such as `encoding`) go to
    `read_sheet`.
    """
    results_by_path = {path: _read_if_results_file(path) for path in paths}
    table_paths = [path for path, results in results_by_path.items() if results is None]
    if table_paths:
        if len(table_paths) < len(results_by_path):
            raise InputError(
                f"{table_paths[0]} is not a results file, so it cannot be merged with one: give "
                "only results files, or only other tables"
            )
        options = TableOptions(
            metric=metric,
            methods=methods,
            datasets=datasets,
            lower_is_better=lower_is_better,
            ignore=ignore,
            transpose=transpose,
            dataset_column=dataset_column,
            method_columns=method_columns,
        )
        with asking():
            sheets = [read_sheet(path, header=True, **file_options) for path in table_paths]
            return ScoreSource(read_tables(sheets, options))

    table_flags = {
        "--transpose": transpose,
        "--dataset-column": dataset_column,
        "--method-column": method_columns,
    }
    for flag, value in table_flags.items():
        if value:
            raise InputError(f"{paths[0]} names its own datasets and methods: leave out {flag}")
    with asking():
        results = merge_results(results_by_path)
        place = format_names(results_by_path)
        source = _source_from_results(results, place, metric, datasets, methods, ignore)
    if lower_is_better is None:
        return source
    return replace(source, scores=source.scores.with_direction(lower_is_better))


def _read_if_results_file(path: Path) -> pd.DataFrame | None:
    try:
        return read_results(path) if is_results_file(path) else None
    except ResavedFileError:
        # A results file that a spreadsheet has saved again is read as a third-party table.
        return None


def _source_from_results(
    results: pd.DataFrame,
    place: str,
    metric: str | None,
    datasets: Sequence[str],
    methods: Sequence[str],
    ignore: Sequence[str],
) -> ScoreSource:
    """Score the requested results, in an order that does not depend on that of the files.

    This uses up `results`, which may be too large to hold twice.
    """
    if results.empty:
        raise InputError(f"{place} holds no results yet: run the command that writes it again")
    short_names = aliases(results)
    selected = _select_results(results, datasets, methods, short_names)
    if selected.empty:
        raise InputError(f"{place} has none of these methods on these datasets: choose others")

    ignored_columns = []
    for names in ignore:
        ignored_columns += [match_name(name, results, "column") for name in split_names(names)]
    outdated = selected[_is_outdated(selected)]
    selected = selected.drop(outdated.index).sort_values(KEY)
    results = _move_rows(results, selected)
    # The column `seal` holds the row digest, which shows whether a row was edited.
    if ROW_DIGEST_COLUMN not in ignored_columns:
        _ask_about_edited_rows(results, place)

    metric = metric or default_metric(results["dataset"].unique(), results["method"].unique())
    scores = score_results(results, match_name(metric, METRICS, "metric"))
    if len(outdated):
        note = (
            "Rows from an earlier revision of a method, or from other code than its latest rows, "
            f"are left out until they are run again: {format_dataset_methods(outdated)}."
        )
        scores = replace(scores, notes=(*scores.notes, note))
    method_order = list(results["method"].cat.categories)
    return ScoreSource(scores.select_methods(method_order), results, short_names)


def _select_results(
    results: pd.DataFrame,
    datasets: Sequence[str],
    methods: Sequence[str],
    short_names: dict[str, str],
) -> pd.DataFrame:
    """Return the key and the version of the requested rows.

    `dataset` and `method` become categories, in display order.
    """
    dataset_of_row = results["dataset"].astype("category")
    all_datasets = sorted(dataset_of_row.cat.categories, key=natural_key)
    selected_datasets = select_datasets(datasets, all_datasets)

    method_of_row = results["method"].astype("category")
    all_methods = sorted(method_of_row.cat.categories, key=_method_sort_key)
    selected_methods = select_methods(methods, all_methods, short_names)

    columns = {name: results[name] for name in [*KEY, "revision", "source_digest"]}
    # A name that is not among the new categories becomes NaN.
    columns["dataset"] = dataset_of_row.cat.set_categories(selected_datasets)
    columns["method"] = method_of_row.cat.set_categories(selected_methods)
    return pd.DataFrame(columns, copy=False).dropna(subset=DATASET_AND_METHOD)


def _move_rows(results: pd.DataFrame, selected: pd.DataFrame) -> pd.DataFrame:
    """Return `selected` with the other columns of its rows, which leave `results` one at a time."""
    columns = {}
    for name in list(results):
        column = results.pop(name)
        values = selected[name] if name in selected else column.loc[selected.index]
        columns[name] = values.reset_index(drop=True)
    return pd.DataFrame(columns, copy=False)


def _method_sort_key(method: str) -> tuple[int, Any]:
    """Return a key that sorts the paper's methods first, in its order, and the rest by name."""
    base_name, _ = split_method_name(method)
    if base_name in _PAPER_METHODS:
        return _PAPER_METHODS.index(base_name), natural_key(method)
    return len(_PAPER_METHODS), natural_key(method)


def _is_outdated(results: pd.DataFrame) -> pd.Series:
    """Return which rows are not from their method's latest code. The rows must be in file order.

    The column `revision` numbers the versions of a method. For a third-party estimator,
    `source_digest` also identifies its source code.
    """
    is_earlier_revision = results["revision"] < _latest_revisions(results)
    digests = results["source_digest"]
    has_digest = digests != ""
    if not has_digest.any():
        return is_earlier_revision
    current_digests = digests.where(has_digest & ~is_earlier_revision)
    by_method = current_digests.groupby(results["method"], observed=True)
    latest_digest = by_method.transform("last").fillna("")
    return is_earlier_revision | (digests != latest_digest)


def _latest_revisions(results: pd.DataFrame) -> pd.Series:
    """Return for each row the latest revision in `results` that applies to its dataset."""
    revisions = results["revision"]
    general_revisions = revisions.copy()
    for method in results["method"].unique():
        base_name, _ = split_method_name(method)
        for partial_revision in sorted(PARTIAL_REVISIONS.get(base_name, []), reverse=True):
            is_partial = (results["method"] == method) & (general_revisions == partial_revision)
            general_revisions[is_partial] -= 1
    of_method = general_revisions.groupby(results["method"], observed=True).transform("max")
    keys = [results["method"], results["dataset"]]
    on_dataset = revisions.groupby(keys, observed=True).transform("max")
    return of_method.clip(lower=on_dataset)


def _ask_about_edited_rows(results: pd.DataFrame, place: str) -> None:
    edited = results[is_edited(results)]
    if len(edited):
        ask(
            place,
            f"the scores of {len(edited):,} of its rows were rounded or changed after they were "
            f"computed ({format_dataset_methods(edited)})",
            {
                "repeat the run": "to compute those rows again; the others are reused",
                "--ignore seal": "to take the scores as they stand",
            },
        )
