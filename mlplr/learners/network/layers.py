"""The forward and backward passes of a ReLU network with a linear skip connection.

The skip connection leads from the inputs straight to the outputs. Without a hidden layer, the one
layer is a linear model, and there is no skip connection.

`sizes` lists the widths of the layers, from the input to the output. All parameters lie in one flat
array: each layer's weights and then its biases, and last the weights of the skip connection.
"""

from itertools import pairwise

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr._stored import require, require_indices


def initial_parameters(sizes: Ints, rng: np.random.Generator) -> Floats:
    """Return float32 parameters that are random in the hidden layers, of shape (n_parameters,).

    The rest are 0, so that the outputs start at 0, where no label is preferred.
    """
    parts = []
    for n_inputs, n_units in pairwise(sizes[:-1]):
        weights = rng.normal(size=n_inputs * n_units) / np.sqrt(n_inputs)
        biases = rng.normal(size=n_units) / 4
        parts += [weights, biases]
    parts.append(np.zeros((sizes[-2] + 1) * sizes[-1]))  # the output layer
    parts.append(np.zeros(_n_skip_weights(sizes)))
    return np.concatenate(parts).astype(np.float32)


def weight_mask(sizes: Ints) -> Floats:
    """Return 1 for each weight and 0 for each bias, of shape (n_parameters,)."""
    parts = []
    for n_inputs, n_units in pairwise(sizes):
        parts += [np.ones(n_inputs * n_units), np.zeros(n_units)]
    parts.append(np.ones(_n_skip_weights(sizes)))
    return np.concatenate(parts)


def check_parameters(parameters: Floats, sizes: Ints) -> None:
    """Raise an error unless there are as many parameters as layers of these sizes have."""
    require(len(sizes) > 1)
    require_indices(sizes, 0, 2**31)
    widths = sizes.tolist()  # Python's integers do not overflow.
    n_in_layers = sum((n_inputs + 1) * n_units for n_inputs, n_units in pairwise(widths))
    require(parameters.shape == (n_in_layers + _n_skip_weights(sizes),))


def predict(parameters: Floats, sizes: Ints, X: Floats) -> Floats:
    """Return the outputs, of shape (n_samples, n_outputs).

    Unlike `forward`, this works in float64. In float32, a row's outputs would depend visibly on
    which other rows are in the same call.
    """
    X = X.astype(np.float64)
    remaining = parameters.astype(np.float64)
    values = X
    for layer, (n_inputs, n_units) in enumerate(pairwise(sizes)):
        n_weights = n_inputs * n_units
        weights, biases, remaining = np.split(remaining, [n_weights, n_weights + n_units])
        if layer > 0:
            np.maximum(values, 0, out=values)  # ReLU
        values = values @ weights.reshape(n_inputs, n_units)
        values += biases
    if len(sizes) > 2:
        skip_weights = remaining.reshape(sizes[0], sizes[-1])
        values += X @ skip_weights
    return values


def _n_skip_weights(sizes: Ints) -> int:
    return int(sizes[0]) * int(sizes[-1]) if len(sizes) > 2 else 0


# np.dot is given its output array below, because numba compiles that form much faster.
@kernel
def forward(parameters: Floats, sizes: Ints, X: Floats, activations: Floats) -> Floats:
    """Return the outputs for a batch, of shape (n_samples, n_outputs).

    The flat array `activations` receives those of the hidden layers, one layer after another.
    """
    n_samples = len(X)
    n_hidden_layers = len(sizes) - 2
    outputs = np.empty((n_samples, sizes[-1]), X.dtype)
    layer_input = X
    parameter_offset = activation_offset = 0
    for layer in range(n_hidden_layers + 1):
        n_inputs, n_units = sizes[layer], sizes[layer + 1]
        weights = _matrix_at(parameters, parameter_offset, n_inputs, n_units)
        parameter_offset += n_inputs * n_units
        biases = parameters[parameter_offset : parameter_offset + n_units]
        parameter_offset += n_units

        # One loop serves all layers: a floor of 0 is the ReLU, and one of -inf changes nothing.
        if layer < n_hidden_layers:
            layer_output = _matrix_at(activations, activation_offset, n_samples, n_units)
            activation_offset += n_samples * n_units
            floor = np.float32(0)
        else:
            layer_output = outputs
            floor = np.float32(-np.inf)
        np.dot(layer_input, weights, layer_output)
        for row in range(n_samples):
            for unit in range(n_units):
                layer_output[row, unit] = max(layer_output[row, unit] + biases[unit], floor)
        layer_input = layer_output

    if n_hidden_layers:
        skip_weights = _matrix_at(parameters, parameter_offset, sizes[0], sizes[-1])
        skip_output = np.empty(outputs.shape, X.dtype)
        np.dot(X, skip_weights, skip_output)
        for row in range(n_samples):
            for unit in range(sizes[-1]):
                outputs[row, unit] += skip_output[row, unit]
    return outputs


@kernel
def backward(
    parameters: Floats,
    sizes: Ints,
    X: Floats,
    activations: Floats,
    output_gradient: Floats,
    gradient: Floats,
) -> None:
    """Fill `gradient`, of shape (n_parameters,), by back-propagation after a call of `forward`.

    `output_gradient` is the gradient of the loss at the outputs, of shape (n_samples, n_outputs).
    """
    n_samples = len(X)
    n_hidden_layers = len(sizes) - 2
    # Both flat arrays are read from their ends.
    parameter_offset = len(parameters)
    activation_offset = len(activations)
    if n_hidden_layers:
        parameter_offset -= sizes[0] * sizes[-1]
        skip_gradient = _matrix_at(gradient, parameter_offset, sizes[0], sizes[-1])
        np.dot(X.T, output_gradient, skip_gradient)

    delta = output_gradient  # the gradient at the current layer's units, before any ReLU
    for layer in range(n_hidden_layers, -1, -1):
        n_inputs, n_units = sizes[layer], sizes[layer + 1]
        parameter_offset -= n_units
        bias_gradient = gradient[parameter_offset : parameter_offset + n_units]
        bias_gradient[:] = 0
        for row in range(n_samples):
            for unit in range(n_units):
                bias_gradient[unit] += delta[row, unit]

        if layer > 0:
            activation_offset -= n_samples * n_inputs
            layer_input = _matrix_at(activations, activation_offset, n_samples, n_inputs)
        else:
            layer_input = X
        parameter_offset -= n_inputs * n_units
        weight_gradient = _matrix_at(gradient, parameter_offset, n_inputs, n_units)
        np.dot(layer_input.T, delta, weight_gradient)

        if layer > 0:
            weights = _matrix_at(parameters, parameter_offset, n_inputs, n_units)
            input_delta = np.empty(layer_input.shape, X.dtype)
            np.dot(delta, weights.T, input_delta)
            for row in range(n_samples):
                for unit in range(n_inputs):
                    relu_slope = np.float32(layer_input[row, unit] > 0)
                    input_delta[row, unit] *= relu_slope
            delta = input_delta


@kernel
def _matrix_at(flat: Floats, offset: int, n_rows: int, n_columns: int) -> Floats:
    """Return a view of the matrix that starts at `offset` in a flat array."""
    return flat[offset : offset + n_rows * n_columns].reshape(n_rows, n_columns)
