"""A ReLU network with a linear path around it, trained by Adam (Kingma and Ba 2015).

All parameters lie in one flat array: each layer's weights and then its biases, and last the
weights of the linear path. `sizes` lists the widths from the input to the output. With no hidden
layer the one layer is the linear model, and there is no second path.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr._stored import require, require_indices
from mlplr.learners.network.losses import Gradient


def initial_parameters(sizes: Ints, rng: np.random.Generator) -> Floats:
    """Random hidden layers. The output starts at 0, where no label is preferred."""
    parts = []
    for inputs, units in pairwise(sizes[:-1]):
        parts += [rng.normal(size=inputs * units) / np.sqrt(inputs), rng.normal(size=units) / 4]
    linear_path = sizes[0] if len(sizes) > 2 else 0
    parts.append(np.zeros((sizes[-2] + 1 + linear_path) * sizes[-1]))
    return np.concatenate(parts).astype(np.float32)


def train(
    parameters: Floats,
    sizes: Ints,
    X: Floats,
    positions: Floats,
    weights: Floats,
    *,
    loss: Gradient,
    penalty: float,
    decay: float,
    rate: float,
    steps: int,
    batch: int,
    rng: np.random.Generator,
) -> None:
    """Minimise the weighted mean loss plus `penalty` / 2 times the squared weights, in place.

    Each step also takes `decay` times its size off every parameter (Loshchilov and Hutter 2019).
    """
    batch = min(batch, len(X))
    shrinkage = (penalty * _is_weight(sizes)).astype(np.float32)
    shares = (weights / weights.mean() / batch).astype(np.float32)[:, None]
    moments = np.zeros((2, len(parameters)), np.float32)
    gradient = np.empty_like(parameters)
    hidden = np.empty(batch * sizes[1:-1].sum(), np.float32)
    batches = _batches(len(X), batch, rng)
    for step_size in _schedule(rate, steps):
        rows = next(batches)
        inputs = X.take(rows, axis=0)
        signal = loss(forward(parameters, sizes, inputs, hidden), positions.take(rows, axis=0))
        signal *= shares.take(rows, axis=0)
        backward(parameters, sizes, inputs, hidden, signal, gradient)
        _adam(parameters, gradient, shrinkage, moments, step_size, 1 - decay * step_size)


def outputs(parameters: Floats, sizes: Ints, X: Floats) -> Floats:
    """The scores, in double precision: in single, rounding would show which rows came together."""
    rest, layer = parameters.astype(np.float64), (X := X.astype(np.float64))
    for depth, (inputs, units) in enumerate(pairwise(sizes)):
        weights, bias, rest = np.split(rest, [inputs * units, (inputs + 1) * units])
        layer = (layer.clip(0) if depth else layer) @ weights.reshape(inputs, units) + bias
    return layer + X @ rest.reshape(sizes[0], sizes[-1]) if len(sizes) > 2 else layer


def check_parameters(parameters: Floats, sizes: Ints) -> None:
    """Raise an error unless there are as many parameters as layers of these sizes have."""
    require(len(sizes) > 1)
    require_indices(sizes, 0, 2**31)
    widths = sizes.tolist()
    n_parameters = sum((inputs + 1) * units for inputs, units in pairwise(widths))
    if len(widths) > 2:
        n_parameters += widths[0] * widths[-1]
    require(parameters.shape == (n_parameters,))


def _is_weight(sizes: Ints) -> Floats:
    """1 for each weight and 0 for each bias, which is not penalised."""
    parts = [np.repeat([1.0, 0.0], [inputs * units, units]) for inputs, units in pairwise(sizes)]
    return np.concatenate([*parts, np.ones(sizes[0] * sizes[-1] if len(sizes) > 2 else 0)])


def _schedule(rate: float, steps: int) -> list[float]:
    """A linear warm-up, which stands in for Adam's bias correction, and a linear decay to 0."""
    done = (np.arange(steps) + 0.5) / steps
    return list(map(float, rate * np.minimum(done / 0.1, (1 - done) / 0.9)))


