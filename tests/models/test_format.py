"""Model files: saving, loading those of earlier releases, and refusing damaged ones."""

import json
import os
import pickle
import warnings
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from mutants import write_mutant
from paths import CASES, FIXTURES
from synthetic import quick_ranker, rankings, table_with_text
from their_rankers import Linear

from mlplr import (
    InputError,
    LabelRanker,
    TunedRanker,
    load_dataset,
    load_model,
    predict_table,
    save_model,
)
from mlplr._stored import Stored
from mlplr.learners.forest.trees import Forest
from mlplr.models.format import FORMAT
from mlplr.models.serialization import NewerModelError
from mlplr.rankers.registry import METHODS

RELEASED = sorted(FIXTURES.glob("models-*/*.mlplr"))
each_released = pytest.mark.parametrize(
    "path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}"
)
MUTATIONS = int(os.environ.get("MLPLR_TEST_MUTATIONS", 15))


@pytest.fixture
def saved(tmp_path):
    save_model(quick_ranker("CA").fit(*table_with_text()), tmp_path / "model")
    return tmp_path / "model"


def assert_refused_as_damaged(error, path):
    assert str(path) in str(error)
    assert "mlplr train" in str(error)  # the command that makes a new model


@pytest.mark.parametrize("name", [*METHODS, "TunedRanker"])
def test_a_saved_model_predicts_exactly_as_before(name, tmp_path):
    X, y = table_with_text(40)
    ranker = quick_ranker(name).fit(X, y)
    save_model(ranker, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert repr(loaded) == repr(ranker)
    assert predict_table(loaded, X, scores=True).equals(predict_table(ranker, X, scores=True))


@each_released
def test_released_models_open_and_score_as_they_did(path):
    rows = pd.read_csv(path.with_name("rows.csv"))
    model = load_model(path)
    scores = pd.read_csv(path.with_name("scores.csv"), index_col="model")
    expected = scores.loc[path.stem].dropna(axis=1)
    assert model.label_names_ == list(expected)
    np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
@pytest.mark.parametrize("name", ["days", "times"])
def test_released_models_read_dates_as_they_did(release, name, tmp_path):
    folder = FIXTURES / "dated"
    text = (CASES / "dated-new.csv").read_text("utf-8")
    if name == "times":
        text = text.replace("-01,", "-01 09:30:00.25+02:00,")
    (tmp_path / "new.csv").write_text(text, "utf-8")
    data = load_dataset(tmp_path / "new.csv", scores="y *", best="high")
    stem = f"{name}-{release}"
    expected = pd.read_csv(folder / f"{stem}.csv").to_numpy()
    pickled = pickle.loads((folder / f"{stem}.pickle").read_bytes())
    for model in (load_model(folder / f"{stem}.mlplr"), pickled):
        assert np.array_equal(model.predict(data.frames()[0]), expected)
        assert np.array_equal(model.predict(data.X), expected)


def test_every_format_has_fixtures():
    assert {path.parent.name for path in RELEASED} == {f"models-{n + 1}" for n in range(FORMAT)}


@each_released
def test_a_mutated_model_is_refused_or_predicts(path, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.read_csv(path.with_name("rows.csv"))
    rows = pd.DataFrame({name: rng.choice(column, 40) for name, column in rows.items()})
    n_refused = 0
    for _ in range(MUTATIONS):
        write_mutant(path, tmp_path / "mutant", rng)
        try:
            model = load_model(tmp_path / "mutant")
        except InputError as error:
            assert "mutant" in str(error)
            n_refused += 1
        else:
            with warnings.catch_warnings(action="ignore"), suppress(InputError):
                assert len(predict_table(model, rows, scores=True)) == len(rows)
    assert n_refused


@pytest.mark.parametrize(
    ("method", "part", "value"),
    [
        ("forest", "links", 0),  # a cycle
        ("forest", "links", 10**9),
        ("forest", "kinds", 10**9),
        ("forest", "roots", -(10**9)),
        ("forest", "attribute", 10**9),
        ("LRT", "left_child_", 0),
        ("IBLR", "positions_", 10**9),
        ("EW", "rule_attributes_", 10**9),
    ],
)
def test_a_wrong_index_is_found_wherever_it_lies(method, part, value, tmp_path):
    ranker = quick_ranker(method).fit(*rankings())
    state = vars(ranker.forest_.forest if method == "forest" else ranker)
    # The last split, which a trial prediction is unlikely to reach.
    splits = state.get("attribute", state.get("attribute_"))
    is_node = part in ("links", "attribute", "left_child_")
    state[part][np.flatnonzero(splits >= 0)[-1] if is_node else -1] = value
    save_model(ranker, tmp_path / "model")
    with pytest.raises(InputError) as refusal:
        load_model(tmp_path / "model")
    assert_refused_as_damaged(refusal.value, tmp_path / "model")


def forests_in(value):
    """Yield every `Forest` that a fitted ranker holds, however deep."""
    if isinstance(value, Forest):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from forests_in(item)
    elif isinstance(value, Stored | LabelRanker):
        yield from forests_in(list(vars(value).values()))


@pytest.mark.parametrize(
    ("method", "objective", "n_labels"),
    [
        ("auto", "tau", 3),
        ("auto", "regret", 3),
        ("forest", "regret", 3),
        ("forest", "tau", 33),
        ("labelwise", "tau", 3),
        ("RPC", "tau", 3),
    ],
)
def test_a_wrong_index_is_found_in_every_kind_of_forest(method, objective, n_labels, tmp_path):
    # With so few rows there is no validation, and so every candidate of `auto` stays.
    X, y = rankings(4, n_labels=n_labels)
    settings = {"learner": "forest"} if method == "RPC" else {}
    ranker = quick_ranker(method).set_params(objective=objective, **settings).fit(X, y, scores=-y)
    forest = list(forests_in(ranker))[-1]
    # No leaf refers to this entry, so no trial prediction could find it.
    forest.kinds = np.append(forest.kinds, np.int32(10**9))
    forest.shares = np.append(forest.shares, np.float32(1))
    save_model(ranker, tmp_path / "model")
    with pytest.raises(InputError) as refusal:
        load_model(tmp_path / "model")
    assert_refused_as_damaged(refusal.value, tmp_path / "model")


def test_a_model_cut_or_changed_anywhere_is_refused_or_unharmed(saved):
    content = saved.read_bytes()
    X, _ = table_with_text()
    expected = load_model(saved).decision_function(X)
    for offset in np.random.default_rng(0).integers(len(content), size=150):
        for damaged in (content[:offset], content[:offset] + b"\xff" + content[offset + 1 :]):
            saved.write_bytes(damaged)
            try:
                assert np.array_equal(load_model(saved).decision_function(X), expected)
            except InputError as error:
                assert_refused_as_damaged(error, saved)


@pytest.mark.parametrize(
    ("description", "unknown"),
    [
        ({"format": 99}, "99"),
        ({"format": 1, "model": {"ranker": ["os.system", 0, 0]}}, "os.system"),
    ],
)
def test_a_newer_model_is_told_apart_from_a_damaged_one(saved, description, unknown):
    with ZipFile(saved, "w") as archive:
        archive.writestr("model.json", json.dumps(description))
    with pytest.raises(InputError) as refusal:
        load_model(saved)
    assert isinstance(refusal.value.__cause__, NewerModelError)
    assert unknown in str(refusal.value).replace(str(saved), "")


def test_third_party_rankers_are_refused_and_the_old_file_stays(saved):
    content = saved.read_bytes()
    with pytest.raises(InputError, match="Linear"):
        save_model(TunedRanker(Linear()).fit(*rankings()), saved)
    assert saved.read_bytes() == content


def test_a_refit_under_another_objective_keeps_nothing_of_the_last(tmp_path):
    X, y = rankings(30, n_features=3)
    ranker = quick_ranker("forest").set_params(objective="tau_x").fit(X, y)
    for objective, n_features in [("regret", 1), ("tau", 3)]:
        ranker.set_params(objective=objective).fit(X[:, :n_features], y, scores=-y)
        save_model(ranker, tmp_path / "model")
        assert len(vars(load_model(tmp_path / "model")).keys() & {"forest_", "picker_"}) == 1
