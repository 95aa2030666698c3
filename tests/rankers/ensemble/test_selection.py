"""The objective regret."""

import numpy as np
import pytest
from paths import CASES
from sklearn.base import BaseEstimator
from synthetic import quick_ranker, scored_dataset

from mlplr import (
    InputError,
    PairwiseRanker,
    TunedRanker,
    load_dataset,
    load_model,
    predict_table,
    regret,
    save_model,
    scores_to_ranks,
)

ESTIMATING = ["auto", "deep", "forest", "constant"]
each_estimating = pytest.mark.parametrize("name", ESTIMATING)
each_method = pytest.mark.parametrize("name", [*ESTIMATING, "labelwise", "RPC", "RPC forest"])


def fitted(name, X, scores, **known):
    ranker = quick_ranker(name.split()[0]).set_params(objective="regret")
    if name == "RPC forest":
        ranker.set_params(learner="forest", trees=10)
    return ranker.fit(X, scores_to_ranks(scores), scores=scores, **known)


def runtimes(rows, seed):
    """Negated, over six orders of magnitude, and with gaps. Each solver has its own region."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, 2))
    scores = -(10 ** (3 * np.outer(X[:, 0], [1, -1, 0.2]) + 0.1 * rng.normal(size=(rows, 3))))
    return X, np.where(rng.random(scores.shape) < 0.15, np.nan, scores)


@pytest.mark.parametrize("name", [*ESTIMATING, "RPC"])
def test_the_safe_solver_beats_the_one_that_often_times_out(name):
    data = load_dataset(CASES / "risky.csv", scores="t *", best="low")
    ranker = fitted(name, data.X[:80], data.scores[:80])
    assert regret(data.scores[80:], ranker.predict(data.X[80:])) < 1


@pytest.mark.parametrize("name", ["auto", "deep", "forest", "labelwise", "RPC", "RPC forest"])
def test_it_learns_from_runtimes_with_gaps(name):
    (X, scores), (new, truth) = runtimes(200, 0), runtimes(300, 1)
    single = regret(truth, fitted("constant", X, scores).predict(new))
    assert regret(truth, fitted(name, X, scores).predict(new)) < 0.3 * single


@each_estimating
def test_expected_scores_follow_the_unit_and_the_offset(name):
    X, scores = runtimes(60, 0)
    one, other = (fitted(name, X, each) for each in (scores, 60 * scores + 1000))
    expected = one.predict_expected(X)
    np.testing.assert_allclose(other.predict_expected(X), 60 * expected + 1000, atol=0.5)
    assert np.array_equal(one.predict(X), scores_to_ranks(expected))
    assert np.nanmin(scores) <= expected.min() <= expected.max() <= np.nanmax(scores)


@pytest.mark.parametrize("name", ESTIMATING[:3])
def test_expected_scores_and_chances_are_near_the_truth(name):
    data, new = scored_dataset(400), scored_dataset(300, seed=1)
    ranker = fitted(name, data.X, data.scores)
    assert np.abs(ranker.predict_expected(new.X) - new.scores).mean() < 0.4
    for among in ([0, 1, 2], [1, 2]):
        chances, best = ranker.predict_first_proba(new.X, among), new.y[:, among].argmin(axis=1)
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        hits = (chances.argmax(axis=1) == best).mean()
        assert hits > 0.8 and chances.max(axis=1).mean() == pytest.approx(hits, abs=0.07)


@each_method
def test_a_saved_model_predicts_as_before(name, tmp_path):
    data = scored_dataset(30)
    ranker = fitted(name, data.X, data.scores, groups=np.arange(30) % 3)
    save_model(ranker, tmp_path / "model")
    columns = dict.fromkeys(["expected", "chances"], name in ESTIMATING) | {"scores": True}
    before, after = (
        predict_table(m, data.X, **columns) for m in (ranker, load_model(tmp_path / "model"))
    )
    assert before.equals(after)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "scores", [[[1, 2, 3]], [[5, 5, 5]] * 6, [[np.nan] * 3] * 6, [[1, np.nan, 0]] * 6]
)
@each_method
def test_awkward_scores_give_a_prediction(name, scores):
    X = scored_dataset(len(scores)).X
    assert (np.sort(fitted(name, X, np.array(scores, float)).predict(X)) == [1, 2, 3]).all()


@each_method
def test_without_scores_it_is_refused(name):
    data = scored_dataset(10)
    with pytest.raises(InputError, match="learns from scores"):
        quick_ranker(name.split()[0]).set_params(objective="regret").fit(data.X, data.y)


def test_a_parameter_that_would_do_nothing_is_refused():
    with pytest.raises(InputError, match="penalty does nothing"):
        PairwiseRanker(learner="forest", penalty=1).fit(*scored_dataset(10).frames())


def test_tuning_follows_the_objective_and_an_outside_ranker_gets_the_scores():
    class Theirs(BaseEstimator):
        def __init__(self, order=(1, 2), objective="tau"):
            self.order, self.objective = order, objective

        def fit(self, X, y, scores):
            assert np.array_equal(scores_to_ranks(scores), y)

        def predict(self, X):
            return np.tile(self.order, (len(X), 1))

    data = load_dataset(CASES / "risky.csv", scores="t *", best="low")
    for objective, order in {"tau": (1, 2), "regret": (2, 1)}.items():
        tuned = TunedRanker(Theirs(objective=objective), search_space={"order": [(1, 2), (2, 1)]})
        assert tuned.fit(data.X, data.y, scores=data.scores).best_params_ == {"order": order}
