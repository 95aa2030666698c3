"""One unit of work: a method on some folds of a dataset. It runs the same wherever it is sent."""

import time
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from traceback import extract_tb
from typing import Any, TypeAlias

import numpy as np

from mlplr import __version__
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.method import Method
from mlplr.experiments.splits import Split
from mlplr.metrics import measure
from mlplr.rankers.base.folds import predict_folds
from mlplr.rankers.base.rows import Rows
from mlplr.splits import Folds


@dataclass(frozen=True)
class Task:
    dataset: str
    method: Method
    split: Split
    folds: tuple[int, ...]

    def failure(self, error: BaseException) -> "Failure":
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        if not isinstance(error, InputError) and (frames := extract_tb(error.__traceback__)):
            reason += f" (at {frames[-1].filename}, line {frames[-1].lineno})"
        return Failure(self.dataset, self.method.name, reason)


@dataclass(frozen=True)
class Failure:
    dataset: str
    method: str
    reason: str

    def __str__(self) -> str:
        return f"{self.method} failed on {self.dataset}: {self.reason}"


Outcome: TypeAlias = list[dict[str, Any]] | Failure


def evaluate(task: Task, dataset: Dataset) -> Outcome:
    """The task's rows for the results file, or why there are none."""
    try:
        start = time.thread_time()
        scores = _score_folds(task, dataset)
        seconds = (time.thread_time() - start) / len(task.folds)
        shared = _provenance(task, dataset) | {"seconds": round(seconds, 4)}
    except (Exception, SystemExit) as error:  # One method's fault must not stop the others.
        return task.failure(error)
    return [shared | row for row in scores]


def _score_folds(task: Task, dataset: Dataset) -> list[dict[str, float]]:
    split, ranker = task.split, task.method.estimator()
    order, fold_of_row = split.order(), split.fold_of_shuffled_row()
    X, y = dataset.X.take(order, axis=0), dataset.y.take(order, axis=0)
    seeds = {fold: seed for fold, seed in enumerate(split.fold_seeds()) if fold in task.folds}
    training_y = split.drop_labels(y, task.method.drop_labels)
    predictions = predict_folds(ranker, Rows(X, training_y), Folds(fold_of_row), seeds)
    rows = []
    for fold, predicted in zip(task.folds, predictions, strict=True):
        test = np.flatnonzero(fold_of_row == fold)
        scores = None if dataset.scores is None else dataset.scores[order[test]]
        rows.append({"fold": fold, **measure(y[test], predicted, scores)})
    return rows


def _provenance(task: Task, dataset: Dataset) -> dict[str, Any]:
    return {
        "dataset": task.dataset,
        "method": task.method.name,
        "repeat": task.split.repeat,
        "parameters": task.method.parameters,
        "revision": task.method.revision,
        "folds": task.split.folds,
        "seed": task.split.seed,
        "split": "",
        "version": __version__,
        "libraries": _libraries(),
        "checksum": dataset.checksum,
    }


@cache
def _libraries() -> str:
    names = "numpy", "scipy", "numba", "sklearn"
    return " ".join(f"{name} {import_module(name).__version__}" for name in names)
