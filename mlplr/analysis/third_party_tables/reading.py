"""Read a third-party table of scores: find its layout, then average its folds and runs.

A `Sheet` is the table as read from its file, and its *corner* is the first cell of its header. It
is *long* if it has a column of datasets and one of methods, and else *wide*. `layouts` converts
either to *records*, with a row for each score. `ask` leads to an error: see `mlplr.questions`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from mlplr._names import format_names, match_name
from mlplr.analysis.leads import PairedScores
from mlplr.analysis.scores import DATASET_AND_METHOD, Scores, by_dataset_and_method
from mlplr.analysis.third_party_tables.columns import (
    column_name,
    columns_with_role,
    drop_ignored_columns,
    find_column,
    has_role,
    has_role_after_prefix,
)
from mlplr.analysis.third_party_tables.layouts import (
    LAYOUT_ADVICE,
    long_table_records,
    wide_table_records,
)
from mlplr.analysis.third_party_tables.questions import ask_about_failed_runs, guess_lower_is_better
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import is_numeral
from mlplr.questions import ask

_ENDS_IN_PUNCTUATION = re.compile(r"\W$")


def read_table(
    sheet: Sheet,
    metric: str | None = None,
    *,
    transpose: bool | None = None,
    dataset_column: str | None = None,
    method_column: str | None = None,
    ignore: Sequence[str] = (),
    lower_is_better: bool | None = None,
) -> Scores:
    """Return the scores in a table, with a note on anything that was left out or transposed.

    The keywords are the flags of `stats`. A name in `ignore` that matches no column is taken for a
    dataset or a method.
    """
    # Dropping columns would shift their numbers, so first turn any given number into a name.
    dataset_column = column_name(sheet, dataset_column)
    method_column = column_name(sheet, method_column)
    sheet, ignored_names = drop_ignored_columns(sheet, ignore)
    dataset_columns, method_columns = _find_name_columns(sheet, dataset_column, method_column)
    if not dataset_column and not method_column:
        _check_has_header(sheet)

    notes: list[str] = []
    is_long = bool(dataset_columns and method_columns)
    if is_long:
        records, metric = long_table_records(sheet, metric, dataset_columns[0], method_columns[0])
        if lower_is_better is None:
            lower_is_better = guess_lower_is_better(str(sheet.path), metric)
        name_columns = {dataset_columns[0], method_columns[0]}
        ask_about_failed_runs(sheet, records, name_columns, lower_is_better)
    elif metric:
        raise InputError(
            f"{sheet.path} seems to have one score in each cell: if it has a row for each dataset "
            "and method, name those columns with --dataset-column and --method-column; if not, "
            "leave out --metric"
        )
    elif method_column:
        # The rows are methods. They are read as if they were datasets, and swapped below.
        records, notes = wide_table_records(sheet, method_columns)
        transpose = not transpose
    else:
        records, notes = wide_table_records(sheet, dataset_columns)
        corner_says_method = bool(method_columns) and method_columns[0] == 0
        if transpose is None and corner_says_method:
            _ask_if_corner_is_ambiguous(sheet)
            transpose = True
            corner = sheet.names[0]
            notes.append(f"Each row is read as a method, since the first cell says {corner}.")
    if transpose:
        records = records.rename(columns={"dataset": "method", "method": "dataset"})

    records = _drop_ignored_names(records, ignored_names, sheet)
    records, summary_notes = _drop_summaries(records)
    _check_no_duplicates(records, sheet)
    table, missing_notes = _mean_scores(records)
    if not table.count().any():
        raise InputError(f"{sheet.path} holds no scores: {LAYOUT_ADVICE}")
    scores = Scores(
        table,
        metric=metric or "score",
        lower_is_better=bool(lower_is_better),
        notes=(*notes, *summary_notes, *missing_notes),
        sd=by_dataset_and_method(records, "score", "std"),
    )
    if _has_cross_validation(sheet):
        return replace(scores, paired=partial(_paired_scores, records, scores.lower_is_better))
    return scores


def _find_name_columns(
    sheet: Sheet, dataset_column: str | None, method_column: str | None
) -> tuple[list[int], list[int]]:
    """Return the columns that may name datasets and those that may name methods, best first."""
    if dataset_column is None:
        dataset_columns = columns_with_role(sheet, "dataset")
    else:
        dataset_columns = [find_column(sheet, dataset_column)]
    if method_column is None:
        # A numeric column called "model" holds the scores of a method of that name.
        method_columns = [
            column for column in columns_with_role(sheet, "method") if not sheet.is_numeric(column)
        ]
    else:
        method_columns = [find_column(sheet, method_column)]
    if dataset_columns and dataset_columns[0] in method_columns:
        method_columns.remove(dataset_columns[0])
    return dataset_columns, method_columns


def _check_has_header(sheet: Sheet) -> None:
    """Refuse a table whose first row looks like scores.

    Methods may be named by numbers, such as 0.1 and 0.5, but only if the corner is empty or is a
    heading such as `dataset`.
    """
    corner, *other_names = sheet.names
    if not corner or has_role(corner, "dataset") or has_role(corner, "method"):
        return
    has_numbers = any(is_numeral(name) for name in other_names)
    has_only_numbers = all(is_numeral(name) or is_missing(name) for name in other_names)
    if has_numbers and has_only_numbers:
        raise InputError(
            f"{sheet.path} starts with scores: add a row that names the methods, with dataset in "
            "its first cell"
        )


def _ask_if_corner_is_ambiguous(sheet: Sheet) -> None:
    """Ask about a first cell such as `Method:`, which may head the row instead of the column."""
    if _ENDS_IN_PUNCTUATION.search(sheet.names[0]):
        ask(
            sheet.place(column=0),
            "this heading may describe the first column or the first row",
            {"--transpose": "if each row is a method", "--no-transpose": "if each column is one"},
        )


def _drop_ignored_names(records: pd.DataFrame, names: list[str], sheet: Sheet) -> pd.DataFrame:
    if not names:
        return records
    known = [*sheet.names, *records["dataset"].unique(), *records["method"].unique()]
    matched = [match_name(name, known, f"column or row of {sheet.path}") for name in names]
    return _drop_datasets_and_methods(records, matched)


def _drop_summaries(records: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop datasets and methods with a name such as `mean`. Also return a note on them.

    A row of means would count as one more dataset, and a column of means as one more method.
    """
    names = [*records["dataset"].unique(), *records["method"].unique()]
    summaries = [name for name in names if has_role(name, "summary")]
    if not summaries:
        return records, []
    note = (
        f"Left out as a summary of the other scores: {format_names(summaries)}. To keep one, "
        "rename it."
    )
    return _drop_datasets_and_methods(records, summaries), [note]


