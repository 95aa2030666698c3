"""Average the folds and runs of a third-party table, whose scores come from `records`."""

import pandas as pd

from mlplr.analysis.leads import PairedScores
from mlplr.analysis.scores import DATASET_AND_METHOD, by_dataset_and_method, format_dataset_methods
from mlplr.analysis.third_party_tables.columns import has_role_after_prefix
from mlplr.io.tables import Sheet


def mean_scores(records: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the mean scores, of shape (n_datasets, n_methods), and a note on missing ones.

    A mean is NaN if the method lacks a fold or a run that its dataset has.
    """
    means = by_dataset_and_method(records, "score", "mean")
    table = means.where(_is_complete(records))
    incomplete = means.where(table.isna()).stack().dropna().index
    notes = []
    if len(incomplete):
        names = format_dataset_methods(incomplete.to_frame())
        notes.append(f"Counted as missing, for lack of some folds or runs: {names}.")
    datasets = list(records["dataset"].unique())
    methods = list(records["method"].unique())
    return table.loc[datasets, methods], notes


def standard_deviations(records: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's standard deviation over its runs, or else the one that the table gives."""
    over_runs = by_dataset_and_method(records, "score", "std")
    spreads = records["spread"].dropna()
    # What papers print in brackets may also be the method's rank on the dataset.
    is_rank = (spreads % 0.5 == 0) & spreads.between(1, records["method"].nunique())
    if is_rank.all():
        return over_runs
    return over_runs.fillna(by_dataset_and_method(records, "spread", "first"))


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


def has_cross_validation(sheet: Sheet) -> bool:
    """Return whether one column numbers folds. One named `split` need not mean k-fold."""
    names = [name for name in sheet.names if has_role_after_prefix(name, "fold")]
    return len(names) == 1 and "fold" in names[0].casefold()


def paired_scores(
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
