"""`TunedRanker`: its search, and what it passes to and from the ranker that it wraps."""

import numpy as np
import pytest
from paths import CASES
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic import rankings, table_with_text
from their_rankers import Linear

from mlplr import (
    ConstantRanker,
    DeepLabelRanker,
    InputError,
    MLPLabelRanker,
    NeighborsRanker,
    TunedRanker,
    load_dataset,
    predict_table,
    scores_to_ranks,
)


def test_tuning_corrects_each_bad_parameter():
    X, y = rankings(400, 6, 8, noise=0.1)
    poor = MLPLabelRanker(hidden=1, learning_rate=1e-6, random_state=0)
    space = {"learning_rate": [1e-6, 0.1], "hidden": [1, 10]}
    tuned = TunedRanker(poor, search_space=space, random_state=0).fit(X[:300], y[:300])
    assert tuned.best_params_ == {"learning_rate": 0.1, "hidden": 10}
    assert tuned.score(X[300:], y[300:]) > 0.75


def test_with_fewer_rows_than_inner_folds_nothing_is_changed():
    assert TunedRanker(MLPLabelRanker()).fit(*rankings(2)).best_params_ == {}


def test_a_search_of_one_point_equals_no_search():
    X, y = table_with_text()
    plain = NeighborsRanker(neighbors=5).fit(X, y)
    tuned = TunedRanker(NeighborsRanker(neighbors=5), search_space={"neighbors": [5]}).fit(X, y)
    assert (tuned.decision_function(X) == plain.decision_function(X)).all()


def test_a_tied_prediction_is_passed_on():
    class Tied(Linear):
        def predict(self, X):
            return np.tile([2, 1, 3, 5, 5, 4], (len(X), 1))

    X, y = rankings(n_labels=6)
    tuned = TunedRanker(Tied()).fit(X, y)
    assert tuned.predict(X[:1]).tolist() == [[2, 1, 3, 5, 5, 4]]
    assert predict_table(tuned, X[:1])["ranking"][0] == "L2>L1>L3>L6>L4=L5"
    assert not hasattr(tuned, "predict_first_proba")


def test_weights_and_probabilities_are_passed_on():
    X, y = rankings(40)
    weights = np.arange(40) % 3
    deep = DeepLabelRanker(hidden=0, steps=20)
    tuned = TunedRanker(deep, search_space={}).fit(X, y, sample_weight=weights)
    alone = clone(tuned.best_ranker_).fit(X, y, weights)
    assert np.array_equal(tuned.predict_first_proba(X), alone.predict_first_proba(X))
    assert np.array_equal(tuned.predict_pairwise_proba(X), alone.predict_pairwise_proba(X))


