"""One unit of work: a method on some folds of a dataset. It runs the same wherever it is sent."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from traceback import extract_tb
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mlplr import __version__
from mlplr.arrays import Floats, Ints
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.method import Method
from mlplr.experiments.splits import Split, rows_of
from mlplr.metrics import measure
from mlplr.rankers.base.folds import predict_folds


@dataclass(frozen=True)
class Task:
    dataset: str
    method: Method
    split: Split
    folds: tuple[int, ...]
    keeps_predictions: bool = False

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


class Result(NamedTuple):
    """A fold's row for the results file and, on request, its predictions in the dataset's order."""

    row: dict[str, Any]
    predicted: Floats | None


Outcome: TypeAlias = list[Result] | Failure


def evaluate(task: Task, dataset: Dataset) -> Outcome:
    """A result for each of the task's folds, or why there are none."""
    try:
        return list(_results(task, dataset))
    except (Exception, SystemExit) as error:  # One method's fault must not stop the others.
        return task.failure(error)


def judge(dataset: Dataset, test: Ints, predicted: Floats) -> dict[str, float]:
    """The scores of the predictions for these rows. A test file's must be in `dataset` too."""
    scores = None if dataset.scores is None else dataset.scores[test]
    return measure(dataset.y[test], predicted, scores)


def _results(task: Task, dataset: Dataset) -> Iterator[Result]:
    split, ranker, whole = task.split, task.method.estimator(), dataset.with_test
    order, folds = split.order(dataset), split.assign(dataset)
    folds = folds._replace(of_row=folds.of_row[order])
    rows = split.drop_labels(rows_of(whole).take(order), task.method.drop_labels)
    seeds = {fold: seed for fold, seed in enumerate(split.fold_seeds()) if fold in task.folds}
    start = time.thread_time()
    predictions = list(predict_folds(ranker, rows, folds, seeds))
    seconds = (time.thread_time() - start) / len(seeds)
    shared = _provenance(task, dataset) | {"seconds": round(seconds, 4)}
    for fold, predicted in zip(seeds, predictions, strict=True):
        test = order[folds.test(fold)]
        row = shared | {"fold": fold} | judge(whole, test, predicted)
        yield Result(row, np.asarray(predicted)[test.argsort()] if task.keeps_predictions else None)


def _provenance(task: Task, dataset: Dataset) -> dict[str, Any]:
    return {
        "dataset": task.dataset,
        "method": task.method.name,
        "repeat": task.split.repeat,
        "parameters": task.method.parameters,
        "revision": task.method.revision,
        "folds": task.split.folds,
        "seed": task.split.seed,
        "split": dataset.split,
        "version": __version__,
        "libraries": _libraries(),
        "checksum": dataset.checksum,
    }


@cache
def _libraries() -> str:
    names = "numpy", "scipy", "numba", "sklearn"
    return " ".join(f"{name} {import_module(name).__version__}" for name in names)
