"""Stored rows, checked against what their dataset says of each fold without any training."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlplr.datasets import Dataset
from mlplr.experiments.trial import Trial
from mlplr.results.reading import predates
from mlplr.results.row_scores import unpack_row_scores
from mlplr.results.schema import FOLD_FACTS

TrialOf: TypeAlias = Callable[[str, int], Trial]  # from a dataset's name and a repeat
_FOLD = ["dataset", "repeat", "fold"]
_REFERENCES = ["single_best", "virtual_best"]


def unfit_for_reuse(
    rows: pd.DataFrame, datasets: Mapping[str, Dataset], trial_of: TrialOf
) -> pd.Series:
    """Return which of a study's stored rows are wrong, or lack what its summary needs."""
    unfit = predates(rows, "regret")
    for index, cell in rows.loc[rows["folds"] == 1, "row_scores"].items():
        unfit[index] |= unpack_row_scores(cell) is None
    for name, dataset in datasets.items():
        if dataset.scores is None:
            continue
        own = rows[rows["dataset"] == name]
        unfit[own.index] |= _in_other_units(own, trial_of)
        if np.isnan((dataset.test or dataset).y).any():
            unfit[own.index] |= own["unmeasured_picks"].isna()
    return unfit


def with_fold_facts(rows: pd.DataFrame, trial_of: TrialOf) -> pd.DataFrame:
    """Return the rows, with the sizes and the digests of folds that an older format lacks."""
    # Shuffled folds need neither: their number gives the ratio of test to training rows.
    lacking = rows[rows["test_rows"].isna() & (rows["split"] != "")]
    if lacking.empty:
        return rows
    facts = _for_each_fold(lacking, trial_of, Trial.describe)
    rows = rows.copy()
    for column in FOLD_FACTS:
        rows.loc[lacking.index, column] = facts[column]
    return rows


def _in_other_units(rows: pd.DataFrame, trial_of: TrialOf) -> pd.Series:
    """Return which rows hold other reference scores than the dataset gives.

    A table and its negated copy, read with opposite `--best`, have the same checksum.
    """
    due = _for_each_fold(rows, trial_of, Trial.references).reindex(columns=_REFERENCES)
    stored = rows[_REFERENCES]
    differs = (stored - due).abs() > 1e-6 * due.abs()
    return differs.any(axis=1)


def _for_each_fold(
    rows: pd.DataFrame, trial_of: TrialOf, measure: Callable[[Trial, int], Mapping[str, object]]
) -> pd.DataFrame:
    """Return a line for each row with what `measure` says of its fold, measured once a fold."""
    found = {}
    for (name, repeat), folds in rows.groupby(["dataset", "repeat"])["fold"]:
        trial = trial_of(name, repeat)
        for fold in folds.unique():
            found[name, repeat, fold] = measure(trial, fold)
    return pd.DataFrame([found[key] for key in rows[_FOLD].itertuples(False, None)], rows.index)