def test_tuning_is_not_fooled_by_rows_of_the_same_group():
    rng = np.random.default_rng(0)
    X, y = (np.repeat(part, 6, axis=0) for part in rankings(60, 8, noise=3))
    X += 1e-3 * rng.normal(size=X.shape)
    tuned = TunedRanker(NeighborsRanker(neighbors=1), search_space={"neighbors": [120]})
    tuned.set_params(random_state=0)
    assert tuned.fit(X, y).best_params_ == {"neighbors": 1}
    assert tuned.fit(X, y, groups=np.arange(360) // 6).best_params_ == {"neighbors": 120}


def test_tuning_in_time_predicts_only_later_rows():
    horizons = []

    class Watching(Linear):
        def fit(self, X, y):
            self.last_ = X[:, 0].max()
            return super().fit(X, y)

        def predict(self, X):
            horizons.append(X[:, 0].min() - self.last_)
            return super().predict(X)

    X, y = rankings()
    X[:, 0] = X[:, 0].round(1)
    TunedRanker(Watching()).fit(X, y, times=X[:, 0])
    assert min(horizons) > 0


class Favouring(ConstantRanker):
    """Always puts one of two labels first, and keeps what it was trained on."""

    def __init__(self, *, label=0, objective="tau"):
        self.label = label
        self.objective = objective

    def fit(self, X, y, sample_weight=None, *, scores=None, groups=None, times=None):
        self.seen_ = {"sample_weight": sample_weight, "groups": groups, "times": times}
        return super().fit(X, y, scores=scores)

    def _scores(self, X):
        return np.tile(np.eye(2)[self.label], (len(X), 1))


def rare_big_wins():
    """The second label wins one row in four, by so much that it has less regret."""
    is_rare = np.arange(24) % 4 == 0
    y = np.where(is_rare[:, None], [2, 1], [1, 2])
    scores = np.where(is_rare[:, None], [0.0, 10.0], [1.0, 0.0])
    return np.arange(24.0)[:, None], y, scores, is_rare


@pytest.mark.parametrize(("objective", "weight", "label"), [("tau", 9, 1), ("regret", 0.1, 0)])
def test_the_choice_is_weighted(objective, weight, label):
    X, y, scores, is_rare = rare_big_wins()
    tuned = TunedRanker(Favouring(objective=objective), search_space={"label": [0, 1]})
    assert tuned.fit(X, y, scores=scores).best_params_ == {"label": 1 - label}
    tuned.fit(X, y, scores=scores, sample_weight=np.where(is_rare, weight, 1))
    assert tuned.best_params_ == {"label": label}


def test_weights_can_be_routed():
    X, y, _, is_rare = rare_big_wins()
    with config_context(enable_metadata_routing=True):
        tuned = TunedRanker(Favouring(), search_space={"label": [0, 1]})
        tuned.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        params = {"sample_weight": np.where(is_rare, 9, 1)}
        results = cross_validate(tuned, X, y, params=params, cv=2, return_estimator=True)
    assert [model.best_params_ for model in results["estimator"]] == [{"label": 1}] * 2


def test_weights_that_the_ranker_would_ignore_are_refused():
    with pytest.raises(InputError, match=r"MLPLabelRanker.*sample_weight"):
        TunedRanker(MLPLabelRanker()).fit(*rankings(9), sample_weight=np.ones(9))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("split", ["groups", "times"])
@pytest.mark.parametrize("has_missing_values", [False, True])
def test_a_pipelines_last_step_gets_everything(routing, split, has_missing_values):
    X, y, scores, _ = rare_big_wins()
    X[0] = np.nan if has_missing_values else 0
    pipeline = make_pipeline(StandardScaler(), Favouring(objective="regret"))
    tuned = TunedRanker(pipeline, search_space={"favouring__label": [0, 1]})
    metadata = {split: np.arange(24) // 4, "sample_weight": np.full(24, 2.0)}
    with config_context(enable_metadata_routing=routing):
        tuned.fit(X, y, scores=scores, **metadata)
    assert tuned.best_params_ == {"favouring__label": 1}
    assert tuned.predict_expected(X[:1]).tolist() == [[0, 1]]
    fitted = tuned.best_ranker_.ranker_ if has_missing_values else tuned.best_ranker_
    for name, values in metadata.items():
        assert np.array_equal(fitted[-1].seen_[name], values)


def test_a_transformer_that_asks_for_weights_gets_them():
    X, y, _, is_rare = rare_big_wins()
    with config_context(enable_metadata_routing=True):
        steps = [
            step.set_fit_request(sample_weight=True) for step in (StandardScaler(), Favouring())
        ]
        tuned = TunedRanker(make_pipeline(*steps), search_space={})
        tuned.fit(X, y, sample_weight=is_rare)
    assert tuned.best_ranker_[0].mean_ == X[is_rare].mean()


def test_a_grid_may_be_an_array_of_text():
    space = {"approach": np.array(["GA", "CA"])}
    tuned = TunedRanker(MLPLabelRanker("GA", random_state=0), search_space=space)
    assert tuned.fit(*rankings()).best_params_ == {"approach": "CA"}


def test_tuning_follows_the_objective_and_a_third_party_ranker_gets_the_scores():
    class ThirdParty(BaseEstimator):
        def __init__(self, order=(1, 2), objective="tau"):
            self.order = order
            self.objective = objective

        def fit(self, X, y, scores):
            assert np.array_equal(scores_to_ranks(scores), y)

        def predict(self, X):
            return np.tile(self.order, (len(X), 1))

    data = load_dataset(CASES / "risky.csv", scores="t *", best="low")
    for objective, order in {"tau": (1, 2), "regret": (2, 1)}.items():
        tuned = TunedRanker(
            ThirdParty(objective=objective), search_space={"order": [(1, 2), (2, 1)]}
        )
        assert tuned.fit(data.X, data.y, scores=data.scores).best_params_ == {"order": order}
