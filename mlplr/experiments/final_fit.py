"""The task that fits the final model to all rows, which can run in parallel with the folds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlplr.datasets import Dataset
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Task
from mlplr.experiments.training_data import training_data_of, with_cases_as_groups
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import seeded


class FinalFit(Task):
    """A task that tests no fold, and fits its estimator to all rows with the study's seed."""

    def compute(self, dataset: Dataset) -> Iterator[LabelRanker]:
        """Yield the fitted ranker."""
        X, y = dataset.frames()
        ranker = seeded(self.method.estimator(dataset.label_features), self.split.seed)
        data = training_data_of(dataset)._replace(X=X, y=y)
        if self.split.has_single_test_set:
            data = with_cases_as_groups(data, dataset, training_rows=np.arange(len(y)))
        fit_estimator(ranker, data)
        # A saved model keeps the table's layout, so that new files are read in the same way.
        ranker.schema_ = replace(dataset.schema, low_is_best=dataset.low_is_best)
        yield ranker


def final_fits(study: Study) -> list[Task]:
    """Return a `FinalFit` for each dataset and method of a study."""
    return [
        FinalFit(dataset_name, method, study.split(dataset_name, repeat=0), folds=())
        for dataset_name in study.datasets
        for method in study.methods.values()
    ]
