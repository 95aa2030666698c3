"""The rankers that use label features: auto, gp and long-forest."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from synthetic import screen

from mlplr import (
    AutoRanker,
    ForestRanker,
    GaussianProcessRanker,
    InputError,
    LongForestRanker,
    TrainingData,
    TunedRanker,
    kendall_tau,
    load_model,
    save_model,
    scores_to_ranks,
)
from mlplr.rankers.ensemble.stacking import cautious_weights
from mlplr.results.schema import PARTIAL_REVISIONS

CLASSES = [AutoRanker, GaussianProcessRanker, LongForestRanker]
EVERY_KIND = [(each, objective) for each in CLASSES for objective in ("tau", "regret")]
DATA = screen(30)
NEW = screen(100, seed=1)
X_NEW, _ = NEW.frames()
R = ["r/wet", "r/dry"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(ranker_class, objective="regret", data=DATA, labels=None, **parameters):
    X, _ = data.frames()
    labels = labels or data.label_names
    scores = pd.DataFrame(data.scores, columns=data.label_names)[labels]
    parameters = {"label_features": data.label_features, "random_state": 0} | parameters
    if ranker_class is LongForestRanker:
        parameters.setdefault("trees", 20)
    ranker = ranker_class(objective=objective, **parameters)
    return ranker.fit(X, scores_to_ranks(scores), scores=scores)


@cache
def without_ligand_r(ranker_class, objective):
    return fit(ranker_class, objective, labels=[name for name in DATA.label_names if name not in R])


@pytest.mark.parametrize(("ranker_class", "objective"), EVERY_KIND)
def test_a_new_ligand_is_ranked_by_its_size_and_changes_no_other_score(ranker_class, objective):
    ranker = without_ligand_r(ranker_class, objective)
    extended = ranker.with_labels(DATA.label_features)
    assert extended.label_names_ == ranker.label_names_ + R
    scores = pd.DataFrame(extended.decision_function(X_NEW), columns=extended.label_names_)
    assert scores.to_numpy()[:, :6] == pytest.approx(ranker.decision_function(X_NEW))
    # The larger a row, the more it prefers the large ligand r to the small one p.
    preference = scores[R].mean(axis=1) - scores[["p/wet", "p/dry"]].mean(axis=1)
    assert np.corrcoef(preference, X_NEW["bulk"])[0, 1] > 0.7


@pytest.mark.parametrize(("ranker_class", "objective"), EVERY_KIND)
def test_a_saved_or_pickled_model_predicts_and_takes_labels_as_before(ranker_class, objective):
    ranker = without_ligand_r(ranker_class, objective)
    save_model(ranker, "model.mlplr")
    expected = ranker.with_labels(DATA.label_features).predict_first_proba(X_NEW)
    for copy in load_model("model.mlplr"), pickle.loads(pickle.dumps(ranker)):
        assert (copy.with_labels(DATA.label_features).predict_first_proba(X_NEW) == expected).all()


def test_a_label_without_a_measurement_is_like_one_that_is_added_later():
    scores = np.where(np.isin(DATA.label_names, R), np.nan, DATA.scores)
    ranker = GaussianProcessRanker(
        label_features=DATA.label_features, objective="regret", random_state=0
    )
    X, y = DATA.frames()
    ranker.fit(X, scores_to_ranks(pd.DataFrame(scores, columns=y.columns)), scores=scores)
    added = without_ligand_r(GaussianProcessRanker, "regret").with_labels(DATA.label_features)
    order = [added.label_names_.index(name) for name in DATA.label_names]
    observed = np.where(np.arange(8) % 3 == 1, NEW.scores, np.nan)
    in_added_order = pd.DataFrame(observed, columns=DATA.label_names)
    expected = added.predict_interval(X_NEW, in_added_order)[:, :, order]
    assert ranker.predict_interval(X_NEW, observed) == pytest.approx(expected)
    assert ranker.unobserved_labels_ == R


def test_a_new_label_has_a_wider_interval_and_an_unrelated_one_has_none():
    new = pd.DataFrame(
        {"ligand": "z", "solvent": ["wet", "oil"], "size": np.nan}, ["z/wet", "z/oil"]
    )
    ranker = without_ligand_r(GaussianProcessRanker, "regret").with_labels(new)
    low, high = ranker.predict_interval(X_NEW)
    widths = (high - low).mean(axis=0)
    assert widths[6] > widths[:6].max()
    assert np.isnan(widths[7])
    assert np.isnan(ranker.predict_expected(X_NEW)[:, 7]).all()
    assert (ranker.predict(X_NEW)[:, 7] == 8).all()


def test_a_known_part_needs_only_its_name_and_a_new_one_its_descriptors():
    ranker = without_ligand_r(GaussianProcessRanker, "tau")
    named = pd.DataFrame({"ligand": ["q"], "solvent": ["oil"]}, ["q/oil"])
    scores = ranker.with_labels(named).decision_function(X_NEW)
    assert (scores == ranker.with_labels(named.assign(size=-0.5)).decision_function(X_NEW)).all()
    with pytest.raises(InputError, match="'size'"):
        ranker.with_labels(named.assign(ligand="z"))


def test_label_features_are_found_by_name_also_when_tuned():
    expected = fit(LongForestRanker, trees=3).decision_function(X_NEW)
    reversed_table = DATA.label_features[::-1]
    ranker = fit(LongForestRanker, trees=3, label_features=reversed_table)
    assert (ranker.decision_function(X_NEW) == expected).all()

    def tuned(table):
        inner = LongForestRanker(label_features=table, objective="regret", random_state=0)
        return (
            TunedRanker(inner, search_space={"trees": [2]})
            .set_params(ranker__trees=2)
            .fit(*DATA.frames(), scores=DATA.scores)
        )

    new = DATA.label_features[:1].set_axis(["copy"])
    in_order, in_reverse = (
        tuned(table).with_labels(new) for table in (DATA.label_features, reversed_table)
    )
    assert (in_order.predict_expected(X_NEW) == in_reverse.predict_expected(X_NEW)).all()
    with pytest.raises(InputError, match="'p/wet'"):
        fit(GaussianProcessRanker, label_features=DATA.label_features[1:])


def test_unnamed_labels_take_their_features_in_order_whatever_the_index():
    table = DATA.label_features.set_axis([f"L{number}" for number in range(8, 0, -1)])
    ranker = GaussianProcessRanker(label_features=table, random_state=0).fit(DATA.X, DATA.y)
    assert (
        ranker.decision_function(NEW.X)
        == fit(GaussianProcessRanker, "tau").decision_function(X_NEW)
    ).all()


def test_cross_validation_works_with_as_many_rows_as_labels():
    data = screen(8)
    ranker = GaussianProcessRanker(label_features=data.label_features, random_state=0)
    scores = cross_val_score(ranker, data.X, data.y, cv=KFold(2), error_score="raise")
    assert scores[0] == ranker.fit(data.X[4:], data.y[4:]).score(data.X[:4], data.y[:4])


def test_auto_learns_from_a_sparse_table_where_imputing_fails():
    sparse = screen(40, missing=0.7)
    X, y = sparse.frames()
    imputing = ForestRanker(objective="regret", random_state=0).fit(X, y, scores=sparse.scores)
    ranker = fit(AutoRanker, data=sparse)
    assert (
        kendall_tau(NEW.y, ranker.predict(X_NEW))
        > kendall_tau(NEW.y, imputing.predict(X_NEW)) + 0.05
    )
    assert ranker.dyads_.base is None


def test_a_label_that_often_wins_but_fails_badly_is_not_picked_from_a_sparse_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 2))
    costs = np.column_stack([np.where(rng.random(150) < 0.25, 3000, 5), [8] * 150, [30] * 150])
    scores = np.where(rng.random(costs.shape) < 0.3, np.nan, -costs)
    ranker = GaussianProcessRanker(objective="regret", random_state=0)
    ranker.fit(X, scores_to_ranks(scores), scores=scores)
    rows = rng.normal(size=(50, 2))
    assert (ranker.predict(rows)[:, 0] == 3).all()
    assert ranker.predict_expected(rows).mean(axis=0)[1:] == pytest.approx([-8, -30], abs=40)
    assert ranker.predict_first_proba(rows).mean(axis=0).argmax() == 0


def test_measured_scores_improve_the_ranking_of_the_rest():
    ranker = fit(GaussianProcessRanker)
    observed = np.where(np.arange(8) < 2, NEW.scores, np.nan)
    expected = ranker.predict_expected(X_NEW, observed)
    assert (expected[:, :2] == observed[:, :2]).all()
    truth = scores_to_ranks(NEW.scores[:, 2:])
    before = kendall_tau(truth, scores_to_ranks(ranker.predict_expected(X_NEW)[:, 2:]))
    assert kendall_tau(truth, scores_to_ranks(expected[:, 2:])) > before + 0.2
    with pytest.raises(InputError, match="negate"):
        ranker.predict_expected(X_NEW[:1], -observed[:1])
    chances = ranker.predict_first_proba(X_NEW, observed=observed)
    assert not chances[:, :2].any()
    assert chances.sum(axis=1) == pytest.approx(1)


def test_the_unit_of_the_scores_does_not_matter():
    ranker = fit(GaussianProcessRanker)
    scaled = GaussianProcessRanker(
        label_features=DATA.label_features, objective="regret", random_state=0
    )
    scaled.fit(*DATA.frames(), scores=1e200 * (DATA.scores - 7))
    assert scaled.predict_interval(X_NEW) / 1e200 + 7 == pytest.approx(
        ranker.predict_interval(X_NEW)
    )


@pytest.mark.parametrize("n_rows", [1, 2, 5])
def test_a_few_rows_still_give_intervals(n_rows):
    ranker = fit(AutoRanker, data=screen(n_rows))
    observed = np.where(np.arange(8) < 2, NEW.scores, np.nan)
    low, high = ranker.predict_interval(X_NEW, observed)
    expected = ranker.predict_expected(X_NEW, observed)
    assert ((low <= expected) & (expected <= high)).all()


def test_the_long_forest_is_scikit_learns_forest_on_the_long_table():
    def long_table(X):
        labels = pd.get_dummies(DATA.label_features).to_numpy(float)
        return np.hstack([np.repeat(X, 8, axis=0), np.tile(labels, (len(X), 1))])

    theirs = RandomForestRegressor(random_state=0).fit(long_table(DATA.X), DATA.scores.ravel())
    ours = fit(LongForestRanker, trees=100).predict_expected(X_NEW)
    assert np.corrcoef(ours.ravel(), theirs.predict(long_table(NEW.X)))[0, 1] > 0.98


def test_a_long_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("mlplr.learners.dyads.long_forest.MAX_VALUES", 100)
    with pytest.raises(InputError, match="240 lines"):
        fit(LongForestRanker)


@pytest.mark.parametrize(
    ("objective", "missing", "has_features", "revision"),
    [
        ("tau", 0.5, False, 2),
        ("regret", 0, False, 2),
        ("tau_x", 0, True, 2),
        ("tau", 0, True, 3),
        ("regret", 0.5, False, 3),
    ],
)
def test_auto_has_a_new_revision_only_where_it_uses_dyads(
    objective, missing, has_features, revision
):
    data = screen(missing=missing)
    ranker = AutoRanker(
        objective=objective, label_features=data.label_features if has_features else None
    )
    assert ranker._revision_on(TrainingData(data.X, data.y, scores=data.scores)) == revision
    assert PARTIAL_REVISIONS["auto"] == [3]


def test_weights_leave_their_default_only_on_clear_evidence():
    rng = np.random.default_rng(0)
    default = np.array([0.5, 0.5])
    good, bad = rng.normal(size=(2, 2000, 3)) * [[[1]], [[2]]]
    assert (cautious_weights([good[:10], 0.6 * bad[:10]], default) == default).all()
    assert cautious_weights([good, bad], default) == pytest.approx([0.8, 0.2], abs=0.03)


def test_a_label_that_is_added_again_must_have_the_same_features():
    ranker = without_ligand_r(GaussianProcessRanker, "tau")
    with pytest.raises(InputError, match="'p/wet'"):
        ranker.with_labels(DATA.label_features.assign(size=9.0))
    with pytest.raises(InputError, match="2,000"):
        ranker.with_labels(DATA.label_features.iloc[[0] * 2000].set_axis(map(str, range(2000))))


def test_damaged_label_preprocessing_never_reaches_the_compiled_trees():
    ranker = pickle.loads(pickle.dumps(without_ligand_r(LongForestRanker, "tau")))
    ranker.dyads_.labels.preparation.categories = [[], []]
    with pytest.raises(ValueError, match="do not fit together"):
        ranker.with_labels(DATA.label_features).predict(X_NEW)


def test_a_saved_model_keeps_label_features_that_are_true_false_or_missing():
    table = DATA.label_features.assign(cheap=[True, False, None, True] * 2)
    ranker = fit(GaussianProcessRanker, "tau", label_features=table)
    save_model(ranker, "model.mlplr")
    new = table[:1].set_axis(["copy"])
    expected = ranker.with_labels(new).decision_function(X_NEW)
    assert (load_model("model.mlplr").with_labels(new).decision_function(X_NEW) == expected).all()


def test_a_tuned_pipeline_matches_measured_scores_by_name():
    ranker = LongForestRanker(trees=2, objective="regret", random_state=0)
    tuned = TunedRanker(make_pipeline(StandardScaler(), ranker), search_space={})
    tuned.fit(*DATA.frames(), scores=DATA.scores)
    observed = pd.DataFrame(np.nan, X_NEW.index, DATA.label_names[::-1]).assign(**{"p/wet": 44.0})
    assert (tuned.predict_expected(X_NEW, observed)[:, 0] == 44).all()
