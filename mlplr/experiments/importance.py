"""Permutation importance: what shuffling each feature costs on held-out rows (Breiman 2001)."""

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
from mlplr.experiments.evaluator import Evaluator
from mlplr.experiments.runner import run_tasks
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Failure, Task
from mlplr.metrics.registry import is_cost
from mlplr.rankers.fitting.folds import fit_fold

N_PERMUTATIONS = 3  # of each feature in each fold


@dataclass(frozen=True)
class _ImportanceTask(Task):
    """A task that measures the permutation importances on one fold."""

    metric: str = "tau"

    def compute(self, dataset: Dataset) -> Iterator[tuple[tuple[int, int], Floats]]:
        """Yield (repeat, fold) with the importances, of shape (n_features, N_PERMUTATIONS)."""
        [(fold, seed)] = self.seeds.items()
        evaluator = Evaluator(dataset, self.split)
        data = evaluator.shuffled_data(self.method)
        test_rows = evaluator.folds.test(fold)
        model = fit_fold(self.method.estimator(), data, evaluator.folds, fold, seed)

        # A feature is permuted among all rows, although only the test rows are scored. Within one
        # group or one span of time it may be constant, and would then seem not to matter.
        def score_test_rows(model: Any, X: Features, _y: Any) -> float:
            y_pred = model.predict(X.take(test_rows, axis=0))
            value = evaluator.metrics(self.method, fold, y_pred)[self.metric]
            return -value if is_cost(self.metric) else value  # Higher must be better.

        result = permutation_importance(
            model,
            data.X,
            data.y,
            scoring=score_test_rows,
            n_repeats=N_PERMUTATIONS,
            random_state=seed,
        )
        yield (self.split.repeat, fold), result.importances


def permutation_importances(
    study: Study,
    metric: str,
    *,
    progress: Callable[[int, int], None],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Return the permutation importances for a study of one dataset and one method.

    The table has a row for each feature, the most important first. Its columns `importance` and
    `sd` are the mean and the standard deviation over all folds and permutations.
    """
    [dataset] = study.datasets.values()
    [method] = study.methods.values()
    tasks: list[Task] = []
    for repeat in range(study.repeats):
        split = study.split(dataset.name, repeat)
        for fold in range(split.n_folds):
            tasks.append(_ImportanceTask(dataset.name, method, split, (fold,), metric=metric))

    importances_of_fold: dict[tuple[int, int], Floats] = {}
    with closing(run_tasks(study, tasks, jobs, scheduler, progress)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                raise InputError(str(outcome))
            importances_of_fold.update(outcome)

    # Tasks finish in any order, which must not affect the rounding of the means.
    in_fold_order = [importances_of_fold[key] for key in sorted(importances_of_fold)]
    samples = pd.DataFrame(np.hstack(in_fold_order), index=dataset.feature_names)
    table = pd.DataFrame({"importance": samples.mean(axis=1), "sd": samples.std(axis=1)})
    return table.sort_values("importance", ascending=False, kind="stable")
