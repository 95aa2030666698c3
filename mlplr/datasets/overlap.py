"""Leave training rows out of a test set, since a model has seen their answers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlplr._arrays import Mask
from mlplr.datasets.dataset import Dataset
from mlplr.errors import InputError

MIN_CONTINUOUS_VALUES = 10


def without_overlap(dataset: Dataset) -> Dataset:
    """Return the dataset without the test rows that are training rows too."""
    test = dataset.test
    if test is None:
        return dataset
    kept = np.flatnonzero(~_are_training_rows(dataset, test))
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


def _are_training_rows(training: Dataset, test: Dataset) -> Mask:
    both = training.with_test
    X = pd.DataFrame(both.X).reset_index(drop=True)
    n_training = len(training.y)
    found = np.zeros(len(test.y), bool)
    if training.ids is not None and test.ids is not None:
        ids = pd.Series([*training.ids, *test.ids])
        found |= _occur_among_first(n_training, X, ids) & (ids[n_training:] != "").to_numpy()
    # With only a few possible values, two different cases are often alike by chance.
    if _has_continuous_feature(X[:n_training]):
        target = pd.DataFrame(both.y if both.scores is None else both.scores)
        found |= _occur_among_first(n_training, X, target)
    return found


def _occur_among_first(n_rows: int, *parts: pd.DataFrame | pd.Series) -> Mask:
    """Return, for each later row of the parts side by side, whether one of the first equals it."""
    hashes = pd.util.hash_pandas_object(pd.concat(parts, axis=1), index=False)
    return np.asarray(hashes[n_rows:].isin(hashes[:n_rows]))


def _has_continuous_feature(X: pd.DataFrame) -> bool:
    for _, values in X.select_dtypes("number").items():
        n_values = values.nunique()
        is_measured = (values % 1 > 0).any() or n_values > 0.9 * len(values)
        if is_measured and n_values >= min(MIN_CONTINUOUS_VALUES, len(values)):
            return True
    return False
