"""Fit any estimator, ours or a third party's, with the metadata that its `fit` accepts."""

from inspect import Parameter, signature
from typing import Any

from mlplr.errors import InputError
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.fitting.pipelines import fit_with_metadata, last_step
from mlplr.rankers.training_data import METADATA, TrainingData
from mlplr.rankings.positions import dense_positions


def fit_estimator(ranker: Any, data: TrainingData) -> Any:
    """Fit and return a ranker or a pipeline, passing on the metadata that its `fit` accepts."""
    final_ranker = last_step(ranker)
    metadata = {}
    for name in METADATA:
        values = getattr(data, name)
        if values is not None and _fit_accepts(final_ranker, name):
            metadata[name] = values
    # A ranker is free to ignore scores, groups and times, but not the weights that a user gave.
    if data.sample_weight is not None and "sample_weight" not in metadata:
        raise InputError(
            f"{type(final_ranker).__name__}.fit takes no sample_weight: leave it out, or "
            "use a ranker that does, such as DeepLabelRanker"
        )
    # Our rankers take any numbering of positions. Others, such as scikit-lr's, need 1, 2, 2, 3
    # and not 1, 2, 2, 4.
    y = data.y if isinstance(ranker, LabelRanker) else dense_positions(data.y)
    fit_with_metadata(ranker, data.X, y, metadata)
    return ranker


def _fit_accepts(ranker: Any, name: str) -> bool:
    parameters = signature(ranker.fit).parameters
    if name in parameters:
        return True
    has_kwargs = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    # A subclass of ours hands its `**kwargs` to our `fit`. A third party's may know only weights.
    return has_kwargs and (isinstance(ranker, LabelRanker) or name == "sample_weight")
