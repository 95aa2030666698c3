"""Folds for validation inside a fit, to compare hyperparameters or an ensemble's members."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlplr._arrays import Ints
from mlplr.splitting.folds import Folds

N_FOLDS = 5


class FoldRows(NamedTuple):
    """The indices of the rows that one fold trains on, and of those that it holds out."""

    training: Ints
    test: Ints


def validation_folds(
    n_samples: int,
    groups: Ints | None,
    times: Ints | None,
    rng: np.random.Generator,
    *,
    enough_rows: int,
    max_rows: int,
) -> list[FoldRows]:
    """Hold out all of a small dataset in turn, or a sample of a large one.

    Folds are added until `enough_rows` or `max_rows` are held out in total, and each is cut to
    `max_rows`. With too few rows, groups or times to validate on, the list is empty.
    """
    if n_samples < N_FOLDS:
        return []
    if groups is None and times is None:
        all_folds = _shuffled_folds(n_samples, max_rows, rng)
    else:
        all_folds = _group_or_time_folds(groups, times, rng)
    folds = []
    n_held_out = 0
    for training, test in all_folds:
        folds.append(FoldRows(training, test[:max_rows]))
        n_held_out += len(test)
        if n_held_out >= min(enough_rows, max_rows):
            break
    return folds


def folds_by_group_or_time(
    groups: Ints | None, times: Ints | None, max_folds: int, seed: int
) -> Folds | None:
    """Return folds that respect the groups or the times, or None if neither varies."""
    if groups is not None and np.ptp(groups) > 0:
        return Folds.by_group(groups, max_folds, seed)
    if times is not None and np.ptp(times) > 0:
        return Folds.by_time(times, max_folds)
    return None


def _shuffled_folds(n_samples: int, max_rows: int, rng: np.random.Generator) -> Iterator[FoldRows]:
    """Yield shuffled folds. The caller drops test rows beyond `max_rows`, so those train."""
    for test in np.array_split(rng.permutation(n_samples), N_FOLDS):
        training = np.delete(np.arange(n_samples), test[:max_rows])
        yield FoldRows(training, test)


def _group_or_time_folds(
    groups: Ints | None, times: Ints | None, rng: np.random.Generator
) -> Iterator[FoldRows]:
    """Yield the folds from last to first, with test rows shuffled so that any may be cut off."""
    seed = int(rng.integers(2**31))
    folds = folds_by_group_or_time(groups, times, N_FOLDS, seed)
    if folds is None:
        return
    # Of folds by time, the last has the most training rows, and is most like future data.
    for fold in reversed(range(folds.n_folds)):
        yield FoldRows(folds.training(fold), rng.permutation(folds.test(fold)))
