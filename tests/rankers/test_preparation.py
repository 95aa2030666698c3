"""The preprocessing that every ranker fits, and the unusual cells that it finds in new rows."""

import numpy as np
import pandas as pd
import pytest
from paths import CASES
from sklearn.preprocessing import StandardScaler

from mlplr.preprocessing.conversion import as_table
from mlplr.rankers.preparation import MAX_CATEGORIES, Preparation


def test_numbers_are_standardised_and_missing_ones_imputed():
    X = np.random.default_rng(0).normal(1e6, [1, 10, 100], size=(50, 3))
    X[::7, 1] = np.nan
    expected = np.nan_to_num(StandardScaler().fit(X[:40]).transform(X))
    np.testing.assert_allclose(Preparation.fit(X[:40]).transform(X), expected, atol=1e-7)


def test_categories_are_one_hot_encoded_and_unknown_ones_are_all_zeros():
    preparation = Preparation.fit(pd.DataFrame({"gas": ["CO", "Co", "Co", "air", None]}))
    new = pd.DataFrame({"gas": ["Co", "CO", "AIR", "neon", None]})
    assert preparation.transform(new).tolist() == [*np.eye(3).tolist(), [0, 0, 0], [0, 0, 0]]
    [cells] = preparation.unusual_cells(new)
    assert (cells.column, cells.rows.tolist()) == ("gas", [3])


def unusual_rows(preparation, X):
    return {cells.column: cells.rows.tolist() for cells in preparation.unusual_cells(X)}


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_empty_columns_other_units_and_single_outliers_are_found(knows_ranges):
    X = pd.DataFrame({"mass": [1.0, 2.0, 3.0], "age": [20.0, 30.0, 40.0], "fixed": 1.0})
    preparation = Preparation.fit(X)
    if not knows_ranges:
        preparation.ranges = None
    assert unusual_rows(preparation, X.assign(fixed=1e9)) == {}
    changed = X.assign(mass=1000 * X["mass"], age=np.nan)
    assert unusual_rows(preparation, changed) == {"mass": [0, 1, 2], "age": [0, 1, 2]}
    assert unusual_rows(preparation, X.assign(age=[20, 999, 40])) == {"age": [1]}


def test_a_missing_value_code_among_doses_is_found():
    preparation = Preparation.fit(pd.read_csv(CASES / "dose.csv")[["z", "dose"]])
    assert unusual_rows(preparation, pd.read_csv(CASES / "dose-new-mark.csv")) == {"dose": [1]}


def test_a_heavy_tail_is_seldom_taken_for_outliers():
    X = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (1200, 20)))
    outliers = unusual_rows(Preparation.fit(X[:200]), X[200:])
    assert sum(map(len, outliers.values())) <= 2  # of 20,000 values


def test_rare_values_beyond_the_limit_get_no_one_hot_column():
    X = pd.DataFrame({"name": [f"n{i}" for i in range(500)] + ["common"] * 2})
    one_hot = Preparation.fit(X).transform(X)
    assert one_hot.shape == (502, MAX_CATEGORIES)
    assert one_hot[-1, 0] == 1


def test_a_list_may_mix_text_and_numbers():
    X = as_table([["a", 1.0], ["b", 3.0]])
    assert Preparation.fit(X).transform(X).tolist() == [[-1, 1, 0], [1, 0, 1]]


def test_a_missing_date_is_imputed():
    X = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None, "2020-01-03"])})
    np.testing.assert_allclose(Preparation.fit(X).transform(X), [[-1], [0], [1]])
