"""Leave training rows out of a test set, since a model has seen their answers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlplr._arrays import Mask
from mlplr.datasets.dataset import Dataset
from mlplr.errors import InputError
from mlplr.splitting.codes import UNTESTED

MIN_CONTINUOUS_VALUES = 10


def without_overlap(dataset: Dataset) -> Dataset:
    """Return the dataset with no training row among the rows of its one test set."""
    if dataset.folds is not None:
        return _without_overlap_in_column(dataset)
    test = dataset.test
    if test is None:
        return dataset
    ids = None if dataset.ids is None or test.ids is None else [*dataset.ids, *test.ids]
    is_test = np.repeat([False, True], [len(dataset.y), len(test.y)])
    kept = np.flatnonzero(~_repeats_a_training_row(dataset.with_test, ids, is_test)[is_test])
    if len(kept) == len(test.y):
        return dataset
    if not len(kept):
        raise InputError(f"every row of {test.name} is a row of {dataset.name}: test on other rows")
    fewer = replace(
        test,
        X=test.X.take(kept, axis=0),
        y=test.y[kept],
        scores=None if test.scores is None else test.scores[kept],
        ids=None if test.ids is None else [test.ids[row] for row in kept],
        row_numbers=test.rows_in_file[kept],
    )
    return replace(dataset, test=fewer, test_overlap=len(test.y) - len(kept))


def _without_overlap_in_column(dataset: Dataset) -> Dataset:
    """Where a column marks one test set, let its copies of training rows train too."""
    folds = dataset.integer_codes("folds")
    if folds.max() > 0:
        return dataset
    is_copy = _repeats_a_training_row(dataset, dataset.ids, folds == 0)
    if not is_copy.any():
        return dataset
    if is_copy[folds == 0].all():
        raise InputError(f"every test row of {dataset.name} is a training row: test on other rows")
    folds = np.where(is_copy, UNTESTED, folds)
    return replace(dataset, folds=folds, test_overlap=int(is_copy.sum()))


def _repeats_a_training_row(dataset: Dataset, ids: list[str] | None, is_test: Mask) -> Mask:
    """Return which rows are test rows that equal one of the other rows."""
    X = pd.DataFrame(dataset.X).reset_index(drop=True)
    target = pd.DataFrame(dataset.y if dataset.scores is None else dataset.scores)
    found = np.zeros(len(X), bool)
    if ids is not None:
        names = pd.Series(ids)
        found |= _equals_a_training_row(is_test, names, X)
        if _has_continuous_feature(target[~is_test]):  # The features may have been rounded.
            found |= _equals_a_training_row(is_test, names, target)
        found &= (names != "").to_numpy()
    # With only a few possible values, two different cases are often alike by chance.
    if _has_continuous_feature(X[~is_test]):
        found |= _equals_a_training_row(is_test, X, target)
    return found


def _equals_a_training_row(is_test: Mask, *parts: pd.DataFrame | pd.Series) -> Mask:
    hashes = pd.util.hash_pandas_object(pd.concat(parts, axis=1), index=False)
    return np.asarray(is_test & hashes.isin(hashes[~is_test]))


def _has_continuous_feature(X: pd.DataFrame) -> bool:
    for _, values in X.select_dtypes("number").items():
        n_values = values.nunique()
        is_measured = (values % 1 > 0).any() or n_values > 0.9 * len(values)
        if is_measured and n_values >= min(MIN_CONTINUOUS_VALUES, len(values)):
            return True
    return False
