"""Which attributes matter: what shuffling each costs on held-out rows (Breiman 2001)."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

from mlplr._arrays import Features, Floats
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.runner import run_tasks
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Failure, Task
from mlplr.experiments.trial import Trial
from mlplr.metrics.registry import is_cost
from mlplr.rankers.fitting.folds import fit_fold

SHUFFLES = 3  # in each fold


@dataclass(frozen=True)
class _Shuffling(Task):
    metric: str = "tau"

    def work(self, dataset: Dataset) -> Iterator[tuple[tuple[int, int], Floats]]:
        trial, [(fold, seed)] = Trial(dataset, self.split), self.seeds.items()
        rows, test = trial.rows(self.method), trial.folds.test(fold)
        model = fit_fold(self.method.estimator(), rows, trial.folds, fold, seed)

        # A column is shuffled among all rows, though only the fold's are judged: within a group
        # or a span of time it may be constant, and would then seem not to matter.
        def merit(model: Any, X: Features, _: Any) -> float:
            scores = trial.judge(self.method, fold, model.predict(X.take(test, axis=0)))
            return -scores[self.metric] if is_cost(self.metric) else scores[self.metric]

        found = permutation_importance(
            model, rows.X, rows.y, scoring=merit, n_repeats=SHUFFLES, random_state=seed
        )
        yield (self.split.repeat, fold), found.importances


def importances(
    study: Study,
    metric: str,
    *,
    progress: Callable[[int, int], None],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """For a study of one dataset and method: each attribute's `importance` and `sd`, by size."""
    [(name, dataset)], [method] = study.datasets.items(), study.methods.values()
    splits = [study.split(name, repeat) for repeat in range(study.repeats)]
    tasks: list[Task] = [
        _Shuffling(name, method, split, (fold,), metric=metric)
        for split in splits
        for fold in range(split.folds)
    ]
    found: dict[tuple[int, int], Floats] = {}
    with closing(run_tasks(study, tasks, jobs, scheduler, progress)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                raise InputError(str(outcome))
            found.update(outcome)
    losses = pd.DataFrame(np.hstack([found[key] for key in sorted(found)]), dataset.feature_names)
    table = pd.DataFrame({"importance": losses.mean(axis=1), "sd": losses.std(axis=1)})
    return table.sort_values("importance", ascending=False, kind="stable")
