"""What to cross-validate, and which part of that remains to be done."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlplr._arrays import Mask
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.cross_validation import Split
from mlplr.experiments.method import Method
from mlplr.experiments.reuse import unfit_for_reuse
from mlplr.experiments.tasks import Task
from mlplr.experiments.trial import Trial
from mlplr.metrics.registry import METRICS
from mlplr.rankers.fitting.folds import trains_folds_together
from mlplr.results.integrity import is_unverified
from mlplr.results.protocol import Plan, Protocol
from mlplr.results.reading import predates
from mlplr.results.schema import KEY
from mlplr.results.store import MethodVersion, ResultsStore

Lacking: TypeAlias = Callable[[pd.DataFrame], Mask]
MAX_TASKS = 1_000_000


class Study:
    """Every method on every dataset, on the same folds.

    `objective` is the one that was asked of the whole study, which some methods may lack.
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
        self.methods = {method.name: method for method in methods}
        shown = Counter(method.alias or name for name, method in self.methods.items())
        if twice := [name for name, count in shown.items() if count > 1]:
            raise InputError(f"two methods are called {twice[0]}: give one another alias")
        self.folds, self.repeats, self.seed = folds, repeats, seed
        self.objective = objective
        self.datasets: dict[str, Dataset] = {}
        for dataset in datasets:
            if self.datasets.setdefault(dataset.name, dataset).checksum != dataset.checksum:
                raise InputError(f"two different datasets are called {dataset.name}: rename one")
        for method, dataset in product(self.methods.values(), self.datasets.values()):
            if METRICS[method.objective].needs_scores and dataset.scores is None:
                raise InputError(
                    f"{method.name} learns from scores, but {dataset.name} has only rankings: "
                    "name the scores with --scores, or leave out the objective"
                )
        self._first = {name: Split.of(data, folds, seed) for name, data in self.datasets.items()}
        self._together = [trains_folds_together(m.estimator()) for m in self.methods.values()]
        self._check_size()

    def split(self, dataset: str, repeat: int) -> Split:
        return replace(self._first[dataset], repeat=repeat)

    def trial(self, dataset: str, repeat: int) -> Trial:
        return Trial(self.datasets[dataset], self.split(dataset, repeat))

    @property
    def size(self) -> int:
        """How many rows it has in a results file."""
        return sum(split.folds for split in self._first.values()) * self.repeats * len(self.methods)

    def remaining(
        self, store: ResultsStore, metric: str = "tau", lacking: Lacking | None = None
    ) -> list[Task]:
        """The tasks whose rows the ledger lacks, once it has been checked against this study.

        `lacking` says which of the stored rows must be computed again all the same.
        """
        protocols = {
            name: Protocol(dataset.split, self._first[name].folds, dataset.checksum, self.seed)
            for name, dataset in self.datasets.items()
        }
        store.require(Plan(protocols, self.methods, self.folds, self.seed))
        versions = {
            name: MethodVersion(method.revision, method.parameters, method.source_digest)
            for name, method in self.methods.items()
        }
        store.forget_outdated(list(self.datasets), versions)
        store.set_aliases({name: m.alias for name, m in self.methods.items() if m.alias})
        places = self._places(store.rows)
        again = (is_unverified(store.rows) | predates(store.rows, metric))[places.index]
        stored = store.rows.loc[places.index]
        again |= unfit_for_reuse(stored, self.datasets, self.trial)
        if lacking:
            again |= lacking(stored)
        store.reopen(places.index[again])
        done = np.zeros([len(axis) for axis in self._axes], bool)
        done[tuple(places[~again].to_numpy().T)] = True
        return list(self._tasks(done))

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """This study's part of a results file, in the study's order."""
        return rows.loc[self._places(rows).sort_values(KEY).index].reset_index(drop=True)

    def other_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.drop(self._places(rows).index)

    def fold_table(self) -> pd.DataFrame:
        """The fold that tests each row. Rows count from 0, in the order of their file."""
        parts = []
        for (name, dataset), repeat in product(self.datasets.items(), range(self.repeats)):
            folds = self.split(name, repeat).assign(dataset).of_row
            folds = folds[len(dataset.y) :] if dataset.test else folds
            rows = (dataset.test or dataset).rows_in_file
            part = {"dataset": name, "repeat": repeat, "row": rows, "fold": folds}
            parts.append(pd.DataFrame(part | {"split": dataset.split}))
        table = pd.concat(parts)
        return table if (table["split"] != "").any() else table.drop(columns="split")

    def _check_size(self) -> None:
        folds = sum(split.folds for split in self._first.values())
        tasks = self.repeats * sum(len(self.datasets) if one else folds for one in self._together)
        if tasks > MAX_TASKS:
            raise InputError(
                f"the study has {tasks:,} tasks, and the limit is {MAX_TASKS:,}: ask for fewer "
                "repeats, folds or methods"
            )

    @property
    def _axes(self) -> tuple[Sequence[Any], ...]:
        folds = max(split.folds for split in self._first.values())
        return list(self.datasets), list(self.methods), range(self.repeats), range(folds)

    def _places(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The key of each of this study's rows, as four indices."""
        indices = {
            name: pd.Index(axis).get_indexer(rows[name])
            for name, axis in zip(KEY, self._axes, strict=True)
        }
        places = pd.DataFrame(indices, index=rows.index)
        return places[(places >= 0).all(axis=1)]

    def _tasks(self, done: np.ndarray) -> Iterator[Task]:
        cells = product(enumerate(self.datasets), enumerate(self.methods.values()))
        for (d, dataset), (m, method) in cells:
            missing = ~done[d, m, :, : self._first[dataset].folds]
            for repeat in np.flatnonzero(missing.any(axis=1)).tolist():
                split, folds = self.split(dataset, repeat), np.flatnonzero(missing[repeat]).tolist()
                batches = [folds] if self._together[m] else [[fold] for fold in folds]
                yield from (Task(dataset, method, split, tuple(batch)) for batch in batches)
