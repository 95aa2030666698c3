"""Fitting one ranker for each fold of a cross-validation."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone

from mlplr.preprocessing.conversion import is_plain
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.foreign import with_preprocessing
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.folds import Folds


def trains_folds_together(ranker: Any) -> bool:
    """Tell whether the ranker's own class can train all folds in one batch.

    A batch bypasses `fit`, so a subclass, which may override any part of it, does not inherit this.
    """
    return "_fit_folds" in vars(type(ranker))


def seeded(ranker: Any, seed: int) -> Any:
    """An unfitted copy, with every `random_state` in it set."""
    names = [name for name in ranker.get_params() if name.split("__")[-1] == "random_state"]
    return clone(ranker).set_params(**dict.fromkeys(names, seed))


def predict_folds(
    ranker: Any, rows: TrainingData, folds: Folds, seeds: Mapping[int, int]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """For each fold that has a seed, the predictions for its test rows, and what tuning chose."""
    for fold, model in zip(seeds, _fit_folds(ranker, rows, folds, seeds), strict=True):
        predicted = model.predict(rows.X.take(folds.test(fold), axis=0))
        yield predicted, getattr(model, "best_params_", {})


def fit_fold(ranker: Any, rows: TrainingData, folds: Folds, fold: int, seed: int) -> Any:
    return next(iter(_fit_folds(ranker, rows, folds, {fold: seed})))


def _fit_folds(
    ranker: Any, rows: TrainingData, folds: Folds, seeds: Mapping[int, int]
) -> Iterator[Any]:
    """The rows must be shuffled already."""
    fits_in_a_batch = is_plain(rows.X) and not folds.in_time and rows.sample_weight is None
    if trains_folds_together(ranker) and fits_in_a_batch:
        yield from ranker._fit_folds(rows.X, rows.y, folds.of_row, seeds)
        return
    for fold, seed in seeds.items():
        model = with_preprocessing(rows.X, seeded(ranker, seed))
        if hasattr(ranker, "_fit_folds"):
            # Alone it must train as it would in a batch. A subclass may lack these parameters.
            model.shuffle = False
            model.random_state = seed
        yield fit_estimator(model, rows.take(folds.training(fold)))
