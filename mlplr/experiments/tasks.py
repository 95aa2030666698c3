"""`Task`: the unit of parallel work, which gives the same result on any thread or machine."""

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
from mlplr.experiments.label_evaluator import evaluator_for
from mlplr.experiments.method import Method
from mlplr.experiments.split import Split
from mlplr.results.method_names import format_settings


class FoldResult(NamedTuple):
    """A fold's row for the results file and, on request, the predictions for its test rows."""

    row: dict[str, Any]
    y_pred: Floats | None


@dataclass(frozen=True)
class Failure:
    """Why a method failed on a dataset."""

    dataset: str
    method: str
    reason: str

    def __str__(self) -> str:
        return f"{self.method} failed on {self.dataset}: {self.reason}"


# Everything that a task's `compute` yielded, or why it failed.
Outcome: TypeAlias = list[Any] | Failure


@dataclass(frozen=True)
class Task:
    """The fitting and scoring of one method (an estimator with settings) on some folds.

    A subclass overrides `compute` to do other work with the same arguments.

    Attributes
    ----------
    dataset : str
        The name of the dataset. The data is sent separately, since many tasks share it.
    method : Method
        The method to fit.
    split : Split
        The repeat of the cross-validation.
    folds : tuple of int
        Which of its folds to compute.
    revision : int or None
        The method's revision on the dataset, which result rows record. Other work needs none.
    keeps_predictions : bool
        Whether the results include the held-out predictions.
    """

    dataset: str
    method: Method
    split: Split
    folds: tuple[int, ...]
    revision: int | None = None
    keeps_predictions: bool = False

    @property
    def seeds(self) -> dict[int, int]:
        """Return the `random_state` for each of this task's folds."""
        all_seeds = self.split.fold_seeds()
        return {fold: all_seeds[fold] for fold in self.folds}

    def compute(self, dataset: Dataset) -> Iterator[Any]:
        """Yield a `FoldResult` for each fold."""
        evaluator = evaluator_for(dataset, self.split)
        folds = evaluator.predict_folds(self.method, self.seeds)
        start = working_time()  # CPU seconds, without those spent compiling
        predictions = list(folds)
        seconds_per_fold = (working_time() - start) / len(self.folds)

        provenance = _provenance(self, dataset)
        for fold, (y_pred, best_params) in zip(self.folds, predictions, strict=True):
            row = provenance | evaluator.result_columns(self.method, fold, y_pred)
            row["fold"] = fold
            row["seconds"] = round(seconds_per_fold, 4)
            row["chosen"] = format_settings(best_params)
            yield FoldResult(row, np.asarray(y_pred) if self.keeps_predictions else None)

    def failure(self, error: BaseException) -> Failure:
        """Describe in one line an error that this task raised."""
        if isinstance(error, MemoryError):
            reason = "out of memory: use fewer --jobs, less data or smaller settings"
            return Failure(self.dataset, self.method.name, reason)
        message = f"{type(error).__name__}: {error}"
        reason = " ".join(message.split())
        frames = extract_tb(error.__traceback__)
        # An `InputError` says where the input is wrong. Any other error is probably a bug.
        if frames and not isinstance(error, InputError):
            reason += f" (at {frames[-1].filename}, line {frames[-1].lineno})"
        return Failure(self.dataset, self.method.name, reason)


def execute(task: Task, dataset: Dataset) -> Outcome:
    """Compute a task. An error is returned as a `Failure`, so that it stops no other task."""
    try:
        return list(task.compute(dataset))
    except (Exception, SystemExit) as error:
        return task.failure(error)


def _provenance(task: Task, dataset: Dataset) -> dict[str, Any]:
    """Return the columns of a result row that say how it was made."""
    return {
        "dataset": task.dataset,
        "method": task.method.name,
        "alias": task.method.alias,
        "repeat": task.split.repeat,
        "parameters": task.method.parameters,
        "revision": task.revision,
        "source_digest": task.method.source_digest,
        "folds": task.split.n_folds,
        "seed": task.split.seed,
        "split": dataset.split,
        "version": __version__,
        "libraries": _library_versions(),
        "checksum": dataset.checksum,
    }


@cache
def _library_versions() -> str:
    names = "numpy", "scipy", "numba", "sklearn"
    return " ".join(f"{name} {import_module(name).__version__}" for name in names)
