"""Keep copies of training rows out of a test set, since a model has seen their answers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlplr._arrays import Mask
from mlplr.datasets.dataset import Dataset, take_rows
from mlplr.errors import InputError
from mlplr.splitting.codes import UNTESTED

# A column counts as continuous if it has at least 10 distinct values, and either some of them are
# fractions or their count is over 90% of the number of rows.
MIN_CONTINUOUS_VALUES = 10
MIN_DISTINCT_SHARE = 0.9


def without_overlap(dataset: Dataset) -> Dataset:
    """Return the dataset with no training row among its test rows, if it has a single test set."""
    if dataset.folds is not None:
        return _without_overlap_in_fold_column(dataset)
    if dataset.test is not None:
        return _without_overlap_in_test_set(dataset, dataset.test)
    return dataset


def _without_overlap_in_test_set(dataset: Dataset, test: Dataset) -> Dataset:
    """Drop the copies of training rows from the test set."""
    ids = None
    if dataset.ids is not None and test.ids is not None:
        ids = [*dataset.ids, *test.ids]
    is_test = np.repeat([False, True], [len(dataset.y), len(test.y)])
    is_copy = _copies_of_training_rows(dataset.with_test, ids, is_test)[is_test]
    if not is_copy.any():
        return dataset
    if is_copy.all():
        raise InputError(f"every row of {test.name} is a row of {dataset.name}: test on other rows")
    smaller_test = take_rows(test, np.flatnonzero(~is_copy))
    return replace(dataset, test=smaller_test, test_overlap=int(is_copy.sum()))


def _without_overlap_in_fold_column(dataset: Dataset) -> Dataset:
    """If `folds` marks one test set, train on its copies of training rows and do not test them."""
    folds = dataset.integer_codes("folds")
    has_several_folds = folds.max() > 0
    if has_several_folds:
        return dataset
    is_test = folds == 0
    is_copy = _copies_of_training_rows(dataset, dataset.ids, is_test)
    if not is_copy.any():
        return dataset
    if is_copy[is_test].all():
        raise InputError(f"every test row of {dataset.name} is a training row: test on other rows")
    folds = np.where(is_copy, UNTESTED, folds)
    return replace(dataset, folds=folds, test_overlap=int(is_copy.sum()))


def _copies_of_training_rows(dataset: Dataset, ids: list[str] | None, is_test: Mask) -> Mask:
    """Return which rows are test rows that copy a training row, of shape (n_samples,)."""
    X = pd.DataFrame(dataset.X).reset_index(drop=True)
    target = pd.DataFrame(dataset.y if dataset.scores is None else dataset.scores)
    is_copy = np.zeros(len(X), bool)
    if ids is not None:
        id_column = pd.Series(ids)
        is_copy |= _matches_a_training_row(is_test, id_column, X)
        # The id and the target also identify a copy whose features have been rounded.
        if has_continuous_column(target[~is_test]):
            is_copy |= _matches_a_training_row(is_test, id_column, target)
        has_id = (id_column != "").to_numpy()
        is_copy &= has_id
    # If the features have only a few possible values, different rows are often equal by chance.
    if has_continuous_column(X[~is_test]):
        is_copy |= _matches_a_training_row(is_test, X, target)
    return is_copy


def _matches_a_training_row(is_test: Mask, *columns: pd.DataFrame | pd.Series) -> Mask:
    """Return which rows are test rows that equal one training row in all these columns."""
    row_hashes = pd.util.hash_pandas_object(pd.concat(columns, axis=1), index=False)
    training_hashes = row_hashes[~is_test]
    return np.asarray(is_test & row_hashes.isin(training_hashes))


def has_continuous_column(table: pd.DataFrame) -> bool:
    """Return whether a column has so many values that rows are seldom equal by chance."""
    for _, values in table.select_dtypes("number").items():
        n_values = values.nunique()
        has_enough_values = n_values >= min(MIN_CONTINUOUS_VALUES, len(values))
        has_fractions = (values % 1 > 0).any()
        is_mostly_distinct = n_values > MIN_DISTINCT_SHARE * len(values)
        if has_enough_values and (has_fractions or is_mostly_distinct):
            return True
    return False
