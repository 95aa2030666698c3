"""Online back-propagation for label ranking (Ribeiro et al. 2012, section 3).

The code reads as if it trained one network, but every `Lanes` value holds one number for each of
many networks (see `lanes.py`). All networks visit the same rows, each with its own scaling, and
with a learning rate of zero on the rows that it holds out.

An `if` cannot go different ways for different networks. So a comparison of lanes gives 1.0 or 0.0,
and the code multiplies by that. For example, ``(x > 0) * y`` is y where x is positive, and else 0.

As in the paper's formulas, the label with the lowest output has position 1, and equal values are
ordered by index. A "signal" is the paper's error signal: an output weight moves by the learning
rate times its signal times its input. docs/methods.md has a table of the signals.
"""

from typing import NamedTuple

from mlplr._arrays import Floats, Ints
from mlplr._jit import inlined, kernel
from mlplr.learners.paper_mlp.lanes import (
    Lanes,
    add_product,
    as_lanes,
    float32_lanes,
    maximum,
    minimum,
)

# The paper's error signals: the global, local and combined approaches, and the weight-based,
# score-based and individual weight-based signed global approaches. Kernels take their indices.
APPROACHES: tuple[str, ...] = ("GA", "LA", "CA", "WSGA", "SSGA", "IWSGA")
GA, LA, CA, WSGA, SSGA, IWSGA = range(6)
# The ways in which CA combines the local and the global error.
MIXES: tuple[str, ...] = ("product", "square", "sign", "sum")
PRODUCT, SQUARE, SIGN, SUM = range(4)


class SharedData(NamedTuple):
    """The training rows, which all networks share."""

    X: Floats  # (n_samples, n_features)
    # (n_samples, n_labels): twice the true mean position, which is an integer; 0 where unobserved
    doubled_positions: Ints
    # (n_samples, n_labels): 1 on average, and 0 where unobserved. It has no rows if it is unused.
    label_weights: Floats
    n_ordered_pairs: Floats  # (n_samples,): the pairs that are not tied, but at least 1
    pair_cost: Floats  # (n_samples,): the tau that a discordant pair costs, up to a common factor
    fold: Ints  # (n_samples,)


class Networks(NamedTuple):
    """The state of the networks. The last weight of each unit is its bias."""

    held_out_fold: Lanes  # (1,)
    mean: Lanes  # (n_features,)
    inverse_scale: Lanes  # (n_features,)
    hidden_weights: Lanes  # (n_hidden, n_features + 1)
    output_weights: Lanes  # (n_labels, n_hidden + 1)
    cost: Lanes  # (1,): the total cost of the discordant pairs in the training rows
    # The rest is working memory for the current row.
    inputs: Lanes  # (n_features + 1,), ending in a 1 for the bias
    hidden: Lanes  # (n_hidden + 1,), likewise
    outputs: Lanes  # (n_labels,)
    positions: Lanes  # (n_labels,)
    signals: Lanes  # (n_labels, n_hidden + 1). Only IWSGA uses more than the first column.
    split_weights: Lanes  # (n_labels * (n_hidden + 1),)


@kernel
def run_epoch(
    data: SharedData, arrays: Networks, approach: int, mix: int, rate: float, comparators: Ints
) -> None:
    """Learn from every row once, and then add up `cost`, which falls as the training tau rises.

    `comparators` lists the compare-and-swap steps of `_split_output_weights`, for IWSGA.
    """
    net = as_lanes(arrays)
    uses_positions = approach in (LA, CA, SSGA)
    has_signal_per_weight = approach == IWSGA
    n_signal_columns = len(net.hidden) if has_signal_per_weight else 1
    for row in range(len(data.X)):
        is_training_row = _forward(data, row, net)
        n_discordant = _count_discordant(data, row, net, set_positions=uses_positions)
        global_error = is_training_row * n_discordant / data.n_ordered_pairs[row]
        if has_signal_per_weight:
            _set_weight_signals(data, row, net, global_error, comparators)
        else:
            _set_output_signals(data, row, net, global_error, approach, mix)
        if len(data.label_weights):
            _apply_label_weights(data, row, net, n_signal_columns)
        # A network learns nothing from a row that it holds out or already ranks correctly.
        rate_or_zero = (global_error > 0) * rate
        _backward(net, rate_or_zero, has_signal_per_weight)

    for row in range(len(data.X)):
        is_training_row = _forward(data, row, net)
        n_discordant = _count_discordant(data, row, net, set_positions=False)
        net.cost[0] += is_training_row * n_discordant * data.pair_cost[row]


