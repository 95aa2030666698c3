"""Fit any estimator, ours or not, with as much of the training data as its `fit` takes."""

from inspect import Parameter, signature
from typing import Any

from mlplr.errors import InputError
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.fitting.pipelines import fit_with_metadata, last_step
from mlplr.rankers.training_data import METADATA, TrainingData
from mlplr.rankings.positions import dense_positions


def fit_estimator(ranker: Any, rows: TrainingData) -> Any:
    """Fit any ranker or pipeline, with those parts of the rows that its `fit` takes."""
    metadata = {}
    for name in METADATA:
        values = getattr(rows, name)
        if values is not None and _takes(last_step(ranker), name):
            metadata[name] = values
    # Only weights ask for something, so only ignoring them is an error.
    if rows.sample_weight is not None and "sample_weight" not in metadata:
        raise InputError(
            f"{type(last_step(ranker)).__name__}.fit takes no sample_weight: leave it out, or "
            "use a ranker that does, such as DeepLabelRanker"
        )
    # Ours take any numbering. Others, such as scikit-lr's, need one without holes.
    y = rows.y if isinstance(ranker, LabelRanker) else dense_positions(rows.y)
    fit_with_metadata(ranker, rows.X, y, metadata)
    return ranker


def _takes(ranker: Any, name: str) -> bool:
    parameters = signature(ranker.fit).parameters
    if name in parameters:
        return True
    takes_any = any(each.kind is Parameter.VAR_KEYWORD for each in parameters.values())
    # A subclass of ours hands its `**kwargs` to our `fit`. A third party's may know only weights.
    return takes_any and (isinstance(ranker, LabelRanker) or name == "sample_weight")
