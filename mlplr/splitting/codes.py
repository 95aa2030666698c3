"""Encode the groups, times or fold names of the rows as integers."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Ints
from mlplr.errors import InputError

UNTESTED = -1  # the fold of a row that is only trained on, as in scikit-learn's `PredefinedSplit`
# Fold names such as "train", "Training" and "training set".
_TRAINING_NAME = re.compile(r"train(ing)?([ _-]?set)?", re.IGNORECASE)
# Fold names such as "test", "testing set", "test_2" and "hold-out".
_TEST_NAME = re.compile(r"(test(ing)?|hold[ _-]?out)([ _-]?(set|\d+))?", re.IGNORECASE)


def integer_codes(kind: str, values: Any, n_samples: int) -> Ints:
    """Return each row's value as an integer from 0, of shape (n_samples,).

    `kind` is "groups", "times" or "folds". Groups are numbered as they first appear, and times and
    folds in sorted order. A fold that is not tested gets `UNTESTED`.
    """
    if np.shape(values) != (n_samples,):
        raise InputError(f"{kind} must have shape ({n_samples},), not {np.shape(values)}")
    # A list bypasses NumPy, which would turn a NaN among strings into the string "nan".
    column = pd.Series(values if isinstance(values, list) else np.asarray(values))
    is_missing = column.isna()
    if is_missing.any():
        raise InputError(
            f"{kind} has a missing value in row {is_missing.argmax()}: give each row a value"
        )
    if kind == "times" and isinstance(column.iloc[0], str):
        raise InputError("times must be numbers or dates: convert text with pandas.to_datetime")
    codes, distinct_values = column.factorize(sort=kind != "groups")
    if kind == "folds":
        # `get_indexer` gives -1, which is `UNTESTED`, for a name that is not in the index.
        codes = pd.Index(tested_folds(distinct_values)).get_indexer(column)
    return np.asarray(codes)


def tested_folds(names: Iterable[Any]) -> list[Any]:
    """Return the names of the predefined folds that are tested. The others are only trained on.

    A fold that is named `train` or -1 is not tested. Where there is such a fold and also one named
    `test`, no other fold, such as `valid`, is tested either.
    """
    names = list(names)
    candidates = [name for name in names if not _is_training_fold(name)]
    has_training_fold = len(candidates) < len(names)
    test_names = [name for name in candidates if _TEST_NAME.fullmatch(str(name))]
    if has_training_fold and test_names:
        return test_names
    return candidates


def _is_training_fold(name: Any) -> bool:
    return bool(name == UNTESTED or _TRAINING_NAME.fullmatch(str(name)))
