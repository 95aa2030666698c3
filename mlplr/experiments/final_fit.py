"""The model of all rows, as a task that runs beside the folds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from mlplr.datasets import Dataset
from mlplr.experiments.cross_validation import training_data_of, with_cases_as_groups
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Task
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import seeded


class FinalFit(Task):
    """Of its split, only the seed counts."""

    def work(self, dataset: Dataset) -> Iterator[LabelRanker]:
        X, y = dataset.frames()
        ranker = seeded(self.method.estimator(), self.split.seed)
        data = training_data_of(dataset)._replace(X=X, y=y)
        if self.split.folds == 1:
            data = with_cases_as_groups(data, dataset, np.arange(len(y)))
        fit_estimator(ranker, data)
        ranker.schema_ = replace(dataset.schema, low_is_best=dataset.low_is_best)
        yield ranker


def final_fits(study: Study) -> list[Task]:
    cells = product(study.datasets, study.methods.values())
    return [FinalFit(name, method, study.split(name, 0), ()) for name, method in cells]
