"""What holds for every method. A new line in the table of methods joins these tests."""

import numpy as np
import pandas as pd
import pytest
from synthetic import quick_ranker, rankings, table_with_text

import mlplr
from mlplr.rankers.parameters import check_parameters
from mlplr.rankers.registry import METHODS

each_method = pytest.mark.parametrize("name", METHODS)


@each_method
def test_predictions_are_permutations_that_follow_the_scores(name):
    X, y = rankings(60, ties=True, unobserved=0.3)
    y[0] = np.nan
    y[:, 4] = np.nan
    ranker = quick_ranker(name).fit(X, y)
    positions = ranker.predict(X)
    scores = ranker.decision_function(X)
    assert (np.sort(positions) == np.arange(1, 6)).all()
    scores_best_first = np.take_along_axis(scores, positions.argsort(), axis=1)
    assert (np.diff(scores_best_first) <= 0).all()


@pytest.mark.parametrize(
    "name", sorted(METHODS.keys() - {"GA", "WSGA", "SSGA", "IWSGA", "constant"})
)
def test_methods_learn_from_categories_missing_values_and_constant_columns(name):
    X, y = table_with_text(200)
    ranker = quick_ranker(name).fit(X[:150], y[:150])
    constant = mlplr.ConstantRanker().fit(X[:150], y[:150])
    assert ranker.score(X[150:], y[150:]) > constant.score(X[150:], y[150:]) + 0.2


@each_method
def test_every_value_of_the_search_space_is_allowed(name):
    ranker = quick_ranker(name)
    assert ranker.search_space or name in ("constant", "labelwise", "long-forest", "gp")
    for parameter, values in ranker.search_space.items():
        for value in values:
            check_parameters(ranker.set_params(**{parameter: value}))


def test_columns_are_matched_by_name():
    X, y = table_with_text()
    ranker = quick_ranker("CA").fit(X, y)
    assert np.array_equal(ranker.predict(X.iloc[:, ::-1].assign(note="x")), ranker.predict(X))
    with pytest.raises(mlplr.InputError, match=r"\bsize\b"):
        ranker.predict(X.drop(columns="size"))
    with pytest.raises(mlplr.InputError, match="'size'") as refusal:
        ranker.predict(X.assign(size="big"))
    assert "'big'" in str(refusal.value)


def test_a_constant_training_column_never_affects_a_prediction():
    X, y = rankings()
    X = pd.DataFrame(X).add_prefix("x").assign(fixed=0.1)
    ranker = quick_ranker("CA").fit(X, y)
    assert np.array_equal(ranker.predict(X.assign(fixed=1e9)), ranker.predict(X))


def test_labels_are_matched_by_name_when_scoring():
    X, y = table_with_text()
    ranker = quick_ranker("CA").fit(X, y)
    assert ranker.score(X, y.iloc[:, ::-1]) == ranker.score(X, y) > 0.5


def test_scores_that_overflow_are_not_ranked():
    X, y = rankings()
    with np.errstate(all="ignore"):
        ranker = quick_ranker("LA").set_params(learning_rate=1e39).fit(X, y)
        with pytest.raises(mlplr.InputError):
            ranker.predict(X)
