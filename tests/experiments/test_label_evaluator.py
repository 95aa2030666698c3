"""Folds that hold out labels."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from synthetic import scored_dataset, screen

from mlplr import InputError, run_study, scores_to_ranks
from mlplr.experiments.label_evaluator import evaluator_for
from mlplr.experiments.method import Method
from mlplr.experiments.split import Split
from mlplr.splitting.folds import label_folds


@pytest.mark.parametrize(
    ("groups", "max_folds", "sizes"),
    [
        (range(12), 10, [2] * 6),
        (range(11), 4, [2, 3, 3, 3]),
        ([0, 0, 0, 1, 1, 2, 3], 10, [2, 2, 3]),
        ([0, 0, 0, 1], 10, None),
        (range(3), 2, None),
    ],
)
def test_each_fold_has_whole_groups_and_at_least_two_labels(groups, max_folds, sizes):
    groups = np.array(groups)
    for seed in range(5):
        folds = label_folds(groups, max_folds, np.random.default_rng(seed))
        if sizes is None:
            assert folds is None
        else:
            assert sorted(np.bincount(folds)) == sizes
            assert (pd.Series(folds).groupby(groups).nunique() == 1).all()


@pytest.mark.parametrize("objective", ["tau", "regret"])
@pytest.mark.parametrize("name", ["auto", "gp", "long-forest(trees=2)"])
def test_corrupting_the_held_out_labels_changes_nothing_that_was_learnt(
    monkeypatch, name, objective
):
    monkeypatch.setattr("mlplr.learners.network.ranking._default_steps", lambda *_: 3)
    monkeypatch.setattr("mlplr.rankers.auto.TREES_PER_FOREST", 1)
    monkeypatch.setattr("mlplr.rankers.dyads.candidates.TREES_PER_FOREST", 1)
    dataset = screen(8, hold_out_labels="ligand")
    split = Split.first_repeat(dataset, 4, 0)
    method = Method.parse(name, {"objective": objective})

    def learnt(corrupted_fold):
        is_corrupted = split.assign_labels(dataset) == corrupted_fold
        scores = np.where(is_corrupted, 400 - 7 * dataset.scores, dataset.scores)
        changed = replace(dataset, y=scores_to_ranks(scores), scores=scores)
        return pickle.dumps(evaluator_for(changed, split).fit_fold(method, fold=0, seed=0))

    clean = learnt(corrupted_fold=None)
    assert learnt(corrupted_fold=0) == clean
    assert learnt(corrupted_fold=1) != clean


def test_the_order_of_the_labels_in_the_file_tells_nothing():
    scores = np.tile(-np.arange(40.0), (5, 1))  # The file lists the labels best first.
    names = [f"label {number}" for number in range(40)]
    dataset = replace(
        screen(5),
        y=scores_to_ranks(scores),
        scores=scores,
        label_names=names,
        label_features=pd.DataFrame({"name": names}),
        hold_out_labels="each",
    )
    results = run_study(datasets=[dataset], methods=["gp"], folds=4, jobs=1)
    assert abs(results["tau"].mean()) < 0.4


def test_metrics_are_among_held_out_labels_and_the_baseline_is_random(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = screen(hold_out_labels="ligand")
    keys = {
        "objective": "regret",
        "folds": 2,
        "jobs": 1,
        "out": "results.csv",
        "predictions": "held.csv",
    }
    results = run_study(datasets=[dataset], methods=["gp", "constant"], **keys)
    gp, constant = (rows for _, rows in results.groupby("method", sort=False))
    assert results[["test_rows", "training_rows"]].drop_duplicates().to_numpy().tolist() == [[4, 4]]
    assert (constant["tau"] == 0).all()

    is_held_out = Split.first_repeat(dataset, 2, 0).assign_labels(dataset) == 0
    scores = pd.DataFrame(dataset.scores, columns=dataset.label_names).loc[:, is_held_out]
    assert gp["single_best"].iloc[0] == pytest.approx(scores.mean(axis=None))
    rankings = pd.read_csv("held.csv").query("fold == 0")["ranking"][:16].str.split(">")
    assert set(rankings[0]) == set(scores)
    picked = [scores.loc[row, ranking[0]] for row, ranking in enumerate(rankings)]
    assert gp["regret"].iloc[0] == pytest.approx((scores.max(axis=1) - picked).mean())
    again = run_study(datasets=[dataset], methods=["gp", "constant"], **keys)
    assert again["seconds"].tolist() == results["seconds"].tolist()


def test_what_cannot_rank_a_held_out_label_is_refused():
    with pytest.raises(InputError, match="--label-join"):
        scored_dataset(hold_out_labels="each")
    with pytest.raises(InputError, match="ligand"):
        screen(hold_out_labels="ligands of mine")
    for method in ("forest", "auto(objective=tau_x)"):
        with pytest.raises(InputError, match="gp"):
            run_study(datasets=[screen(hold_out_labels="each")], methods=[method])
