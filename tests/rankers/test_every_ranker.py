"""What holds for every method. A new line in the table of methods joins these tests."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import estimator_checks
from synthetic import quick_ranker, rankings, table_with_text

import mlplr
from mlplr.rankers.parameters import check_parameters
from mlplr.rankers.registry import ESTIMATORS, METHODS
from mlplr.rankings.validation import check_rankings

each_method = pytest.mark.parametrize("name", METHODS)


def as_permutations(y):
    """scikit-learn's checks supply classes or numbers. Each becomes a ranking of three labels."""
    first = np.unique(np.column_stack([np.asarray(y)])[:, 0], return_inverse=True)[1]
    return (first[:, None] + np.arange(3)) % 3 + 1


@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_checks_pass(name, monkeypatch):
    monkeypatch.setattr(
        estimator_checks, "_enforce_estimator_tags_y", lambda _, y: as_permutations(y)
    )
    # A few checks make their one-column target without that function.
    monkeypatch.setattr(
        "mlplr.rankers.base.ranker.check_rankings",
        lambda y: check_rankings(
            as_permutations(y) if np.asarray(y).shape[1:] in [(), (1,)] else y
        ),
    )
    # As for scikit-learn's own stochastic learners.
    excused = {"check_sample_weight_equivalence_on_dense_data": "repeated rows change the batches"}
    estimator_checks.check_estimator(
        quick_ranker(name), expected_failed_checks=excused, on_skip=None
    )


@each_method
def test_predictions_are_permutations_that_follow_the_scores(name):
    X, y = rankings(60, ties=True, gaps=0.3)
    y[0], y[:, 4] = np.nan, np.nan
    ranker = quick_ranker(name).fit(X, y)
    positions, scores = ranker.predict(X), ranker.decision_function(X)
    assert (np.sort(positions) == np.arange(1, 6)).all()
    assert (np.diff(np.take_along_axis(scores, positions.argsort(), axis=1)) <= 0).all()


@pytest.mark.parametrize(
    "name", sorted(METHODS.keys() - {"GA", "WSGA", "SSGA", "IWSGA", "constant"})
)
def test_methods_learn_from_text_gaps_and_constant_columns(name):
    X, y = table_with_text(200)
    ranker = quick_ranker(name).fit(X[:150], y[:150])
    constant = mlplr.ConstantRanker().fit(X[:150], y[:150])
    assert ranker.score(X[150:], y[150:]) > constant.score(X[150:], y[150:]) + 0.2


@each_method
def test_every_value_of_the_search_space_is_allowed(name):
    ranker = quick_ranker(name)
    assert ranker.search_space or name in ("constant", "labelwise")
    for parameter, values in ranker.search_space.items():
        for value in values:
            check_parameters(ranker.set_params(**{parameter: value}))


def test_a_ranker_works_in_scikit_learns_tools():
    X, y = rankings()
    pipeline = make_pipeline(MinMaxScaler(), mlplr.MLPLabelRanker(random_state=0))
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.5
    search = GridSearchCV(pipeline, {"mlplabelranker__approach": ["GA", "CA"]}, cv=3).fit(X, y)
    assert search.best_params_ == {"mlplabelranker__approach": "CA"}


def test_columns_are_matched_by_name():
    X, y = table_with_text()
    ranker = quick_ranker("CA").fit(X, y)
    assert np.array_equal(ranker.predict(X.iloc[:, ::-1].assign(note="x")), ranker.predict(X))
    with pytest.raises(mlplr.InputError, match=r"lacks columns .*: size"):
        ranker.predict(X.drop(columns="size"))
    with pytest.raises(mlplr.InputError, match=r"'size' needs finite numbers.*'big'"):
        ranker.predict(X.assign(size="big"))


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
    with pytest.raises(mlplr.InputError, match="overflow"), np.errstate(all="ignore"):
        quick_ranker("LA").set_params(learning_rate=1e39).fit(X, y).predict(X)
