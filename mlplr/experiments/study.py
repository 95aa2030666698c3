"""`Study`: the datasets and methods to cross-validate, and the tasks that remain to be done."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Mask
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.evaluator import Evaluator
from mlplr.experiments.label_evaluator import evaluator_for
from mlplr.experiments.method import Method
from mlplr.experiments.reuse import cannot_be_reused
from mlplr.experiments.split import Split
from mlplr.experiments.tasks import Task
from mlplr.metrics.registry import METRICS
from mlplr.rankers.fitting.folds import trains_folds_together
from mlplr.results.integrity import is_unverified
from mlplr.results.protocol import Plan, Protocol
from mlplr.results.reading import predates_metric
from mlplr.results.schema import KEY
from mlplr.results.store import MethodVersion, ResultsStore

MAX_TASKS = 1_000_000


class Study:
    """A cross-validation of every method on every dataset, all on the same folds.

    A method is an estimator with its settings. The results are a row for each dataset, method,
    repeat (as in `RepeatedKFold`) and fold. A task computes the rows of one or more folds.

    Attributes
    ----------
    datasets : dict of str to Dataset
        The datasets by name.
    methods : dict of str to Method
        The methods by name.
    folds, repeats, seed : int
        The cross-validation that was asked for. A dataset's own split may override `folds`.
    objective : str or None
        The metric to train for. Methods that have no `objective` parameter ignore it.
    """

    def __init__(
        self,
        datasets: Iterable[Dataset],
        methods: Iterable[Method],
        *,
        folds: int = 10,
        repeats: int = 1,
        seed: int = 0,
        objective: str | None = None,
    ) -> None:
        self.methods = _methods_by_name(methods)
        self.datasets = _datasets_by_name(datasets)
        self.folds = folds
        self.repeats = repeats
        self.seed = seed
        self.objective = objective
        self._check_that_objectives_have_scores()
        self._check_that_methods_rank_new_labels()
        self._first_splits = {
            name: Split.first_repeat(dataset, folds, seed)
            for name, dataset in self.datasets.items()
        }
        self._n_folds = {name: split.n_folds for name, split in self._first_splits.items()}
        # Such a method fits all folds of a repeat in one batch, which is then a single task.
        self._trains_folds_together = {
            name: trains_folds_together(method.estimator()) for name, method in self.methods.items()
        }
        self._check_number_of_tasks()

    @property
    def n_result_rows(self) -> int:
        return sum(self._n_folds.values()) * self.repeats * len(self.methods)

    def split(self, dataset_name: str, repeat: int) -> Split:
        """Return one repeat of a dataset's cross-validation."""
        return replace(self._first_splits[dataset_name], repeat=repeat)

    def evaluator(self, dataset_name: str, repeat: int) -> Evaluator:
        """Return the evaluator of one repeat of a dataset's cross-validation."""
        return evaluator_for(self.datasets[dataset_name], self.split(dataset_name, repeat))

    def remaining_tasks(
        self,
        store: ResultsStore,
        metric: str = "tau",
        lacks_predictions: Callable[[pd.DataFrame], Mask] | None = None,
    ) -> list[Task]:
        """Check a results store against this study, and return the tasks for the rows it lacks.

        A stored row is computed again if it cannot be trusted, if it lacks `metric`, or if
        `lacks_predictions`, which is called with the study's stored rows, marks it.
        """
        self._reconcile(store)
        coordinates = self._coordinates(store.rows)
        stored = store.rows.loc[coordinates.index]
        is_unusable = is_unverified(store.rows) | predates_metric(store.rows, metric)
        must_recompute = is_unusable[stored.index]
        must_recompute |= cannot_be_reused(stored, self.datasets, self.evaluator)
        if lacks_predictions:
            must_recompute |= lacks_predictions(stored)
        store.mark_for_recomputing(stored.index[must_recompute])

        is_done = np.zeros([len(axis) for axis in self._axes], bool)
        datasets, methods, repeats, folds = coordinates[~must_recompute].to_numpy().T
        is_done[datasets, methods, repeats, folds] = True
        return list(self._tasks(is_done))

    def rows_in_study(self, results: pd.DataFrame) -> pd.DataFrame:
        """Return the result rows that belong to this study, in the study's order."""
        in_order = self._coordinates(results).sort_values(KEY).index
        return results.loc[in_order].reset_index(drop=True)

    def rows_outside_study(self, results: pd.DataFrame) -> pd.DataFrame:
        """Return the result rows that do not belong to this study."""
        return results.drop(self._coordinates(results).index)

    def fold_table(self) -> pd.DataFrame:
        """Return the fold that tests each row of each dataset, in each repeat.

        Rows count from 0, in the order of their file. With a test set, only its rows are listed.
        If labels are held out, their names take the place of the rows.
        """
        tables = []
        for name, repeat in product(self.datasets, range(self.repeats)):
            dataset = self.datasets[name]
            split = self.split(name, repeat)
            folds = split.assign_folds(dataset).test_fold
            rows: Any = dataset.rows_in_file
            if dataset.hold_out_labels:
                folds = split.assign_labels(dataset)
                rows = dataset.label_names
            elif dataset.test:
                folds = folds[len(dataset.y) :]
                rows = dataset.test.rows_in_file
            columns = {
                "dataset": name,
                "repeat": repeat,
                "row": rows,
                "fold": folds,
                "split": dataset.split,
            }
            tables.append(pd.DataFrame(columns))
        table = pd.concat(tables)
        all_are_shuffled = (table["split"] == "").all()
        return table.drop(columns="split") if all_are_shuffled else table

    def _check_that_objectives_have_scores(self) -> None:
        for method, dataset in product(self.methods.values(), self.datasets.values()):
            if METRICS[method.objective].needs_scores and dataset.scores is None:
                raise InputError(
                    f"{method.name} learns from scores, but {dataset.name} has only rankings: "
                    "name the scores with --scores, or leave out the objective"
                )

    def _check_that_methods_rank_new_labels(self) -> None:
        for method, dataset in product(self.methods.values(), self.datasets.values()):
            if not dataset.hold_out_labels or method.is_constant:
                continue
            if not method.takes_label_features or method.objective == "tau_x":
                raise InputError(
                    f"{method.name} uses no label features, so it cannot rank the labels that "
                    "--hold-out-labels holds out: choose auto, gp or long-forest, with the "
                    "objective tau or regret"
                )

    def _check_number_of_tasks(self) -> None:
        total_folds = sum(self._n_folds.values())
        n_tasks = 0
        for trains_together in self._trains_folds_together.values():
            tasks_per_repeat = len(self.datasets) if trains_together else total_folds
            n_tasks += self.repeats * tasks_per_repeat
        if n_tasks > MAX_TASKS:
            raise InputError(
                f"the study has {n_tasks:,} tasks, and the limit is {MAX_TASKS:,}: ask for fewer "
                "repeats, folds or methods"
            )

    def _reconcile(self, store: ResultsStore) -> None:
        """Refuse rows from other data, folds or seeds, drop outdated ones, and update aliases."""
        protocols = {
            name: Protocol(dataset.split, self._n_folds[name], dataset.checksum, self.seed)
            for name, dataset in self.datasets.items()
        }
        store.check_protocol(Plan(protocols, self.methods, self.folds, self.seed))
        versions = {}
        for name, method in self.methods.items():
            parameters = method.parameters
            source_digest = method.source_digest
            for dataset_name in self.datasets:
                revision = self._revisions[dataset_name, name]
                versions[dataset_name, name] = MethodVersion(revision, parameters, source_digest)
        store.discard_outdated(versions)
        aliases = {name: method.alias for name, method in self.methods.items() if method.alias}
        store.set_aliases(aliases)

    @cached_property
    def _revisions(self) -> dict[tuple[str, str], int]:
        """Return each method's revision on each dataset, by their names, the dataset's first."""
        return {
            (dataset.name, method.name): method.revision_on(dataset)
            for dataset, method in product(self.datasets.values(), self.methods.values())
        }

    @property
    def _axes(self) -> tuple[Sequence[Any], ...]:
        """Return the study's datasets, methods, repeats and folds, in the order of `KEY`."""
        max_folds = max(self._n_folds.values())
        return list(self.datasets), list(self.methods), range(self.repeats), range(max_folds)

    def _coordinates(self, results: pd.DataFrame) -> pd.DataFrame:
        """Return each result row's index along each of `_axes`. Other studies' rows are dropped."""
        indices = {
            column: pd.Index(axis).get_indexer(results[column])
            for column, axis in zip(KEY, self._axes, strict=True)
        }
        coordinates = pd.DataFrame(indices, index=results.index)
        is_in_study = (coordinates >= 0).all(axis=1)  # `get_indexer` gives -1 for any other value.
        return coordinates[is_in_study]

    def _tasks(self, is_done: Mask) -> Iterator[Task]:
        """Yield the tasks, given a mask of shape (n_datasets, n_methods, n_repeats, max_folds)."""
        for dataset_index, dataset_name in enumerate(self.datasets):
            n_folds = self._n_folds[dataset_name]
            for method_index, method_name in enumerate(self.methods):
                is_missing = ~is_done[dataset_index, method_index, :, :n_folds]
                yield from self._tasks_of_method(dataset_name, method_name, is_missing)

    def _tasks_of_method(
        self, dataset_name: str, method_name: str, is_missing: Mask
    ) -> Iterator[Task]:
        """Yield one method's tasks on one dataset, given a mask of shape (n_repeats, n_folds)."""
        method = self.methods[method_name]
        revision = self._revisions[dataset_name, method_name]
        for repeat in np.flatnonzero(is_missing.any(axis=1)).tolist():
            split = self.split(dataset_name, repeat)
            folds = np.flatnonzero(is_missing[repeat]).tolist()
            if self._trains_folds_together[method_name]:
                yield Task(dataset_name, method, split, tuple(folds), revision)
            else:
                for fold in folds:
                    yield Task(dataset_name, method, split, (fold,), revision)


def _methods_by_name(methods: Iterable[Method]) -> dict[str, Method]:
    by_name = {method.name: method for method in methods}
    shown_names = Counter(method.alias or name for name, method in by_name.items())
    for shown_name, count in shown_names.items():
        if count > 1:
            raise InputError(f"two methods are called {shown_name}: give one another alias")
    return by_name


def _datasets_by_name(datasets: Iterable[Dataset]) -> dict[str, Dataset]:
    by_name: dict[str, Dataset] = {}
    for dataset in datasets:
        first_of_that_name = by_name.setdefault(dataset.name, dataset)
        if first_of_that_name.checksum != dataset.checksum:
            raise InputError(f"two different datasets are called {dataset.name}: rename one")
    return by_name
