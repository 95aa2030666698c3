"""The rows that a blend holds out, in order to judge its candidates."""

from collections.abc import Iterator

import numpy as np

from mlplr._arrays import Ints
from mlplr.rankers.base.training_data import TrainingData

FOLDS = 5


def held_out_folds(
    rows: TrainingData, rng: np.random.Generator, *, enough: int, most: int
) -> list[tuple[Ints, Ints]]:
    """Rows to train on and to hold out: all of a small dataset in turn, a sample of a large one.

    No further fold follows once `enough` rows are held out, and none holds out more than `most`.
    With too few rows, groups or times to judge by, there is no fold.
    """
    folds, held_out = [], 0
    for training, test in _all_folds(rows, most, rng) if len(rows.y) >= FOLDS else []:
        folds.append((training, test[:most]))
        held_out += len(test)
        if held_out >= min(enough, most):
            break
    return folds


def _all_folds(
    rows: TrainingData, most: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    if rows.are_independent:
        for test in np.array_split(rng.permutation(len(rows.y)), FOLDS):
            yield np.delete(np.arange(len(rows.y)), test[:most]), test
    elif folds := rows.inner_folds(FOLDS, int(rng.integers(2**31))):
        # In time, the last fold has the most to learn from, and is most like what will come.
        for fold in reversed(range(folds.size)):
            yield folds.training(fold), rng.permutation(folds.test(fold))
