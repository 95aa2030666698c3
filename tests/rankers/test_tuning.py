import numpy as np
from sklearn.base import clone
from synthetic import rankings, table_with_text
from their_rankers import Linear

from mlplr import DeepLabelRanker, MLPLabelRanker, NeighborsRanker, TunedRanker, predict_table


def test_tuning_mends_each_bad_parameter():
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

    X, y = rankings(labels=6)
    tuned = TunedRanker(Tied()).fit(X, y)
    assert tuned.predict(X[:1]).tolist() == [[2, 1, 3, 5, 5, 4]]
    assert predict_table(tuned, X[:1])["ranking"][0] == "L2>L1>L3>L6>L4=L5"
    assert not hasattr(tuned, "predict_first_proba")


def test_weights_and_probabilities_are_passed_on():
    X, y = rankings(40)
    weights, deep = np.arange(40) % 3, DeepLabelRanker(hidden=0, steps=20)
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
    leads = []

    class Watching(Linear):
        def fit(self, X, y):
            self.last_ = X[:, 0].max()
            return super().fit(X, y)

        def predict(self, X):
            leads.append(X[:, 0].min() - self.last_)
            return super().predict(X)

    X, y = rankings()
    X[:, 0] = X[:, 0].round(1)
    TunedRanker(Watching()).fit(X, y, times=X[:, 0])
    assert min(leads) > 0
