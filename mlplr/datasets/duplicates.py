"""Find groups of rows that have the same features, or the same but for one feature.

Such rows probably describe one entity, such as a patient, even though no column identifies it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.datasets.overlap import has_continuous_column
from mlplr.datasets.recurring import MIN_CASES, MIN_RECURRING_SHARE, recurring_share, recurs_often
from mlplr.datasets.similarity import groups_agree

# Rows must repeat this many times as often as they would if the features were independent.
MIN_RATIO_TO_CHANCE = 5
# The feature that varies within a group is a setting, such as a temperature, and has few values.
MAX_VALUES_OF_VARYING_FEATURE = 20
_HASH_RANGE = 2**50  # Collisions are then rare, and thousands of hashes sum within 64 bits.


class Duplicates(NamedTuple):
    """Each row's group, and the one feature that varies within the groups, if any does."""

    groups: Ints
    varying_feature: str | None


def find_duplicates(X: pd.DataFrame, y: Floats) -> Duplicates | None:
    """Group the rows that repeat beyond chance, if their rankings are nearly the same too.

    The rows of a survey with a few coarse features also repeat, but their rankings differ.
    """
    codes = {}
    n_values = {}
    for name, values in X.items():
        codes[name], distinct_values = values.factorize()
        n_values[name] = len(distinct_values)
    if len(codes) < 2:
        return None
    # A shortcut: if one feature is nearly unique, too few rows can have a duplicate, since at most
    # 2 * (n_samples - n_values) rows share their value of it.
    if max(n_values.values()) > (1 - MIN_RECURRING_SHARE / 2) * len(X):
        return None

    # Each value gets a random integer, and a row's hash is the sum of those of its values. A
    # feature can then be left out by a subtraction.
    rng = np.random.default_rng(0)
    hashes = {}
    for name in codes:
        # The extra integer is for the code -1 of a missing value.
        hash_of_value = rng.integers(_HASH_RANGE, size=n_values[name] + 1)
        hashes[name] = hash_of_value[codes[name]]
    row_hashes = np.sum(list(hashes.values()), axis=0)
    # Shuffling each feature separately shows how often rows would repeat by chance.
    shuffled_hashes = {name: rng.permutation(column) for name, column in hashes.items()}
    shuffled_row_hashes = np.sum(list(shuffled_hashes.values()), axis=0)

    may_vary = [name for name in codes if n_values[name] <= MAX_VALUES_OF_VARYING_FEATURE]
    for left_out in [None, *may_vary]:
        groups, _ = pd.factorize(row_hashes - hashes.get(left_out, 0))  # None leaves nothing out.
        if not recurs_often(groups) or groups.max() + 1 < MIN_CASES:
            continue
        chance_groups, _ = pd.factorize(shuffled_row_hashes - shuffled_hashes.get(left_out, 0))
        if recurring_share(groups) < MIN_RATIO_TO_CHANCE * recurring_share(chance_groups):
            continue
        if groups_agree(y, groups):
            return Duplicates(groups, left_out)
    return None


def group_counted_rows(X: pd.DataFrame, counts: Ints) -> Ints | None:
    """Group rows by their features, if those often single out a row that stands for several.

    They do so if one of them is continuous, or if no other row has the same. In an ordinary tally
    neither holds, since the voters of one region cast different ballots. `counts` and the groups
    have shape (n_samples,).
    """
    if X.columns.empty:
        return None
    groups: Ints = pd.util.hash_pandas_object(X, index=False).factorize()[0]
    n_rows_by_group = np.bincount(groups, weights=counts > 0)
    is_singled_out = (n_rows_by_group[groups] == 1) | has_continuous_column(X)
    n_exposed_copies = counts[is_singled_out & (counts > 1)].sum()
    has_enough_groups = np.count_nonzero(n_rows_by_group) >= MIN_CASES
    is_common = n_exposed_copies >= MIN_RECURRING_SHARE * counts.sum()
    return groups if has_enough_groups and is_common else None
