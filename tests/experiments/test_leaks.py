"""Nothing that a method learns may depend on the rows that it is tested on."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from synthetic import scored_dataset

from mlplr import scores_to_ranks
from mlplr.experiments.method import Method, has_objective
from mlplr.experiments.split import Split
from mlplr.experiments.tasks import Task, execute
from mlplr.rankers.fitting import folds
from mlplr.rankers.registry import METHODS

N_SAMPLES = 24
SPLITS = {
    "shuffled": {},
    "group": {"groups": np.arange(N_SAMPLES) // 3},
    "time": {"times": np.arange(N_SAMPLES)[::-1] // 2},
    "fold-column": {"folds": np.arange(N_SAMPLES) % 2},
    "test": {"test": scored_dataset(8, seed=1)},
}
WITH_OBJECTIVE = [name for name in METHODS if has_objective(name)]
EVERY_METHOD = [
    *METHODS,
    *(f"{name}(tuned=True)" for name in METHODS),
    *(f"{name}(objective=regret)" for name in WITH_OBJECTIVE),
    *(f"{name}(objective=tau_x)" for name in WITH_OBJECTIVE if name not in ("gp", "long-forest")),
    *("RPC(learner=forest,trees=2)", "forest(objective=regret,tuned=True)", "their_rankers:Linear"),
]


@pytest.fixture
def fitted_bytes(monkeypatch):
    """Return a function that pickles the model that a study fits for the first fold."""
    monkeypatch.setattr("mlplr.learners.network.ranking._default_steps", lambda *_: 3)
    monkeypatch.setattr("mlplr.rankers.auto.TREES_PER_FOREST", 1)
    monkeypatch.setattr("mlplr.rankers.ensemble.selection.ENOUGH_HELD_OUT_ROWS", 1)
    monkeypatch.setattr("mlplr.rankers.ensemble.racing.ENOUGH_HELD_OUT_ROWS", 1)
    fit_folds = folds._fit_folds
    models = []

    def spy(*arguments):
        fitted = list(fit_folds(*arguments))
        models.append(fitted[0])  # Tuning's inner folds finish first.
        return fitted

    def fit(name, dataset):
        method = Method.parse(
            name, {"trees": 2} if name.startswith(("forest", "label", "long")) else {}
        )
        outcome = execute(Task("toy", method, Split.first_repeat(dataset, 3, 0), (0,)), dataset)
        assert isinstance(outcome, list), outcome
        return pickle.dumps(models[-1])

    monkeypatch.setattr(folds, "_fit_folds", spy)
    return fit


def corrupted(dataset, rows):
    X = dataset.X.copy()
    scores = dataset.scores.copy()
    X[rows] = 50 - 9 * X[rows]
    scores[rows] = -7 * scores[rows]
    return replace(dataset, X=X, y=scores_to_ranks(scores), scores=scores)


def with_unseen_rows_corrupted(dataset):
    if dataset.test:
        return replace(dataset, test=corrupted(dataset.test, slice(None)))
    fold_of_row = Split.first_repeat(dataset, 3, 0).assign_folds(dataset).test_fold
    if dataset.times is not None:  # The first fold must not see the later folds either.
        return corrupted(dataset, fold_of_row >= 0)
    return corrupted(dataset, fold_of_row == 0)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", EVERY_METHOD)
def test_corrupting_the_held_out_rows_changes_nothing_that_was_learnt(fitted_bytes, name, split):
    dataset = scored_dataset(N_SAMPLES, **SPLITS[split])
    assert fitted_bytes(name, with_unseen_rows_corrupted(dataset)) == fitted_bytes(name, dataset)


@pytest.mark.parametrize("name", METHODS)
def test_corrupting_the_training_rows_changes_the_model(fitted_bytes, name):
    dataset = scored_dataset(N_SAMPLES, **SPLITS["test"])
    assert fitted_bytes(name, corrupted(dataset, slice(None))) != fitted_bytes(name, dataset)
