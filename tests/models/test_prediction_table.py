"""`predict_table`: its columns, and the models that it accepts."""

from io import StringIO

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

from mlplr import ConstantRanker, ForestRanker, InputError, TunedRanker, load_model, predict_table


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
