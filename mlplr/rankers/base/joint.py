"""`JointPrediction`: the results of several prediction methods, from one run of the model."""

from typing import NamedTuple

from mlplr._arrays import Floats, Ints


class JointPrediction(NamedTuple):
    """What `predict`, `decision_function` and `predict_first_proba` return for the same rows."""

    positions: Ints
    scores: Floats
    first_probabilities: Floats | None = None  # None if they need a run of their own
