"""The same values give the same predictions, whatever holds them."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import sklearn
from sklearn.pipeline import make_pipeline
from synthetic import quick_ranker, rankings, table_with_text
from their_rankers import Linear

from mlplr import ConstantRanker, Dataset, InputError, TunedRanker, kendall_tau, scores_to_ranks
from mlplr.io.frames import as_pandas


def scores(training, new):
    y = rankings(len(training))[1]
    return (
        quick_ranker("CC")
        .fit(pd.DataFrame({"x": training}), y)
        .decision_function(pd.DataFrame({"x": new}))
    )


@pytest.mark.parametrize(
    "convert", [polars.from_pandas, pyarrow.Table.from_pandas, pyarrow.RecordBatch.from_pandas]
)
def test_other_libraries_tables_are_matched_by_name(convert):
    X, y = (table.reset_index(drop=True) for table in table_with_text())
    ours, theirs = quick_ranker("CC").fit(X, y), quick_ranker("CC").fit(convert(X), convert(y))
    assert theirs.label_names_ == list(y)
    new, truth = convert(X.iloc[:, ::-1]), convert(y.iloc[:, ::-1])
    for ranker in (ours, theirs):
        assert np.array_equal(ranker.decision_function(new), ours.decision_function(X))
        assert ranker.score(new, truth) == ours.score(X, y)
    assert kendall_tau(truth, y) == 1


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
    assert np.array_equal(scores(days, convert(days)), scores(days, days))


@pytest.mark.parametrize("training", ["category", float])
@pytest.mark.parametrize("new", ["category", float, "Int64", object, str])
def test_numbers_and_categories_of_any_type(training, new):
    values = pd.Series(np.arange(30) % 3 + 1)
    known = values.astype(training)
    assert np.array_equal(scores(known, values.astype(new)), scores(known, known))


def test_pandas_own_gap_is_not_observed():
    y = pd.DataFrame({"a": [1, pd.NA], "b": [2, 1], "c": [3, 2]}, dtype="Int64")
    np.testing.assert_equal(scores_to_ranks(y).to_numpy(), [[3, 2, 1], [np.nan, 2, 1]])
    assert ConstantRanker().fit([[0], [1]], y).score([[0], [1]], y) == 1


def test_a_pipeline_scores_with_metadata_routing_on():
    X, y = rankings()
    with sklearn.config_context(enable_metadata_routing=True):
        assert make_pipeline(quick_ranker("CC")).fit(X, y).score(X, y) > 0.7
    ranker = quick_ranker("CC").fit(X, y)
    assert ranker.score(X, y, np.arange(120) < 9) == pytest.approx(ranker.score(X[:9], y[:9]))


def test_an_outside_ranker_gets_dense_positions():
    class Fussy(Linear):
        def fit(self, X, y):
            self.seen_ = y[0].tolist()
            return super().fit(X, y)

    tuned = TunedRanker(Fussy()).fit(np.eye(4), [[0, 1, 1, 3]] * 4)
    assert tuned.best_ranker_.seen_ == [1, 2, 2, 3]


def test_scores_that_run_backwards_are_refused():
    X, y = table_with_text()
    with pytest.raises(InputError, match="scores=-costs"):
        ConstantRanker(objective="regret").fit(X, y, scores=y)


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
    assert np.array_equal(scores(decimals, decimals), scores(numbers, numbers))
    dataset = Dataset("toy", decimals.to_frame("x"), rankings(30)[1], ["x"], list("abcde"))
    np.testing.assert_equal(dataset.X[:, 0], numbers.to_numpy())


@pytest.mark.parametrize("make", [pyarrow.table, polars.DataFrame])
def test_huge_integers_are_numbers(make):
    table = as_pandas(make({"x": [2**60 + 1, None, 3]}))
    np.testing.assert_equal(table["x"].to_numpy(), [2.0**60, np.nan, 3])
