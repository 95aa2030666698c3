"""The random choices of a cross-validation: folds, seeds and dropped labels."""

import json
from itertools import product

import numpy as np
import pytest
from synthetic import rankings

from mlplr import Dataset, MLPLabelRanker, run_study
from mlplr.experiments.split import Split
from mlplr.rankers.training_data import TrainingData


def test_a_row_can_be_redone_from_what_it_records():
    X, y = rankings(90, 5, 9)
    dataset = Dataset("toy", X, y, list("abcde"), list("123456789"))
    row = run_study(datasets=[dataset], methods=["LA(epochs=3)"], seed=4, repeats=2).iloc[13]
    split = Split(90, row["folds"], row["seed"], row["repeat"])
    order = split.row_order(dataset)
    held_out = np.arange(90) % 10 == row["fold"]
    seed = split.fold_seeds()[row["fold"]]
    ranker = MLPLabelRanker(**json.loads(row["parameters"]), shuffle=False, random_state=seed)
    ranker.fit(X[order[~held_out]], y[order[~held_out]])
    assert ranker.score(X[order[held_out]], y[order[held_out]]) == pytest.approx(row["tau"])


def test_folds_are_even_shuffled_and_new_for_each_seed_and_repeat():
    dataset = Dataset("toy", *rankings(103), list("abcd"), list("12345"))
    folds = [
        Split(103, 10, *key).assign_folds(dataset).test_fold for key in product((0, 1), repeat=2)
    ]
    assert all(set(np.bincount(fold)) == {10, 11} for fold in folds)
    assert len({tuple(fold) for fold in folds}) == 4


def test_labels_are_dropped_at_random_and_the_rest_renumbered():
    y = rankings(2000, n_labels=6)[1]
    dropped = Split(2000, 10, 0, 0).drop_labels(TrainingData(None, y), 0.3).y
    assert np.isnan(dropped).mean() == pytest.approx(0.3, abs=0.02)
    for before, after in zip(y, dropped, strict=True):
        seen = ~np.isnan(after)
        assert after[seen].tolist() == (before[seen].argsort().argsort() + 1).tolist()
