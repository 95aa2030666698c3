"""Find the columns whose values recur, and that may therefore name the cases of a table.

A column *fixes* a feature if rows that share a value of the column nearly always share the value
of the feature too, as the name of a substrate fixes its molecular weight.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints

MIN_DISTINCT_VALUES = 5
MIN_RECURRING_SHARE = 1 / 5  # of the rows, whose value must occur in another row too
MIN_FIXED_FEATURES = 2
# Within a group, a fixed feature may differ this fraction as often as it does between random rows.
# This allows for typos.
MAX_VARIATION = 0.05
# A feature that would differ in fewer pairs by chance says nothing of whether a column fixes it.
MIN_EXPECTED_DIFFERENCES = 3
# A measurement has a few values fewer than the name that fixes it, since some of them coincide.
# Its number of values is multiplied by this, so that the name is preferred.
MEASUREMENT_PENALTY = 1.5
MAX_PAIRS_WITHIN_GROUPS = 500
N_RANDOM_PAIRS = 2000
MAX_SAMPLED_FEATURES = 200


class RecurringColumn(NamedTuple):
    """A column whose values recur.

    Attributes
    ----------
    name : str
        The name of the column.
    groups : ndarray of shape (n_samples,)
        The number of each row's value.
    holds_names : bool
        Whether its values are text or whole numbers, and so are not measurements.
    n_fixed, n_varying : int
        How many of the other features it fixes, and how many of them vary enough to tell.
    """

    name: str
    groups: Ints
    holds_names: bool
    n_fixed: int = 0
    n_varying: int = 0

    @property
    def n_values(self) -> int:
        return int(self.groups.max()) + 1


def coarsest(columns: list[RecurringColumn]) -> RecurringColumn:
    """Return the column with the fewest values, preferring names to measurements."""

    def penalised_n_values(column: RecurringColumn) -> float:
        if column.holds_names:
            return column.n_values
        return column.n_values * MEASUREMENT_PENALTY

    return min(columns, key=penalised_n_values)


def group_by_value(values: Any) -> Ints:
    """Number the distinct values, giving shape (n_samples,). Each missing one is a new group."""
    groups: Ints = pd.Series(values).factorize()[0]
    is_missing = groups < 0
    groups[is_missing] = groups.max() + 1 + np.arange(is_missing.sum())
    return groups


def recurs_often(groups: Ints) -> bool:
    """Tell whether enough of the rows share their group with another row."""
    group_size_of_row = np.bincount(groups)[groups]
    return bool((group_size_of_row > 1).mean() >= MIN_RECURRING_SHARE)


def recurring_id(name: str, ids: Any) -> RecurringColumn | None:
    """Return the id column, if it has several values and at least one of them recurs."""
    if ids is None:
        return None
    column = RecurringColumn(name, group_by_value(ids), holds_names=True)
    return column if 1 < column.n_values < len(ids) else None


def recurring_features(X: pd.DataFrame, name_columns: Collection[str]) -> list[RecurringColumn]:
    """Return the features whose values recur, and that fix at least a third of the others.

    `name_columns` are the features that are known to hold names, even if they look like numbers.
    """
    n_samples, n_features = X.shape
    if n_features <= MIN_FIXED_FEATURES:
        return []
    rng = np.random.default_rng(0)
    evenly_spaced = np.linspace(0, n_features - 1, MAX_SAMPLED_FEATURES)
    sampled_features = np.unique(evenly_spaced.astype(int))
    sample = _as_numbers(X if len(sampled_features) == n_features else X.iloc[:, sampled_features])
    random_rows, random_partners = rng.integers(n_samples, size=(2, N_RANDOM_PAIRS))
    chance_rates = _difference_rates(sample, random_rows, random_partners)

    columns = []
    for index, (name, values) in enumerate(X.items()):
        groups = group_by_value(values)
        n_distinct = groups.max() + 1 - values.isna().sum()
        if n_distinct < MIN_DISTINCT_VALUES or not recurs_often(groups):
            continue
        rows, partners = _pairs_within_groups(groups, rng)
        expected_differences = chance_rates * len(rows)
        is_varying = (expected_differences >= MIN_EXPECTED_DIFFERENCES) & (
            sampled_features != index
        )
        is_fixed = _difference_rates(sample, rows, partners) <= MAX_VARIATION * chance_rates
        n_varying = int(is_varying.sum())
        n_fixed = int((is_varying & is_fixed).sum())
        if n_fixed >= MIN_FIXED_FEATURES and n_fixed >= n_varying / 3:
            holds_names = name in name_columns or not _is_measurement(values)
            columns.append(RecurringColumn(name, groups, holds_names, n_fixed, n_varying))
    return columns


def _is_measurement(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and not (values % 1 == 0).all()


def _as_numbers(X: pd.DataFrame) -> Floats:
    """Return X as an array in which equal values are equal numbers, and missing ones NaN."""
    if all(dtype == np.float64 for dtype in X.dtypes):
        return np.asarray(X)
    codes = np.column_stack([values.factorize()[0] for _, values in X.items()])
    return np.where(codes < 0, np.nan, codes)


def _pairs_within_groups(groups: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return a sample of the rows that repeat a group, and the first row of each one's group."""
    all_rows = np.arange(len(groups))
    first_row_of_group = np.full(groups.max() + 1, len(groups))
    np.minimum.at(first_row_of_group, groups, all_rows)
    later_rows = np.flatnonzero(first_row_of_group[groups] != all_rows)
    n_pairs = min(len(later_rows), MAX_PAIRS_WITHIN_GROUPS)
    rows = rng.choice(later_rows, n_pairs, replace=False)
    return rows, first_row_of_group[groups[rows]]


def _difference_rates(X: Floats, rows: Ints, partners: Ints) -> Floats:
    """Return the share of the pairs of rows that differ in each feature, of shape (n_features,)."""
    row_values = X[rows]
    partner_values = X[partners]
    # Unlike `!=`, this is false where a value is missing.
    differs = (row_values < partner_values) | (row_values > partner_values)
    return np.asarray(differs.mean(axis=0))
