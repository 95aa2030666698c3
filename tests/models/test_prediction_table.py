"""`predict_table`: its columns, and the models that it accepts."""

from io import StringIO
from unittest.mock import create_autospec

import numpy as np
import pandas as pd
import pytest
from commands import mlplr
from paths import CASES
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic import quick_ranker, scored_dataset, table_with_text
from their_rankers import Linear

from mlplr import (
    ConstantRanker,
    DeepLabelRanker,
    ForestRanker,
    InputError,
    TunedRanker,
    load_model,
    predict_table,
    scores_to_ranks,
)
from mlplr.rankers.preparation import Preparation

SMALL_NETWORKS = {"hidden": 3, "penalty": 1, "steps": 10, "random_state": 0}


def constant_model_and_X(labels):
    X = pd.DataFrame({"x": [0.0]}, pd.Index(["007"], name="id"))
    return ConstantRanker().fit(X, pd.DataFrame([[2, 3, 1]], columns=labels)), X


def test_predictions_carry_names():
    table = predict_table(*constant_model_and_X(["a", "b", "c>d"]), scores=True, top=2)
    assert table.to_dict("index") == {
        "007": {"ranking": '"c>d">a>b', "top 1": "c>d", "top 2": "a"}
        | {"a": 2, "b": 3, "c>d": 1, "score a": 2, "score b": 1, "score c>d": 3}
    }


@pytest.mark.parametrize("clash", ["ranking", "id"])
def test_no_label_takes_another_columns_name(clash):
    table = predict_table(*constant_model_and_X([clash, "b", "c"]))
    assert list(table) == ["ranking", f"position {clash}", "position b", "position c"]


def test_the_probability_is_that_of_the_top_choice():
    X, y = table_with_text(40)
    model = quick_ranker("deep").fit(X, y)
    expected = model.predict_first_proba(X)[model.predict(X) == 1]
    assert np.array_equal(predict_table(model, X, probability=True)["probability"], expected)
    with pytest.raises(InputError, match="--objective regret"):
        predict_table(*constant_model_and_X(list("abc")), probability=True)


def fitted(ranker, n_labels=4):
    """Fit the ranker to scores with ties. Return it and its features."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 2))
    scores = (X @ rng.normal(size=(2, n_labels))).round()
    return ranker.fit(X, scores_to_ranks(scores), scores=scores), X


def assert_table_follows_methods(model, X):
    table = predict_table(model, X, scores=True, chances=True)
    assert np.array_equal(table[model.label_names_], model.predict(X))
    assert np.array_equal(table.filter(like="score"), model.decision_function(X))
    assert np.array_equal(table.filter(like="chance"), model.predict_first_proba(X))


@pytest.mark.parametrize(
    ("ranker", "n_labels", "n_runs"),
    [
        (DeepLabelRanker(**SMALL_NETWORKS), 4, 1),
        (DeepLabelRanker(**SMALL_NETWORKS), 33, 1),
        (DeepLabelRanker(**SMALL_NETWORKS, objective="tau_x"), 4, 1),
        (DeepLabelRanker(**SMALL_NETWORKS, objective="tau_x"), 33, 2),
        (DeepLabelRanker(**SMALL_NETWORKS, objective="regret"), 4, 1),
        (quick_ranker("auto").set_params(objective="regret"), 4, 1),
        (quick_ranker("gp"), 4, 2),
        (TunedRanker(DeepLabelRanker(**SMALL_NETWORKS), search_space={}, folds=2), 4, 1),
    ],
)
def test_columns_share_a_run_of_the_model_and_keep_their_bits(
    ranker, n_labels, n_runs, monkeypatch
):
    model, X = fitted(ranker, n_labels)
    monkeypatch.setattr("mlplr._arrays.BLOCK_CELLS", 2000)  # The rows then take several blocks.
    assert_table_follows_methods(model, X)

    transform = create_autospec(Preparation.transform, side_effect=Preparation.transform)
    monkeypatch.setattr(Preparation, "transform", transform)
    table = predict_table(model, X, scores=True, chances=True, exclude="L1")
    assert transform.call_count == n_runs
    among_the_rest = model.predict_first_proba(X, among=range(1, n_labels))
    assert np.array_equal(table.filter(like="chance"), among_the_rest)


@pytest.mark.parametrize("method", ["predict", "_scores", "predict_first_proba"])
@pytest.mark.parametrize("is_tuned", [False, True])
def test_an_override_in_a_subclass_reaches_the_table(method, is_tuned):
    def mirrored(self, X):
        return getattr(DeepLabelRanker, method)(self, X)[:, ::-1]

    subclass = type("Mirrored", (DeepLabelRanker,), {method: mirrored, "__module__": __name__})
    ranker = subclass(**SMALL_NETWORKS)
    if is_tuned:
        ranker = TunedRanker(ranker, search_space={}, folds=2)
    assert_table_follows_methods(*fitted(ranker))


def test_fractional_positions_are_kept():
    class MeanPositions(ConstantRanker):
        def predict(self, X):
            return np.tile([1.5, 3, 1.5], (len(X), 1))

    model, X = fitted(MeanPositions(), n_labels=3)
    assert predict_table(model, X).iloc[0].tolist() == ["L1=L3>L2", 1.5, 3, 1.5]
    assert predict_table(model, X[:1], long=True)["position"].tolist() == [1.5, 1.5, 3]


def test_a_pipeline_predicts_by_name():
    data = scored_dataset()
    X, y = data.frames()
    X.index += 100
    pipeline = make_pipeline(StandardScaler(), ForestRanker(trees=3, objective="regret"))
    pipeline.fit(X.to_numpy(), y, forestranker__scores=data.scores)
    table = predict_table(pipeline, X.set_axis([0, 1], axis=1), expected=True, chances=True)
    assert table.index.equals(X.index)
    assert np.array_equal(table[list(y)], pipeline.predict(X.to_numpy()))


def test_other_models_are_refused():
    X, y = scored_dataset().frames()
    with pytest.raises(InputError, match="Linear"):
        predict_table(Linear().fit(X, y), X)
    with pytest.raises(NotFittedError):
        predict_table(ConstantRanker(), X)


@pytest.mark.parametrize("name", ["constant", "forest", "deep", "auto", "tuned"])
def test_a_label_without_a_score_has_no_expected_score(name):
    data = scored_dataset(20)
    X, y = data.frames()
    scores = np.where([False, True, False], np.nan, data.scores)
    ranker = quick_ranker("forest" if name == "tuned" else name).set_params(objective="regret")
    if name == "tuned":
        ranker = TunedRanker(ranker, search_space={})
    ranker.fit(X, y, scores=scores)
    assert ranker.unobserved_labels_ == ["b"]
    assert (np.isnan(ranker.predict_expected(X)) == [False, True, False]).all()
    assert np.isfinite(ranker.decision_function(X)).all()


def test_a_label_that_was_never_measured_has_an_empty_cell(tmp_path):
    file = CASES / "never-measured.csv"
    model = tmp_path / "model.mlplr"
    mlplr(
        f"train --dataset '{file}' --scores 'y *' --best high --unlisted unobserved "
        f"--method constant --objective regret --no-estimate --out '{model}'"
    )
    assert load_model(model).unobserved_labels_ == ["a"]
    output = mlplr(f"predict '{model}' '{file}' --expected").stdout
    table = pd.read_csv(StringIO(output), keep_default_na=False)
    assert set(table["expected a"]) == {""}
    assert table["expected b"].dtype == float
