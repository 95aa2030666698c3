"""What to cross-validate, and which part of that remains to be done."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd

from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.evaluation import Task
from mlplr.experiments.method import Method
from mlplr.experiments.splits import Split
from mlplr.rankers.base.folds import trains_folds_together
from mlplr.results import KEY
from mlplr.results.ledger import Ledger, Terms
from mlplr.results.seals import doubtful


class Study:
    """Every method on every dataset, on the same folds."""

    def __init__(
        self,
        datasets: Iterable[Dataset],
        methods: Iterable[Method],
        *,
        folds: int = 10,
        repeats: int = 1,
        seed: int = 0,
    ) -> None:
        self.methods = {method.name: method for method in methods}
        self.folds, self.repeats, self.seed = folds, repeats, seed
        self.datasets: dict[str, Dataset] = {}
        for dataset in datasets:
            if self.datasets.setdefault(dataset.name, dataset).checksum != dataset.checksum:
                raise InputError(f"two different datasets are called {dataset.name}: rename one")
            if (rows := len(dataset.y)) < folds:
                cure = f"pass --folds {rows} or fewer" if rows > 1 else "it needs at least 2"
                raise InputError(
                    f"{dataset.name} has {rows} rows, too few for {folds} folds: {cure}"
                )

    def splits(self, dataset: str) -> list[Split]:
        rows = len(self.datasets[dataset].y)
        return [Split(rows, self.folds, self.seed, repeat) for repeat in range(self.repeats)]

    def remaining(self, ledger: Ledger) -> list[Task]:
        """The tasks whose rows the ledger lacks, once it has been checked against this study."""
        terms = {name: Terms("", self.folds, d.checksum) for name, d in self.datasets.items()}
        ledger.require(self.folds, self.seed, terms)
        revisions = {name: method.revision for name, method in self.methods.items()}
        parameters = {name: method.parameters for name, method in self.methods.items()}
        ledger.forget_outdated(list(self.datasets), revisions, parameters)
        done = np.zeros((len(self.datasets), len(self.methods), self.repeats, self.folds), bool)
        places = self._places(ledger.rows)
        again = doubtful(ledger.rows)[places.index]
        ledger.reopen(places.index[again])
        done[tuple(places[~again].to_numpy().T)] = True
        return list(self._tasks(done))

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """This study's part of a results file, in the study's order."""
        return rows.loc[self._places(rows).sort_values(KEY).index].reset_index(drop=True)

    def fold_table(self) -> pd.DataFrame:
        """The fold in which each row is tested. Rows count from 0, in the dataset's order."""
        return pd.concat(
            pd.DataFrame(
                {
                    "dataset": name,
                    "repeat": split.repeat,
                    "row": range(split.rows),
                    "fold": split.fold_of_row(),
                }
            )
            for name in self.datasets
            for split in self.splits(name)
        )

    def _places(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The key of each of this study's rows, as four indices."""
        axes = list(self.datasets), list(self.methods), range(self.repeats), range(self.folds)
        indices = {
            name: pd.Index(axis).get_indexer(rows[name])
            for name, axis in zip(KEY, axes, strict=True)
        }
        places = pd.DataFrame(indices, index=rows.index)
        return places[(places >= 0).all(axis=1)]

    def _tasks(self, done: np.ndarray) -> Iterator[Task]:
        together = [trains_folds_together(method.estimator()) for method in self.methods.values()]
        cells = product(enumerate(self.datasets), enumerate(self.methods.values()))
        for (d, dataset), (m, method) in cells:
            if done[d, m].all():
                continue
            for split in self.splits(dataset):
                folds = np.flatnonzero(~done[d, m, split.repeat]).tolist()
                batches = [folds] if folds and together[m] else [[fold] for fold in folds]
                yield from (Task(dataset, method, split, tuple(batch)) for batch in batches)