def _batches(rows: int, batch: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Endless batches of one size, which visit every row equally often."""
    epochs = np.tile(np.arange(rows), (1 + 64 * batch // rows, 1))
    while True:
        order = rng.permuted(epochs, axis=1).ravel()
        yield from order[: len(order) // batch * batch].reshape(-1, batch)


# Kernels hand np.dot its output: the form that returns one takes much longer to compile.
@kernel
def forward(parameters: Floats, sizes: Ints, X: Floats, hidden: Floats) -> Floats:
    """The scores. Each hidden layer's activations are left in `hidden`, one after another."""
    rows, last = len(X), len(sizes) - 2
    scores = np.empty((rows, sizes[-1]), X.dtype)
    below, start, used = X, 0, 0
    for layer in range(last + 1):
        inputs, units = sizes[layer], sizes[layer + 1]
        above = scores if layer == last else _matrix(hidden, used, rows, units)
        np.dot(below, _matrix(parameters, start, inputs, units), above)
        start += inputs * units
        bias = parameters[start : start + units]
        floor = np.float32(-np.inf if layer == last else 0)
        for row in range(rows):
            for unit in range(units):
                above[row, unit] = max(above[row, unit] + bias[unit], floor)
        below, start, used = above, start + units, used + rows * units
    if last:
        direct = np.empty(scores.shape, X.dtype)
        np.dot(X, _matrix(parameters, start, sizes[0], sizes[-1]), direct)
        for row in range(rows):
            for label in range(sizes[-1]):
                scores[row, label] += direct[row, label]
    return scores


@kernel
def backward(
    parameters: Floats, sizes: Ints, X: Floats, hidden: Floats, signal: Floats, gradient: Floats
) -> None:
    """Fill `gradient` from `signal`, the gradient at the scores of the last forward pass."""
    rows, end, used = len(X), len(parameters), len(hidden)
    if len(sizes) > 2:
        end -= sizes[0] * sizes[-1]
        np.dot(X.T, signal, _matrix(gradient, end, sizes[0], sizes[-1]))
    for layer in range(len(sizes) - 2, -1, -1):
        inputs, units = sizes[layer], sizes[layer + 1]
        bias = gradient[end - units : end]
        bias[:] = 0
        for row in range(rows):
            for unit in range(units):
                bias[unit] += signal[row, unit]
        end, used = end - (inputs + 1) * units, used - rows * inputs
        below = _matrix(hidden, used, rows, inputs) if layer else X
        np.dot(below.T, signal, _matrix(gradient, end, inputs, units))
        if layer:
            above, signal = signal, np.empty(below.shape, X.dtype)
            np.dot(above, _matrix(parameters, end, inputs, units).T, signal)
            for row in range(rows):
                for unit in range(inputs):
                    signal[row, unit] *= np.float32(below[row, unit] > 0)


@kernel
def _matrix(flat: Floats, start: int, rows: int, columns: int) -> Floats:
    return flat[start : start + rows * columns].reshape(rows, columns)


@kernel
def _adam(
    parameters: Floats,
    gradient: Floats,
    shrinkage: Floats,
    moments: Floats,
    step_size: float,
    kept: float,
) -> None:
    single = np.float32  # One double would halve the width of the vector instructions.
    mean, square = moments[0], moments[1]
    for i in range(len(parameters)):
        # The offset keeps a dead unit's numbers from becoming subnormal, which is very slow.
        slope = gradient[i] + shrinkage[i] * parameters[i] + single(1e-15)
        mean[i] += single(0.1) * (slope - mean[i])
        square[i] += single(0.02) * (slope * slope - square[i])
        move = mean[i] / (np.sqrt(square[i]) + single(1e-8))
        parameters[i] = single(kept) * parameters[i] - single(step_size) * move
