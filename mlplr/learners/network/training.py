"""Train a network on mini-batches with Adam (Kingma and Ba 2015)."""

from collections.abc import Iterator

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr.learners.network.layers import backward, forward, weight_mask
from mlplr.learners.network.losses import Gradient

# The shares of the steps in which the learning rate rises, and in which it then falls.
WARM_UP_SHARE = 0.1
COOL_DOWN_SHARE = 0.9
MIN_BATCHES_PER_SHUFFLE = 64

# Adam's constants are float32: one float64 would halve the width of the vector instructions.
FIRST_MOMENT_RATE = np.float32(0.1)  # 1 - beta_1
SECOND_MOMENT_RATE = np.float32(0.02)  # 1 - beta_2
EPSILON = np.float32(1e-8)
# Added to every gradient, this keeps a dead unit's numbers from becoming subnormal, and very slow.
GRADIENT_OFFSET = np.float32(1e-15)


def train(
    parameters: Floats,
    sizes: Ints,
    X: Floats,
    targets: Floats,
    sample_weight: Floats,
    *,
    loss_gradient: Gradient,
    penalty: float,
    weight_decay: float,
    learning_rate: float,
    n_steps: int,
    batch_size: int,
    rng: np.random.Generator,
) -> None:
    """Minimise the weighted mean loss plus `penalty` / 2 times the squared weights, in place.

    `X` is float32, of shape (n_samples, n_inputs). `loss_gradient` takes a batch's outputs and its
    rows of `targets`. Each step also shrinks every parameter by the share `weight_decay` times the
    step's learning rate, as in AdamW (Loshchilov and Hutter 2019).
    """
    batch_size = min(batch_size, len(X))
    penalties = (penalty * weight_mask(sizes)).astype(np.float32)  # Biases are not penalised.
    row_weights = (sample_weight / sample_weight.mean() / batch_size).astype(np.float32)[:, None]
    moments = np.zeros((2, len(parameters)), np.float32)
    gradient = np.empty_like(parameters)
    activations = np.empty(batch_size * sizes[1:-1].sum(), np.float32)

    batches = _batches(len(X), batch_size, rng)
    for step_size in _learning_rates(learning_rate, n_steps):
        rows = next(batches)
        inputs = X.take(rows, axis=0)
        outputs = forward(parameters, sizes, inputs, activations)
        output_gradient = loss_gradient(outputs, targets.take(rows, axis=0))
        output_gradient *= row_weights.take(rows, axis=0)
        backward(parameters, sizes, inputs, activations, output_gradient, gradient)
        decay_factor = 1 - weight_decay * step_size
        _adam_step(parameters, gradient, penalties, moments, step_size, decay_factor)


def _learning_rates(peak: float, n_steps: int) -> list[float]:
    """Return each step's rate, which rises linearly to `peak` and then falls linearly to 0.

    The warm-up stands in for Adam's bias correction.
    """
    progress = (np.arange(n_steps) + 0.5) / n_steps
    rising = progress / WARM_UP_SHARE
    falling = (1 - progress) / COOL_DOWN_SHARE
    return [float(rate) for rate in peak * np.minimum(rising, falling)]


def _batches(n_samples: int, batch_size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield endless batches of row indices, all of one size, that visit every row equally often."""
    # Short epochs are shuffled several at a time, and a batch may span two of them.
    n_epochs = 1 + MIN_BATCHES_PER_SHUFFLE * batch_size // n_samples
    epochs = np.tile(np.arange(n_samples), (n_epochs, 1))
    n_batches = epochs.size // batch_size
    while True:
        rows = rng.permuted(epochs, axis=1).ravel()
        yield from rows[: n_batches * batch_size].reshape(n_batches, batch_size)


@kernel
def _adam_step(
    parameters: Floats,
    gradient: Floats,
    penalties: Floats,
    moments: Floats,
    step_size: float,
    decay_factor: float,
) -> None:
    """Update the parameters and Adam's two moving averages in place."""
    first_moment, second_moment = moments[0], moments[1]
    for i in range(len(parameters)):
        full_gradient = gradient[i] + penalties[i] * parameters[i] + GRADIENT_OFFSET
        first_moment[i] += FIRST_MOMENT_RATE * (full_gradient - first_moment[i])
        second_moment[i] += SECOND_MOMENT_RATE * (full_gradient * full_gradient - second_moment[i])
        direction = first_moment[i] / (np.sqrt(second_moment[i]) + EPSILON)
        decayed = np.float32(decay_factor) * parameters[i]
        parameters[i] = decayed - np.float32(step_size) * direction
