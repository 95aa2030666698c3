"""Find cases that no column names: rows that repeat all their features, or all but one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.datasets.similarity import groups_agree

MIN_DISTINCT_ROWS = 10
MIN_REPEATED_SHARE = 1 / 5
# Rows must repeat this many times as often as they would if the features were independent.
MIN_RATIO_TO_CHANCE = 5
MAX_VALUES_OF_CONDITION = 20


class Duplicates(NamedTuple):
    """Each row's group, and the one feature that varies within the groups, if any does."""

    groups: Ints
    condition: str | None


def find_duplicates(X: pd.DataFrame, y: Floats) -> Duplicates | None:
    """Group the rows that repeat beyond chance, if their rankings are nearly the same too.

    The rows of a survey with a few coarse features also repeat, but their rankings differ.
    """
    codes = {name: values.factorize() for name, values in X.items()}
    # With a feature that never recurs, no row repeats, and nothing more need be computed.
    if any(len(values) > (1 - MIN_REPEATED_SHARE / 2) * len(X) for _, values in codes.values()):
        return None
    rng = np.random.default_rng(0)
    # A random integer for each value. Their sum identifies a row, and one is easily taken off.
    hashes = {
        name: rng.integers(2**50, size=len(values) + 1)[column]
        for name, (column, values) in codes.items()
    }
    shuffled = {name: rng.permutation(column) for name, column in hashes.items()}
    row_hashes = np.sum(list(hashes.values()), axis=0)
    chance_hashes = np.sum(list(shuffled.values()), axis=0)

    conditions = [name for name in codes if len(codes[name][1]) <= MAX_VALUES_OF_CONDITION]
    for condition in [None, *conditions] if len(codes) > 1 else []:
        keys = pd.Series(row_hashes - hashes.get(condition, 0))
        repeated_share = keys.duplicated(keep=False).mean()
        if repeated_share < MIN_REPEATED_SHARE or keys.nunique() < MIN_DISTINCT_ROWS:
            continue
        chance_keys = pd.Series(chance_hashes - shuffled.get(condition, 0))
        if repeated_share < MIN_RATIO_TO_CHANCE * chance_keys.duplicated(keep=False).mean():
            continue
        groups = keys.factorize()[0]
        if groups_agree(y, groups):
            return Duplicates(groups, condition)
    return None
