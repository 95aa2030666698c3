import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from mlplr.rankers.preparation import MOST_CATEGORIES, Preparation, as_table


def test_numbers_become_z_scores_and_gaps_the_mean():
    X = np.random.default_rng(0).normal(1e6, [1, 10, 100], size=(50, 3))
    X[::7, 1] = np.nan
    expected = np.nan_to_num(StandardScaler().fit(X[:40]).transform(X))
    np.testing.assert_allclose(Preparation.learn(X[:40]).apply(X), expected, atol=1e-7)


def test_text_becomes_indicators_and_unseen_text_none():
    preparation = Preparation.learn(pd.DataFrame({"gas": ["CO", "Co", "Co", "air", None]}))
    new = pd.DataFrame({"gas": ["Co", "CO", "AIR", "neon", None]})
    assert preparation.apply(new).tolist() == [*np.eye(3).tolist(), [0, 0, 0], [0, 0, 0]]
    assert list(preparation.surprises(new)) == [
        "column 'gas' has new values, taken as missing: neon"
    ]


def test_empty_columns_and_other_units_are_noticed():
    X = pd.DataFrame({"mass": [1.0, 2.0, 3.0], "age": [20.0, 30.0, 40.0]})
    preparation = Preparation.learn(X)
    assert not list(preparation.surprises(X))
    empty, far = preparation.surprises(X.assign(mass=1000 * X["mass"], age=np.nan))
    assert "no value in 'age'" in empty and "'mass' are far" in far
    (far,) = preparation.surprises(X.assign(age=[20, 999999999, 40]))
    assert "'age' are far" in far


def test_rare_values_beyond_the_limit_get_no_indicator():
    X = pd.DataFrame({"name": [f"n{i}" for i in range(500)] + ["common"] * 2})
    prepared = Preparation.learn(X).apply(X)
    assert prepared.shape == (502, MOST_CATEGORIES)
    assert prepared[-1, 0] == 1


def test_a_list_may_mix_text_and_numbers():
    X = as_table([["a", 1.0], ["b", 3.0]])
    assert Preparation.learn(X).apply(X).tolist() == [[-1, 1, 0], [1, 0, 1]]


def test_a_missing_date_is_a_gap():
    X = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None, "2020-01-03"])})
    np.testing.assert_allclose(Preparation.learn(X).apply(X), [[-1], [0], [1]])
