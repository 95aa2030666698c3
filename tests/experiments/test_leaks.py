"""Nothing that a method learns may depend on the rows that it is tested on."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from synthetic import scored_dataset

from mlplr import scores_to_ranks
from mlplr.experiments.cross_validation import Split
from mlplr.experiments.method import Method, has_objective
from mlplr.experiments.tasks import Task, evaluate
from mlplr.rankers.fitting import folds
from mlplr.rankers.registry import METHODS

ROWS, GOALS = 24, ("tau_x", "regret")
SPLITS = {
    "shuffled": {},
    "group": {"groups": np.arange(ROWS) // 3},
    "time": {"times": np.arange(ROWS)[::-1] // 2},
    "fold-column": {"folds": np.arange(ROWS) % 2},
    "test": {"test": scored_dataset(8, seed=1)},
}
EVERY_METHOD = [
    *METHODS,
    *(f"{name}(tuned=True)" for name in METHODS),
    *(f"{name}(objective={goal})" for name in filter(has_objective, METHODS) for goal in GOALS),
    *("RPC(learner=forest,trees=2)", "forest(objective=regret,tuned=True)", "their_rankers:Linear"),
]


@pytest.fixture
def learnt(monkeypatch):
    """The bytes of the model that a study fits for a split's first fold."""
    monkeypatch.setattr("mlplr.learners.network.ranking._default_steps", lambda *_: 3)
    monkeypatch.setattr("mlplr.rankers.auto.TREES_PER_FOREST", 1)
    monkeypatch.setattr("mlplr.rankers.ensemble.selection.ENOUGH_HELD_OUT_ROWS", 1)
    monkeypatch.setattr("mlplr.rankers.ensemble.racing.ENOUGH_HELD_OUT_ROWS", 1)
    fit_folds, models = folds._fit_folds, []

    def spy(*arguments):
        fitted = list(fit_folds(*arguments))
        models.append(fitted[0])  # Tuning's inner folds finish first.
        return fitted

    def fit(name, dataset):
        method = Method.parse(name, {"trees": 2} if name.startswith(("forest", "label")) else {})
        outcome = evaluate(Task("toy", method, Split.of(dataset, 3, 0), (0,)), dataset)
        assert isinstance(outcome, list), outcome
        return pickle.dumps(models[-1])

    monkeypatch.setattr(folds, "_fit_folds", spy)
    return fit


def corrupted(dataset, rows):
    X, scores = dataset.X.copy(), dataset.scores.copy()
    X[rows], scores[rows] = 50 - 9 * X[rows], -7 * scores[rows]
    return replace(dataset, X=X, y=scores_to_ranks(scores), scores=scores)


def with_unseen_rows_corrupted(dataset):
    if dataset.test:
        return replace(dataset, test=corrupted(dataset.test, slice(None)))
    fold_of_row = Split.of(dataset, 3, 0).assign(dataset).of_row
    return corrupted(dataset, fold_of_row == 0 if dataset.times is None else fold_of_row >= 0)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", EVERY_METHOD)
def test_corrupting_the_held_out_rows_changes_nothing_that_was_learnt(learnt, name, split):
    dataset = scored_dataset(ROWS, **SPLITS[split])
    assert learnt(name, with_unseen_rows_corrupted(dataset)) == learnt(name, dataset)


@pytest.mark.parametrize("name", METHODS)
def test_corrupting_the_training_rows_does(learnt, name):
    dataset = scored_dataset(ROWS, **SPLITS["test"])
    assert learnt(name, corrupted(dataset, slice(None))) != learnt(name, dataset)