def _drop_datasets_and_methods(records: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    is_named = records[DATASET_AND_METHOD].isin(names).any(axis=1)
    return records[~is_named]


def _check_no_duplicates(records: pd.DataFrame, sheet: Sheet) -> None:
    duplicates = records[records.duplicated([*DATASET_AND_METHOD, "fold", "repeat"])]
    if len(duplicates):
        dataset, method = duplicates[DATASET_AND_METHOD].iloc[0]
        raise InputError(
            f"{sheet.place(duplicates.index[0])} gives a second score for {method} on {dataset}: "
            "keep the rows of one metric and setting, and number any repeats in a column named "
            "run; in a long table, name the columns with --dataset-column and --method-column"
        )


def _mean_scores(records: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the mean scores, of shape (n_datasets, n_methods), and a note on missing ones.

    A mean is NaN if the method lacks a fold or a run that its dataset has.
    """
    means = by_dataset_and_method(records, "score", "mean")
    table = means.where(_is_complete(records))
    incomplete = means.where(table.isna()).stack().dropna().index
    notes = []
    if len(incomplete):
        names = format_names(f"{method} on {dataset}" for dataset, method in incomplete)
        notes.append(f"Counted as missing, for lack of some folds or runs: {names}.")
    datasets = list(records["dataset"].unique())
    methods = list(records["method"].unique())
    return table.loc[datasets, methods], notes


def _is_complete(records: pd.DataFrame) -> pd.DataFrame:
    """Return whether each mean has all its scores, of shape (n_datasets, n_methods)."""
    # With folds, one method may have more repeats than another, so each repeat is checked alone.
    has_folds = (records["fold"] != "").any()
    groups = records.groupby([*DATASET_AND_METHOD, "repeat"] if has_folds else DATASET_AND_METHOD)
    n_scores = groups["score"].count()
    if "n_folds" in records:
        n_expected = groups["n_folds"].max()
    else:
        n_expected = groups.size().groupby("dataset").transform("max")
    has_all_scores = n_scores >= n_expected
    return has_all_scores.groupby(DATASET_AND_METHOD).all().unstack(fill_value=False)


def _has_cross_validation(sheet: Sheet) -> bool:
    """Return whether one column numbers folds. One named `split` need not mean k-fold."""
    names = [name for name in sheet.names if has_role_after_prefix(name, "fold")]
    return len(names) == 1 and "fold" in names[0].casefold()


def _paired_scores(
    records: pd.DataFrame, lower_is_better: bool, dataset: str
) -> PairedScores | None:
    """Return a dataset's scores fold by fold, assuming k-fold with new folds in each repeat."""
    records = records[records["dataset"] == dataset]
    n_folds = records.groupby("repeat")["fold"].nunique().max()
    if n_folds < 2:
        return None
    records = records.assign(test_set=records["repeat"] + " " + records["fold"])
    folds = records.pivot(index=["repeat", "test_set"], columns="method", values="score")
    if lower_is_better:
        folds = -folds
    return PairedScores(folds, test_ratio=1 / (n_folds - 1))
