"""Train the averaged perceptron of constraint classification.

Each label has a linear utility. If label a precedes label b in a row of `y`, the constraint is that
a's utility must exceed b's.
"""

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import kernel


@kernel
def train_perceptron(inputs: Floats, y: Floats, weights: Floats, weight_sum: Floats) -> None:
    """Update `weights` in place row by row, and add them to `weight_sum` after each row.

    `inputs` has the shape (n_samples, n_inputs), and both arrays of weights (n_inputs, n_labels).
    """
    n_inputs, n_labels = weights.shape
    utilities = np.empty(n_labels)
    steps = np.empty(n_labels)
    for row in range(len(y)):
        utilities[:] = 0
        for column in range(n_inputs):
            for label in range(n_labels):
                utilities[label] += inputs[row, column] * weights[column, label]
        _fill_steps(y[row], utilities, steps)
        for column in range(n_inputs):
            for label in range(n_labels):
                weights[column, label] += steps[label] * inputs[row, column]
                weight_sum[column, label] += weights[column, label]


@kernel
def _fill_steps(positions: Floats, utilities: Floats, steps: Floats) -> None:
    """Count each label's violated constraints: +1 where its utility is too low, -1 if too high."""
    for a in range(len(positions)):
        step = 0
        for b in range(len(positions)):
            # A tie or a NaN fails both comparisons of positions, and so constrains nothing.
            is_too_low = (positions[a] < positions[b]) & (utilities[a] <= utilities[b])
            is_too_high = (positions[a] > positions[b]) & (utilities[a] >= utilities[b])
            step += is_too_low  # Adding booleans keeps this loop free of branches.
            step -= is_too_high
        steps[a] = step
