"""Permutation importance: what shuffling each feature costs on held-out rows (Breiman 2001)."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

from mlplr._arrays import Features, Floats
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.label_evaluator import evaluator_for
from mlplr.experiments.runner import run_tasks
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Failure, Task
from mlplr.metrics.registry import is_cost
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.dyads.ranker import label_set_of
from mlplr.rankings.positions import strict_positions

N_PERMUTATIONS = 3  # of each feature in each fold
MAX_ADDED_LABELS = 400  # to a model at once
MAX_SINGLE_FEATURES = 200  # Of more label features, only whole parts are shuffled.


@dataclass(frozen=True)
class _ImportanceTask(Task):
    """A task that measures the permutation importances on one fold."""

    metric: str = "tau"

    def compute(self, dataset: Dataset) -> Iterator[tuple[tuple[int, int], pd.DataFrame]]:
        """Yield (repeat, fold), and a table with N_PERMUTATIONS importances for each feature."""
        [(fold, seed)] = self.seeds.items()
        evaluator = evaluator_for(dataset, self.split)
        data = evaluator.shuffled_data(self.method)
        test_rows = evaluator.test_places(fold)
        model = evaluator.fit_fold(self.method, fold, seed)

        def score(y_pred: Any) -> float:
            value = evaluator.metrics(self.method, fold, y_pred)[self.metric]
            return -value if is_cost(self.metric) else value  # Higher must be better.

        # A feature is permuted among all rows, although only the test rows are scored. Within one
        # group or one span of time it may be constant, and would then seem not to matter.
        def score_test_rows(model: Any, X: Features, _y: Any) -> float:
            return score(evaluator.predict(model, X.take(test_rows, axis=0)))

        result = permutation_importance(
            model,
            data.X,
            data.y,
            scoring=score_test_rows,
            n_repeats=N_PERMUTATIONS,
            random_state=seed,
        )
        tables = {"row": pd.DataFrame(result.importances, index=dataset.feature_names)}
        labels = label_set_of(model)
        if labels:
            X_test = data.X.take(test_rows, axis=0)
            tables["label"] = _label_importances(
                model, X_test, dataset.label_features, labels, score, seed
            )
        yield (self.split.repeat, fold), pd.concat(tables)


def _label_importances(
    model: Any,
    X: Features,
    features: pd.DataFrame,
    labels: LabelSet,
    score: Callable[[Any], float],
    seed: int,
) -> pd.DataFrame:
    """Return the importances of the label features, of shape (n_features, N_PERMUTATIONS).

    A model also knows its labels by their identity, which no shuffle would hide. So it ranks copies
    of them as if they were new: once with their features as they are, and then with one shuffled.
    """
    rng = np.random.default_rng(seed)
    n_labels = len(features)
    parts = labels.categorical_features
    names = list(features) if features.shape[1] <= MAX_SINGLE_FEATURES else parts

    def versions() -> Iterator[pd.DataFrame]:
        yield features
        for name in names:
            # A part, such as the ligand, takes its descriptors along, or they would replace it.
            columns = [name, *labels.determined_by(name)] if name in parts else [name]
            for _ in range(N_PERMUTATIONS):
                shuffled = features[columns].iloc[rng.permutation(n_labels)]
                yield features.assign(**shuffled.set_axis(features.index))

    # Ties are broken in this order, and not in the file's, which may be sorted by the scores.
    order = rng.permutation(n_labels)
    scores = []
    remaining = versions()
    batch_size = 1 + MAX_ADDED_LABELS // n_labels
    for batch in iter(lambda: list(islice(remaining, batch_size)), []):
        copies = pd.concat(batch, ignore_index=True).add_prefix("copy ", axis=0)
        predicted = model.with_labels(copies).decision_function(X)[:, -len(copies) :]
        for of_version in np.hsplit(predicted, len(batch)):
            scores.append(score(strict_positions(of_version[:, order])[:, order.argsort()]))
    unshuffled, *of_shuffled = scores
    importances: Floats = unshuffled - np.reshape(of_shuffled, (-1, N_PERMUTATIONS))
    return pd.DataFrame(importances, index=names)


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
    `sd` are the mean and the standard deviation over all folds and permutations. The column `of`
    says whether a feature is one of the "row" or of the "label".
    """
    [dataset] = study.datasets.values()
    [method] = study.methods.values()
    tasks: list[Task] = []
    for repeat in range(study.repeats):
        split = study.split(dataset.name, repeat)
        for fold in range(split.n_folds):
            tasks.append(_ImportanceTask(dataset.name, method, split, (fold,), metric=metric))

    importances_of_fold: dict[tuple[int, int], pd.DataFrame] = {}
    with closing(run_tasks(study, tasks, jobs, scheduler, progress)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                raise InputError(str(outcome))
            importances_of_fold.update(outcome)

    # Tasks finish in any order, which must not affect the rounding of the means.
    in_fold_order = [importances_of_fold[key] for key in sorted(importances_of_fold)]
    samples = pd.concat(in_fold_order, axis=1)
    table = pd.DataFrame({"importance": samples.mean(axis=1), "sd": samples.std(axis=1)})
    table["of"] = table.index.get_level_values(0)
    return table.droplevel(0).sort_values("importance", ascending=False, kind="stable")
