"""The same values give the same predictions, whatever data frame library or dtype holds them."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from synthetic import quick_ranker, rankings, table_with_text

from mlplr import ConstantRanker, Dataset, InputError, kendall_tau, scores_to_ranks
from mlplr.io.frames import as_pandas


def predicted_scores(training_column, new_column):
    """Fit a ranker on a single feature, and return its scores for new values of that feature."""
    _, y = rankings(len(training_column))
    ranker = quick_ranker("CC").fit(pd.DataFrame({"x": training_column}), y)
    return ranker.decision_function(pd.DataFrame({"x": new_column}))


@pytest.mark.parametrize(
    "convert", [polars.from_pandas, pyarrow.Table.from_pandas, pyarrow.RecordBatch.from_pandas]
)
def test_other_libraries_tables_are_matched_by_name(convert):
    X, y = (table.reset_index(drop=True) for table in table_with_text())
    fitted_on_pandas = quick_ranker("CC").fit(X, y)
    fitted_on_other = quick_ranker("CC").fit(convert(X), convert(y))
    assert fitted_on_other.label_names_ == list(y)
    X_reversed = convert(X.iloc[:, ::-1])
    y_reversed = convert(y.iloc[:, ::-1])
    expected_scores = fitted_on_pandas.decision_function(X)
    for ranker in (fitted_on_pandas, fitted_on_other):
        assert np.array_equal(ranker.decision_function(X_reversed), expected_scores)
        assert ranker.score(X_reversed, y_reversed) == fitted_on_pandas.score(X, y)
    assert kendall_tau(y_reversed, y) == 1


@pytest.mark.parametrize(
    "convert",
    [
        lambda days: days.astype("datetime64[ns]"),
        lambda days: days.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        lambda days: days.dt.date,
        lambda days: days.dt.strftime("%Y-%m-%d"),
    ],
)
def test_dates_of_any_type(convert):
    days = pd.Series(pd.date_range("2020-01-01", periods=30)).astype("datetime64[us]")
    assert np.array_equal(predicted_scores(days, convert(days)), predicted_scores(days, days))


@pytest.mark.parametrize("training_dtype", ["category", float])
@pytest.mark.parametrize("new_dtype", ["category", float, "Int64", object, str])
def test_numbers_and_categories_of_any_type(training_dtype, new_dtype):
    values = pd.Series(np.arange(30) % 3 + 1)
    training = values.astype(training_dtype)
    new = values.astype(new_dtype)
    assert np.array_equal(predicted_scores(training, new), predicted_scores(training, training))


def test_pandas_na_is_an_unobserved_label():
    y = pd.DataFrame({"a": [1, pd.NA], "b": [2, 1], "c": [3, 2]}, dtype="Int64")
    np.testing.assert_equal(scores_to_ranks(y).to_numpy(), [[3, 2, 1], [np.nan, 2, 1]])
    assert ConstantRanker().fit([[0], [1]], y).score([[0], [1]], y) == 1


def test_a_lazy_frame_is_refused_by_name():
    X, y = (table.reset_index(drop=True) for table in table_with_text())
    lazy_X, lazy_y = (polars.from_pandas(table).lazy() for table in (X, y))
    for tables in [(lazy_X, y), (X, lazy_y)]:
        with pytest.raises(InputError, match=r"LazyFrame.*collect"):
            ConstantRanker().fit(*tables)


def test_decimals_are_numbers():
    numbers = pd.Series(np.arange(30) / 4)
    values = [None, *map(Decimal, numbers[1:])]
    decimals = pd.Series(values, dtype=pd.ArrowDtype(pyarrow.decimal128(6, 2)))
    numbers[0] = np.nan
    assert np.array_equal(predicted_scores(decimals, decimals), predicted_scores(numbers, numbers))
    dataset = Dataset("toy", decimals.to_frame("x"), rankings(30)[1], ["x"], list("abcde"))
    np.testing.assert_equal(dataset.X[:, 0], numbers.to_numpy())


@pytest.mark.parametrize("make", [pyarrow.table, polars.DataFrame])
def test_huge_integers_are_numbers(make):
    table = as_pandas(make({"x": [2**60 + 1, None, 3]}))
    np.testing.assert_equal(table["x"].to_numpy(), [2.0**60, np.nan, 3])
