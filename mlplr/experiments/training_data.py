"""Turn a `Dataset` into the `TrainingData` that a ranker is fitted to."""

import numpy as np

from mlplr._arrays import Ints
from mlplr.datasets import Dataset
from mlplr.datasets.default_split import find_cases
from mlplr.rankers.training_data import TrainingData


def training_data_of(dataset: Dataset) -> TrainingData:
    """Return a dataset's arrays, with any groups and times as integers."""
    groups = None if dataset.groups is None else dataset.integer_codes("groups")
    times = None if dataset.times is None else dataset.integer_codes("times")
    return TrainingData(dataset.X, dataset.y, scores=dataset.scores, groups=groups, times=times)


def with_cases_as_groups(data: TrainingData, dataset: Dataset, training_rows: Ints) -> TrainingData:
    """Group the rows of each case, so that validation inside a fit keeps them together.

    A case is an entity, such as a patient, that several rows describe. This is for a dataset that
    is split by a single test set, and so has no groups. The cases are found among the training rows
    alone, so that the test rows affect no model.
    """
    if not data.are_independent:  # It has groups or times already.
        return data
    cases = find_cases(dataset, training_rows)
    if cases is None:
        return data
    groups = np.zeros(len(data.y), np.intp)  # The test rows keep this 0, which no fit sees.
    groups[training_rows] = cases
    return data._replace(groups=groups)