@inlined
def _forward(data: SharedData, row: int, net: Networks) -> Lanes:
    """Set the inputs, hidden units and outputs. Return 1 for the networks that train on the row."""
    is_training_row = net.held_out_fold[0] != data.fold[row]
    for i in range(data.X.shape[1]):
        standardised = (data.X[row, i] - net.mean[i]) * net.inverse_scale[i]
        # Held-out values are zeroed while still float64: in float32 they might overflow.
        net.inputs[i] = float32_lanes(standardised * is_training_row)
    for unit in range(len(net.hidden_weights)):
        net.hidden[unit] = _logistic(_weighted_sum(net.hidden_weights, unit, net.inputs))
    for label in range(len(net.outputs)):
        net.outputs[label] = _weighted_sum(net.output_weights, label, net.hidden)
    return float32_lanes(is_training_row)


@inlined
def _weighted_sum(weights: Lanes, unit: int, inputs: Lanes) -> Lanes:
    total = float32_lanes(0)
    for i in range(len(inputs)):
        total = add_product(total, weights[unit, i], inputs[i])
    return total


@inlined
def _logistic(x: Lanes) -> Lanes:
    """Return the logistic function to within 1e-6, without a call to exp.

    The (3, 3) Pade approximant gives exp(x / 8) as a fraction. Squared three times, it is exp(x).
    """
    clipped = minimum(maximum(x, -20), 20)
    t = clipped * 0.125  # x / 8
    even_terms = 120 + 12 * (t * t)
    odd_terms = t * (60 + t * t)
    numerator = even_terms + odd_terms
    denominator = even_terms - odd_terms
    for _ in range(3):
        numerator = numerator * numerator
        denominator = denominator * denominator
    return numerator / (numerator + denominator)


@inlined
def _count_discordant(data: SharedData, row: int, net: Networks, set_positions: bool) -> Lanes:
    """Return the number of pairs of observed labels that the outputs order against the truth.

    With `set_positions`, the same pass sets the predicted positions among the observed labels.
    """
    # A pair counts as should_be_ahead + is_ahead * (should_be_behind - should_be_ahead), which is 1
    # if it is discordant and else 0. Only the second term, the correction, differs between lanes.
    n_should_be_ahead = 0
    correction = float32_lanes(0)
    for a in range(len(net.outputs)):
        if not data.doubled_positions[row, a]:
            continue
        output = net.outputs[a]
        position = float32_lanes(1)
        for b in range(a):
            if not data.doubled_positions[row, b]:
                continue
            is_ahead = output < net.outputs[b]
            should_be_ahead = data.doubled_positions[row, a] < data.doubled_positions[row, b]
            should_be_behind = data.doubled_positions[row, a] > data.doubled_positions[row, b]
            n_should_be_ahead += should_be_ahead
            correction = add_product(correction, is_ahead, should_be_behind - should_be_ahead)
            if set_positions:
                net.positions[b] += is_ahead
                position += 1 - is_ahead
        if set_positions:
            net.positions[a] = position
    return correction + n_should_be_ahead


@inlined
def _set_output_signals(
    data: SharedData, row: int, net: Networks, global_error: Lanes, approach: int, mix: int
) -> None:
    """Set one signal for each label, by any approach but IWSGA. An unobserved label gets 0."""
    n_labels = len(net.outputs)
    n_ranked = n_labels  # how many labels `net.positions` ranks
    if approach == WSGA:
        _set_positions_by_mean_weight(net)
    elif approach == SSGA:
        for label in range(n_labels):
            n_ranked -= data.doubled_positions[row, label] == 0

    for label in range(n_labels):
        local_error = 0.5 * data.doubled_positions[row, label] - net.positions[label]
        if approach == GA:
            signal = global_error
        elif approach == LA:
            signal = local_error
        elif approach == CA:
            signal = _combine(local_error, global_error, mix)
        else:  # WSGA and SSGA push the labels towards the middle position.
            middle = 0.5 * (n_ranked + 1)
            signal = global_error * _sign(middle - net.positions[label])
        is_observed = data.doubled_positions[row, label] > 0
        net.signals[label, 0] = signal * is_observed


@inlined
def _combine(local_error: Lanes, global_error: Lanes, mix: int) -> Lanes:
    if mix == PRODUCT:
        return local_error * global_error
    if mix == SQUARE:
        return local_error * global_error * global_error
    if mix == SIGN:
        return _sign(local_error) * global_error
    return local_error + _sign(local_error) * global_error


