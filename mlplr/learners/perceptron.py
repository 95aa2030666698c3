"""Train the averaged perceptron of constraint classification."""

import numpy as np

from mlplr._arrays import Floats
from mlplr._jit import kernel


@kernel
def train_perceptron(inputs: Floats, y: Floats, weights: Floats, total: Floats) -> None:
    """Update `weights` row by row, and add them to `total` after each row."""
    width, labels = weights.shape
    utility, signal = np.empty(labels), np.empty(labels)
    for row in range(len(y)):
        utility[:] = 0
        for column in range(width):
            for label in range(labels):
                utility[label] += inputs[row, column] * weights[column, label]
        _set_signal(y[row], utility, signal)
        for column in range(width):
            for label in range(labels):
                weights[column, label] += signal[label] * inputs[row, column]
                total[column, label] += weights[column, label]


@kernel
def _set_signal(positions: Floats, utility: Floats, signal: Floats) -> None:
    """For each label, the broken constraints that want it higher less those that want it lower."""
    for a in range(len(positions)):
        net = 0
        for b in range(len(positions)):
            # A tie or a NaN fails both comparisons of positions, and so constrains nothing.
            net += (positions[a] < positions[b]) & (utility[a] <= utility[b])
            net -= (positions[a] > positions[b]) & (utility[a] >= utility[b])
        signal[a] = net
