"""The baseline for table2.py: a compiled loop that trains the paper's networks one at a time.

A network has two layers of weights, whose last columns are the biases:

    hidden_weights  (n_hidden, n_features + 1)
    output_weights  (n_labels, n_hidden + 1)

A lower output puts a label earlier. The functions write into arrays that they are given, and count
by adding Booleans, so that the baseline is not slowed by allocations or unpredictable branches.
"""

import numpy as np
from numba import njit

# The paper's six approaches, which differ in the error signal that they backpropagate.
APPROACHES = range(6)
GA, LA, CA, WSGA, SSGA, IWSGA = APPROACHES

# The paper's settings.
N_FOLDS = 10
N_RESTARTS = 5
N_EPOCHS = 5
N_HIDDEN = 3
LEARNING_RATE = 0.2


@njit(nogil=True, inline="always")
def set_positions(values, positions):
    """Set each value's position in increasing order, counted from 1."""
    positions[:] = 1
    for a in range(len(values)):
        for b in range(a):
            a_is_ahead = values[a] < values[b]
            positions[b] += a_is_ahead
            positions[a] += not a_is_ahead


@njit(nogil=True, inline="always")
def forward(X, y, row, hidden_weights, output_weights, hidden, outputs):
    """Set `hidden` and `outputs` for one row, and return its share of discordant label pairs."""
    for unit in range(len(hidden_weights)):
        total = 0.0
        for feature in range(X.shape[1]):
            total += hidden_weights[unit, feature] * X[row, feature]
        hidden[unit] = 1 / (1 + np.exp(-total))
    n_labels = len(outputs)
    n_discordant = 0
    for label in range(n_labels):
        total = 0.0
        for unit in range(len(hidden)):
            total += output_weights[label, unit] * hidden[unit]
        outputs[label] = total
        for other in range(label):
            predicted_ahead = total < outputs[other]
            truly_ahead = y[row, label] < y[row, other]
            n_discordant += predicted_ahead != truly_ahead
    return 2 * n_discordant / (n_labels * (n_labels - 1))


@njit(nogil=True, inline="always")
def set_signals(approach, error, y, row, outputs, output_weights, positions, signals):
    """Set the error signal of each output weight. `error` is the row's, from `forward`."""
    n_labels, n_units = output_weights.shape
    if approach == IWSGA:  # This ranks the individual weights.
        set_positions(output_weights.reshape(-1), positions)
        for index in range(output_weights.size):
            is_in_upper_half = 2 * positions[index] > output_weights.size
            signals[index // n_units, index % n_units] = -error if is_in_upper_half else error
        return
    if approach == WSGA:  # This ranks the labels by their summed weights, not by their outputs.
        for label in range(n_labels):
            outputs[label] = output_weights[label].sum()
    if approach != GA:
        set_positions(outputs, positions)
    middle_position = (n_labels + 1) / 2
    for label in range(n_labels):
        position_error = y[row, label] - positions[label]
        if approach == GA:
            signal = error
        elif approach == LA:
            signal = position_error
        elif approach == CA:
            signal = position_error * error
        else:
            signal = error * np.sign(middle_position - positions[label])
        signals[label] = signal


@njit(nogil=True)
def run_epoch(X, y, hidden_weights, output_weights, approach, learning_rate):
    """Update the weights after each row, and return the mean Kendall tau before those updates.

    With a learning rate of 0, this only evaluates the network.
    """
    n_hidden = len(hidden_weights)
    n_labels = len(output_weights)
    hidden = np.ones(n_hidden + 1)  # The last unit stays 1, for the bias.
    outputs = np.zeros(n_labels)
    signals = np.zeros_like(output_weights)
    positions = np.zeros(output_weights.size if approach == IWSGA else n_labels, np.int64)
    total_error = 0.0
    for row in range(len(X)):
        error = forward(X, y, row, hidden_weights, output_weights, hidden, outputs)
        total_error += error
        if error == 0 or learning_rate == 0:
            continue
        set_signals(approach, error, y, row, outputs, output_weights, positions, signals)
        for unit in range(n_hidden + 1):
            gradient = 0.0
            for label in range(n_labels):
                gradient += signals[label, unit] * output_weights[label, unit]
                output_weights[label, unit] += learning_rate * signals[label, unit] * hidden[unit]
            if unit < n_hidden:
                step = learning_rate * gradient * hidden[unit] * (1 - hidden[unit])
                for feature in range(X.shape[1]):
                    hidden_weights[unit, feature] += step * X[row, feature]
    return 1 - 2 * total_error / len(X)


def fold_tau(X, y, approach, fold):
    """Return the test tau on one fold. The rows of `X` and `y` must be shuffled already.

    The network tested is the one with the best training tau, over all restarts and epochs.
    """
    is_test = np.arange(len(X)) % N_FOLDS == fold
    standardized = (X - X[~is_test].mean(axis=0)) / X[~is_test].std(axis=0)
    X = np.column_stack([standardized, np.ones(len(X))])
    X_train = X[~is_test]
    y_train = y[~is_test]
    rng = np.random.default_rng(fold)
    best_tau = -np.inf
    for _ in range(N_RESTARTS):
        hidden_weights = rng.normal(size=(N_HIDDEN, X.shape[1]))
        output_weights = rng.normal(size=(y.shape[1], N_HIDDEN + 1))
        for _ in range(N_EPOCHS):
            run_epoch(X_train, y_train, hidden_weights, output_weights, approach, LEARNING_RATE)
            tau = run_epoch(X_train, y_train, hidden_weights, output_weights, approach, 0.0)
            if tau > best_tau:
                best_tau = tau
                best_weights = hidden_weights.copy(), output_weights.copy()
    return run_epoch(X[is_test], y[is_test], *best_weights, approach, 0.0)
