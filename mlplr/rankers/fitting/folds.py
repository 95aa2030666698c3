"""Fit one ranker for each fold of a cross-validation."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone

from mlplr.preprocessing.conversion import is_finite_matrix
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.foreign import with_preprocessing
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.folds import Folds


def trains_folds_together(ranker: Any) -> bool:
    """Tell whether the ranker's class can train all folds in one batch, as `MLPLabelRanker` can.

    An inherited `_fit_folds` does not count: it would bypass whatever a subclass changes in `fit`.
    """
    return "_fit_folds" in vars(type(ranker))


def seeded(ranker: Any, seed: int) -> Any:
    """Return an unfitted clone in which every `random_state`, nested ones too, is `seed`."""
    names = [name for name in ranker.get_params() if name.split("__")[-1] == "random_state"]
    return clone(ranker).set_params(**dict.fromkeys(names, seed))


def predict_folds(
    ranker: Any, data: TrainingData, folds: Folds, seeds: Mapping[int, int]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Fit each fold that `seeds` maps to a seed, and yield its predictions and tuned parameters.

    The predictions are positions for the fold's test rows, of shape (n_test_rows, n_labels). The
    parameters are the model's `best_params_`, or empty if it has none.
    """
    for fold, model in zip(seeds, _fit_folds(ranker, data, folds, seeds), strict=True):
        y_pred = model.predict(data.X.take(folds.test(fold), axis=0))
        yield y_pred, getattr(model, "best_params_", {})


def fit_fold(ranker: Any, data: TrainingData, folds: Folds, fold: int, seed: int) -> Any:
    """Return the model of one fold, exactly as `predict_folds` would fit it."""
    [model] = _fit_folds(ranker, data, folds, {fold: seed})
    return model


def _fit_folds(
    ranker: Any, data: TrainingData, folds: Folds, seeds: Mapping[int, int]
) -> Iterator[Any]:
    """Yield a fitted model for each fold in `seeds`. The rows must be shuffled already."""
    data_suit_a_batch = (
        is_finite_matrix(data.X) and not folds.in_time and data.sample_weight is None
    )
    if trains_folds_together(ranker) and data_suit_a_batch:
        yield from ranker._fit_folds(data.X, data.y, folds.test_fold, seeds)
        return
    for fold, seed in seeds.items():
        model = with_preprocessing(data.X, seeded(ranker, seed))
        if hasattr(ranker, "_fit_folds"):
            # A batch does not shuffle, and this fit must give the same model. `set_params` would
            # fail on a subclass whose constructor lacks these parameters.
            model.shuffle = False
            model.random_state = seed
        yield fit_estimator(model, data.take(folds.training(fold)))
