"""Find the columns that may identify an entity, such as a patient, that several rows describe.

The values of such a column recur, and it *determines* other features (a functional dependency):
rows that share its value nearly always share theirs. A compound's name determines its weight.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints

MIN_CASES = 10  # Rows are kept together by entity only if there are this many entities.
MIN_DISTINCT_VALUES = 5
MIN_RECURRING_SHARE = 1 / 5  # At least this share of the rows must have a value that recurs.
MIN_DETERMINED_FEATURES = 2
# To allow for typos, a determined feature may differ within a group at up to 5% of the rate at
# which it differs between random rows.
MAX_RELATIVE_DIFFERENCE_RATE = 0.05
# A feature is too nearly constant to judge if chance would make it differ in fewer pairs of rows.
MIN_EXPECTED_DIFFERENCES = 3
# Two compounds can share a weight, so a measurement may have fewer distinct values than the
# identifier that determines it. Its count is inflated by this factor, so that the identifier wins.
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
        An integer code for each row's value.
    is_identifier : bool
        Whether its values are text or whole numbers, and so are not measurements.
    n_determined, n_varying : int
        How many other features it determines, out of how many that vary enough to be judged.
    """

    name: str
    groups: Ints
    is_identifier: bool
    n_determined: int = 0
    n_varying: int = 0

    @property
    def n_values(self) -> int:
        return int(self.groups.max()) + 1


def coarsest(columns: list[RecurringColumn]) -> RecurringColumn:
    """Return the column with the fewest distinct values, preferring identifiers to measurements."""

    def penalised_n_values(column: RecurringColumn) -> float:
        if column.is_identifier:
            return column.n_values
        return column.n_values * MEASUREMENT_PENALTY

    return min(columns, key=penalised_n_values)


def group_by_value(values: Any) -> Ints:
    """Return an integer code for each value, of shape (n_samples,). Missing values all differ."""
    groups: Ints = pd.Series(values).factorize()[0]
    is_missing = groups < 0
    groups[is_missing] = groups.max() + 1 + np.arange(is_missing.sum())
    return groups


def recurring_share(groups: Ints) -> float:
    """Return the share of the rows whose group, which is a code from 0, has another row."""
    group_size_of_row = np.bincount(groups)[groups]
    return float((group_size_of_row > 1).mean())


def recurs_often(groups: Ints) -> bool:
    """Tell whether enough of the rows share their group with another row."""
    return recurring_share(groups) >= MIN_RECURRING_SHARE


def recurring_id(name: str, ids: Any) -> RecurringColumn | None:
    """Return the id column, if it has several values and at least one of them recurs."""
    if ids is None:
        return None
    column = RecurringColumn(name, group_by_value(ids), is_identifier=True)
    return column if 1 < column.n_values < len(ids) else None


def recurring_features(
    X: pd.DataFrame, identifier_columns: Collection[str]
) -> list[RecurringColumn]:
    """Return the features whose values recur, and that determine at least a third of the others.

    `identifier_columns` are the features that are known to be identifiers, whatever their dtype.
    """
    n_samples, n_features = X.shape
    if n_features <= MIN_DETERMINED_FEATURES:
        return []
    rng = np.random.default_rng(0)
    evenly_spaced = np.linspace(0, n_features - 1, MAX_SAMPLED_FEATURES)
    sampled_features = np.unique(evenly_spaced.astype(int))
    uses_all_features = len(sampled_features) == n_features
    X_sampled = _as_numbers(X if uses_all_features else X.iloc[:, sampled_features])
    random_rows, random_partners = rng.integers(n_samples, size=(2, N_RANDOM_PAIRS))
    chance_rates = _difference_rates(X_sampled, random_rows, random_partners)

    columns = []
    for index, (name, values) in enumerate(X.items()):
        groups = group_by_value(values)
        n_distinct = groups.max() + 1 - values.isna().sum()
        if n_distinct < MIN_DISTINCT_VALUES or not recurs_often(groups):
            continue
        rows, partners = _pairs_within_groups(groups, rng)
        expected_differences = chance_rates * len(rows)
        is_other_feature = sampled_features != index
        is_varying = is_other_feature & (expected_differences >= MIN_EXPECTED_DIFFERENCES)
        within_group_rates = _difference_rates(X_sampled, rows, partners)
        is_determined = within_group_rates <= MAX_RELATIVE_DIFFERENCE_RATE * chance_rates
        n_varying = int(is_varying.sum())
        n_determined = int((is_varying & is_determined).sum())
        if n_determined >= MIN_DETERMINED_FEATURES and n_determined >= n_varying / 3:
            is_identifier = name in identifier_columns or not _is_measurement(values)
            columns.append(RecurringColumn(name, groups, is_identifier, n_determined, n_varying))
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
    """Sample rows that are not first in their group, and pair each with the row that is."""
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
