"""Check and complete the stored rows of a results file, without training any model.

Each row holds the metrics of one fold. Its *reference scores* depend on the data alone: they are
the mean score of the label that is best in training (`single_best`), and of each sample's own best
label (`virtual_best`).
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlplr.datasets import Dataset
from mlplr.experiments.evaluator import Evaluator
from mlplr.results.reading import predates_metric
from mlplr.results.row_scores import unpack_row_scores
from mlplr.results.schema import FOLD_COLUMNS

# A function that returns the evaluator for a dataset's name and a repeat.
GetEvaluator: TypeAlias = Callable[[str, int], Evaluator]
_REFERENCE_COLUMNS = ["single_best", "virtual_best"]
_RELATIVE_TOLERANCE = 1e-6


def cannot_be_reused(
    results: pd.DataFrame, datasets: Mapping[str, Dataset], get_evaluator: GetEvaluator
) -> pd.Series:
    """Return which of a study's stored rows are wrong, or lack something that its summary needs."""
    is_unusable = predates_metric(results, "regret")  # Older releases rounded tiny regrets away.
    has_single_test_set = results["folds"] == 1
    # With one fold, methods are compared by the per-sample metrics that `row_scores` packs.
    for index, cell in results.loc[has_single_test_set, "row_scores"].items():
        if unpack_row_scores(cell) is None:
            is_unusable[index] = True
    for name, dataset in datasets.items():
        if dataset.scores is None:
            continue
        rows = results[results["dataset"] == name]
        is_unusable[rows.index] |= _has_wrong_reference_scores(rows, get_evaluator)
        tested_dataset = dataset.test or dataset
        has_unobserved_labels = np.isnan(tested_dataset.y).any()
        if has_unobserved_labels:  # The summary says how often one of them was predicted first.
            is_unusable[rows.index] |= rows["unmeasured_picks"].isna()
    return is_unusable


def with_fold_facts(results: pd.DataFrame, get_evaluator: GetEvaluator) -> pd.DataFrame:
    """Fill in each fold's sizes and the digest of its test set, where an older row lacks them."""
    # Shuffled folds need neither: a corrected t-test gets its test/train ratio from their number.
    is_shuffled = results["split"] == ""
    incomplete = results[results["test_rows"].isna() & ~is_shuffled]
    if incomplete.empty:
        return results
    facts = _measure_each_fold(incomplete, get_evaluator, Evaluator.fold_facts)
    results = results.copy()
    for column in FOLD_COLUMNS:
        results.loc[incomplete.index, column] = facts[column]
    return results


def _has_wrong_reference_scores(results: pd.DataFrame, get_evaluator: GetEvaluator) -> pd.Series:
    """Return which rows hold reference scores that differ from those that the dataset gives.

    The dataset's checksum does not show this: a table and its negated copy, read with opposite
    values of `--best`, have the same one.
    """
    expected = _measure_each_fold(results, get_evaluator, Evaluator.reference_scores)
    expected = expected.reindex(columns=_REFERENCE_COLUMNS)
    stored = results[_REFERENCE_COLUMNS]
    differs = (stored - expected).abs() > _RELATIVE_TOLERANCE * expected.abs()
    return differs.any(axis=1)


def _measure_each_fold(
    results: pd.DataFrame,
    get_evaluator: GetEvaluator,
    measure: Callable[[Evaluator, int], Mapping[str, object]],
) -> pd.DataFrame:
    """Return a table, indexed like `results`, of what `measure` gives for each row's fold."""
    # The methods of a study share their folds, so each fold is measured only once.
    measurements = {}
    for (name, repeat), folds in results.groupby(["dataset", "repeat"])["fold"]:
        evaluator = get_evaluator(name, repeat)
        for fold in folds.unique():
            measurements[name, repeat, fold] = measure(evaluator, fold)
    keys = results[["dataset", "repeat", "fold"]].itertuples(index=False, name=None)
    return pd.DataFrame([measurements[key] for key in keys], index=results.index)
