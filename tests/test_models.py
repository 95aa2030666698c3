import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from synthetic import quick_ranker, rankings, table_with_text
from their_rankers import Linear

from mlplr import InputError, TunedRanker, load_model, predict_table, save_model
from mlplr.rankers.methods import METHODS

RELEASED = Path(__file__).parent / "fixtures" / "models-1"
SCORES = pd.read_csv(RELEASED / "scores.csv", index_col="model")


@pytest.fixture
def saved(tmp_path):
    save_model(quick_ranker("CA").fit(*table_with_text()), tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("name", [*METHODS, "TunedRanker"])
def test_a_saved_model_predicts_exactly_as_before(name, tmp_path):
    X, y = table_with_text(40)
    ranker = quick_ranker(name).fit(X, y)
    save_model(ranker, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert repr(loaded) == repr(ranker)
    assert predict_table(loaded, X, scores=True).equals(predict_table(ranker, X, scores=True))


@pytest.mark.parametrize("name", SCORES.index.unique())
def test_released_models_open_and_score_as_they_did(name):
    rows, expected = pd.read_csv(RELEASED / "rows.csv"), SCORES.loc[name]
    model = load_model(RELEASED / f"{name}.mlplr")
    assert model.label_names_ == list(expected)
    np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-4)


def test_a_model_cut_or_changed_anywhere_is_refused_or_unharmed(saved):
    content, (X, _) = saved.read_bytes(), table_with_text()
    expected = load_model(saved).decision_function(X)
    for place in np.random.default_rng(0).integers(len(content), size=150):
        for damaged in (content[:place], content[:place] + b"\xff" + content[place + 1 :]):
            saved.write_bytes(damaged)
            try:
                assert np.array_equal(load_model(saved).decision_function(X), expected)
            except InputError as error:
                assert "cut short, damaged or not a model" in str(error)


@pytest.mark.parametrize(
    "description", [{"format": 99}, {"format": 1, "model": {"ranker": ["os.system", 0, 0]}}]
)
def test_a_newer_model_asks_for_an_upgrade(saved, description):
    with ZipFile(saved, "w") as archive:
        archive.writestr("model.json", json.dumps(description))
    with pytest.raises(InputError, match="newer mlplr"):
        load_model(saved)


def test_other_peoples_rankers_are_refused_and_the_old_file_stays(saved):
    content = saved.read_bytes()
    with pytest.raises(InputError, match="not a Linear"):
        save_model(TunedRanker(Linear()).fit(*rankings()), saved)
    assert saved.read_bytes() == content
