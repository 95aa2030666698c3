"""One unit of work: a method on some folds of a dataset. It runs the same wherever it is sent."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from traceback import extract_tb
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mlplr import __version__
from mlplr._arrays import Floats
from mlplr._jit import working_time
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.cross_validation import Split
from mlplr.experiments.method import Method
from mlplr.experiments.trial import Trial
from mlplr.rankers.fitting.folds import predict_folds
from mlplr.results.method_names import method_name


@dataclass(frozen=True)
class Task:
    dataset: str
    method: Method
    split: Split
    folds: tuple[int, ...]
    keeps_predictions: bool = False

    def work(self, dataset: Dataset) -> Iterator[Any]:
        """A `Result` for each of its folds."""
        trial, ranker = Trial(dataset, self.split), self.method.estimator()
        rows, start = trial.rows(self.method), working_time()
        predictions = list(predict_folds(ranker, rows, trial.folds, self.seeds))
        seconds = (working_time() - start) / len(self.folds)
        shared = _provenance(self, dataset) | {"seconds": round(seconds, 4)}
        for fold, (predicted, chosen) in zip(self.folds, predictions, strict=True):
            row = shared | {"fold": fold} | trial.record(self.method, fold, predicted)
            row["chosen"] = method_name("", chosen)[1:-1]
            yield Result(row, np.asarray(predicted) if self.keeps_predictions else None)

    @property
    def seeds(self) -> dict[int, int]:
        seeds = self.split.fold_seeds()
        return {fold: seeds[fold] for fold in self.folds}

    def failure(self, error: BaseException) -> "Failure":
        if isinstance(error, MemoryError):
            cure = "use fewer --jobs, less data or smaller settings"
            return Failure(self.dataset, self.method.name, f"out of memory: {cure}")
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
    """A fold's row for the results file and, on request, its predictions."""

    row: dict[str, Any]
    predicted: Floats | None


Outcome: TypeAlias = list[Any] | Failure


def evaluate(task: Task, dataset: Dataset) -> Outcome:
    """All that the task yields, or why there is nothing."""
    try:
        return list(task.work(dataset))
    except (Exception, SystemExit) as error:  # One method's fault must not stop the others.
        return task.failure(error)


def _provenance(task: Task, dataset: Dataset) -> dict[str, Any]:
    return {
        "dataset": task.dataset,
        "method": task.method.name,
        "alias": task.method.alias,
        "repeat": task.split.repeat,
        "parameters": task.method.parameters,
        "revision": task.method.revision,
        "source_digest": task.method.source_digest,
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
