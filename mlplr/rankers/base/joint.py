"""`JointPrediction`: the results of several prediction methods, from one run of the model."""

from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints


class JointPrediction(NamedTuple):
    """What `predict`, `decision_function` and `predict_first_proba` return for the same rows."""

    positions: Ints
    scores: Floats
    first_probabilities: Floats | None = None  # None if they need a run of their own

    @classmethod
    def from_columns(cls, columns: Floats, n_labels: int) -> Self:
        """Split an array in which the fields stand side by side. The last one may be left out.

        Blocks of rows take that form so that they can be concatenated.
        """
        positions, scores, probabilities = np.hsplit(columns, [n_labels, 2 * n_labels])
        return cls(positions.astype(np.intp), scores, probabilities if probabilities.size else None)
