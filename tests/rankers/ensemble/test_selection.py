"""The objective "regret": picking the label with the best expected score."""

import numpy as np
import pytest
from paths import CASES
from synthetic import quick_ranker, scored_dataset

from mlplr import (
    InputError,
    load_dataset,
    load_model,
    predict_table,
    regret,
    save_model,
    scores_to_ranks,
)

WITH_EXPECTED_SCORES = ["auto", "deep", "forest", "constant"]
each_with_expected_scores = pytest.mark.parametrize("name", WITH_EXPECTED_SCORES)
each_method = pytest.mark.parametrize(
    "name", [*WITH_EXPECTED_SCORES, "labelwise", "RPC", "RPC forest"]
)


def fitted(name, X, scores, **metadata):
    ranker = quick_ranker(name.split()[0]).set_params(objective="regret")
    if name == "RPC forest":
        ranker.set_params(learner="forest", trees=10)
    return ranker.fit(X, scores_to_ranks(scores), scores=scores, **metadata)


def runtimes(n_samples, seed):
    """Return features and negated runtimes that span six orders of magnitude, some missing.

    Each solver is best in its own region.
    """
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n_samples, 2))
    scores = -(10 ** (3 * np.outer(X[:, 0], [1, -1, 0.2]) + 0.1 * rng.normal(size=(n_samples, 3))))
    return X, np.where(rng.random(scores.shape) < 0.15, np.nan, scores)


@pytest.mark.parametrize("name", [*WITH_EXPECTED_SCORES, "RPC"])
def test_the_safe_solver_beats_the_one_that_often_times_out(name):
    data = load_dataset(CASES / "risky.csv", scores="t *", best="low")
    ranker = fitted(name, data.X[:80], data.scores[:80])
    assert regret(data.scores[80:], ranker.predict(data.X[80:])) < 1


@pytest.mark.parametrize("name", ["auto", "deep", "forest", "labelwise", "RPC", "RPC forest"])
def test_it_learns_from_runtimes_with_missing_values(name):
    X, scores = runtimes(200, 0)
    new, truth = runtimes(300, 1)
    single_best_regret = regret(truth, fitted("constant", X, scores).predict(new))
    assert regret(truth, fitted(name, X, scores).predict(new)) < 0.3 * single_best_regret


@each_with_expected_scores
def test_expected_scores_follow_the_unit_and_the_offset(name):
    X, scores = runtimes(60, 0)
    ranker = fitted(name, X, scores)
    rescaled = fitted(name, X, 60 * scores + 1000)
    expected = ranker.predict_expected(X)
    np.testing.assert_allclose(rescaled.predict_expected(X), 60 * expected + 1000, atol=0.5)
    best_first = np.take_along_axis(expected, ranker.predict(X).argsort(axis=1), axis=1)
    assert (np.diff(best_first) <= 0).all()  # They tie only at the ends of the training range.
    assert np.nanmin(scores) <= expected.min() <= expected.max() <= np.nanmax(scores)


@pytest.mark.parametrize("name", ["auto", "deep", "forest"])
def test_expected_scores_and_probabilities_are_near_the_truth(name):
    data = scored_dataset(400)
    new = scored_dataset(300, seed=1)
    ranker = fitted(name, data.X, data.scores)
    assert np.abs(ranker.predict_expected(new.X) - new.scores).mean() < 0.4
    for among in ([0, 1, 2], [1, 2]):
        probabilities = ranker.predict_first_proba(new.X, among)
        best = new.y[:, among].argmin(axis=1)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        accuracy = (probabilities.argmax(axis=1) == best).mean()
        assert accuracy > 0.8
        assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


@each_method
def test_a_saved_model_predicts_as_before(name, tmp_path):
    data = scored_dataset(30)
    ranker = fitted(name, data.X, data.scores, groups=np.arange(30) % 3)
    save_model(ranker, tmp_path / "model")
    columns = dict.fromkeys(["expected", "chances"], name in WITH_EXPECTED_SCORES) | {
        "scores": True
    }
    before = predict_table(ranker, data.X, **columns)
    after = predict_table(load_model(tmp_path / "model"), data.X, **columns)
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
    with pytest.raises(InputError, match="scores="):
        quick_ranker(name.split()[0]).set_params(objective="regret").fit(data.X, data.y)


@pytest.mark.parametrize("name", ["auto", "deep"])
def test_expected_scores_are_not_shrunk_where_the_pick_is_easy(name):
    # Half the single best label picks as well as the other members alone, and so gets weight.
    X = np.arange(60.0)[:, None]
    scores = np.hstack([20 + X, 79 - X])
    ranker = fitted(name, X, scores)
    assert ranker.weights_["the single best label"] > 0.1
    rows = [15, 45]
    assert ranker.decision_function(X[rows]) != pytest.approx(scores[rows], abs=1.5)
    assert ranker.predict_expected(X[rows]) == pytest.approx(scores[rows], abs=1.5)
