"""Reach the ranker at the end of a scikit-learn `Pipeline`."""

from typing import Any

from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from mlplr._arrays import Features


def last_step(estimator: Any) -> Any:
    """Return the last step of a pipeline, or any other estimator itself."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    return estimator


def predicting_ranker(model: Any) -> Any:
    """Return the ranker that predicts for a fitted model, which may be tuned, or a pipeline."""
    ranker = last_step(model)
    return last_step(getattr(ranker, "best_ranker_", ranker))


def last_step_input(estimator: Any, X: Features) -> Features:
    """Transform `X` by all but the last step of a fitted pipeline."""
    while isinstance(estimator, Pipeline):
        for transformer in _transformers(estimator):
            X = transformer.transform(X)
        estimator = estimator[-1]
    return X


def fit_with_metadata(estimator: Any, X: Features, y: Any, metadata: dict[str, Any]) -> None:
    """Fit any estimator, so that `metadata` reaches the `fit` of its last step."""
    if not isinstance(estimator, Pipeline) or not metadata or _is_routed(estimator, metadata):
        estimator.fit(X, y, **metadata)
        return
    # Without routing, a pipeline takes a step's metadata under names such as `step__groups`.
    prefix = ""
    step = estimator
    while isinstance(step, Pipeline):
        name, step = step.steps[-1]
        prefix += f"{name}__"
    prefixed_metadata = {prefix + name: values for name, values in metadata.items()}
    # With routing on, scikit-learn would demand `set_fit_request` on each step that takes weights.
    with config_context(enable_metadata_routing=False):
        estimator.fit(X, y, **prefixed_metadata)


def _is_routed(pipeline: Any, metadata: dict[str, Any]) -> bool:
    """Tell whether the user has asked scikit-learn to route some metadata to a transformer."""
    if not get_config()["enable_metadata_routing"]:
        return False
    requests = map(get_routing_for_object, _transformers(pipeline))
    return any(request.consumes("fit", metadata) for request in requests)


def _transformers(pipeline: Any) -> list[Any]:
    return [step for _, step in pipeline.steps[:-1] if step not in (None, "passthrough")]