@inlined
def _sign(x: Lanes) -> Lanes:
    return (x > 0) - (x < 0)


@inlined
def _set_positions_by_mean_weight(net: Networks) -> None:
    """Rank all labels by the mean of their output weights, lowest first."""
    n_labels, n_weights = net.output_weights.shape
    # Sums rank the labels as means do. They overwrite the outputs, which are no longer needed.
    weight_sums = net.outputs
    for a in range(n_labels):
        total = float32_lanes(0)
        for i in range(n_weights):
            total += net.output_weights[a, i]
        position = float32_lanes(1)
        for b in range(a):
            is_ahead = total < weight_sums[b]
            net.positions[b] += is_ahead
            position += 1 - is_ahead
        weight_sums[a] = total
        net.positions[a] = position


@inlined
def _set_weight_signals(
    data: SharedData, row: int, net: Networks, global_error: Lanes, comparators: Ints
) -> None:
    """Set IWSGA's signals: +error for the lower half of the output weights, -error for the rest."""
    n_labels, n_weights = net.output_weights.shape
    n_lower = n_labels * n_weights // 2
    _split_output_weights(net, comparators)
    median = net.split_weights[n_lower]
    for i in range(n_lower + 1, len(net.split_weights)):
        median = minimum(median, net.split_weights[i])

    # Weights equal to the median take the free places in the lower half, earliest first.
    n_free_places = float32_lanes(n_lower)
    for i in range(n_lower):
        n_free_places -= net.split_weights[i] < median
    for label in range(n_labels):
        is_observed = data.doubled_positions[row, label] > 0
        magnitude = global_error * is_observed
        for i in range(n_weights):
            is_below = net.output_weights[label, i] < median
            is_equal = net.output_weights[label, i] == median
            takes_free_place = minimum(is_equal, n_free_places)
            n_free_places -= takes_free_place
            is_in_lower_half = is_below + takes_free_place
            sign = 2 * is_in_lower_half - 1
            net.signals[label, i] = magnitude * sign


@inlined
def _split_output_weights(net: Networks, comparators: Ints) -> None:
    """Copy the output weights to `split_weights`, with the lower half of them first."""
    n_labels, n_weights = net.output_weights.shape
    for label in range(n_labels):
        for i in range(n_weights):
            net.split_weights[label * n_weights + i] = net.output_weights[label, i]
    for step in range(len(comparators)):
        low, high = comparators[step, 0], comparators[step, 1]
        a, b = net.split_weights[low], net.split_weights[high]
        net.split_weights[low] = minimum(a, b)
        net.split_weights[high] = maximum(a, b)


@inlined
def _apply_label_weights(data: SharedData, row: int, net: Networks, n_columns: int) -> None:
    """Multiply the signals by the label weights, after a shift that keeps their sum unchanged.

    Without the shift, all outputs drift one way, and the hidden units saturate.
    """
    for column in range(n_columns):
        change_of_sum = float32_lanes(0)
        total_weight = 0.0
        for label in range(len(net.signals)):
            change_of_sum += net.signals[label, column] * (data.label_weights[row, label] - 1)
            total_weight += data.label_weights[row, label]
        shift = change_of_sum / max(total_weight, 1.0)
        for label in range(len(net.signals)):
            shifted = net.signals[label, column] - shift
            net.signals[label, column] = shifted * data.label_weights[row, label]


@inlined
def _backward(net: Networks, rate: Lanes, has_signal_per_weight: bool) -> None:
    """Update both layers. The hidden gradient uses the output weights from before the update."""
    for unit in range(len(net.hidden)):
        activation = net.hidden[unit]
        output_step = rate * activation
        gradient = float32_lanes(0)
        for label in range(len(net.outputs)):
            signal = net.signals[label, unit if has_signal_per_weight else 0]
            weight = net.output_weights[label, unit]
            gradient = add_product(gradient, signal, weight)
            net.output_weights[label, unit] = add_product(weight, output_step, signal)
        if unit < len(net.hidden_weights):  # The last unit is the constant 1, and has no weights.
            # The derivative of the logistic function is activation * (1 - activation).
            hidden_step = output_step * (1 - activation) * gradient
            for i in range(len(net.inputs)):
                weight = net.hidden_weights[unit, i]
                net.hidden_weights[unit, i] = add_product(weight, hidden_step, net.inputs[i])
