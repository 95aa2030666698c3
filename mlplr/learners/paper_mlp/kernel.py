"""Online back-propagation for label ranking (Ribeiro et al. 2012, section 3), many nets at once.

Every `Lanes` value holds one number for each network. All networks walk the same rows, each with
its own scaling, and with a step of zero on the rows that it holds out. As in the paper's formulas,
the label with the lowest output has position 1, and equal values are ordered by index.
"""

from typing import NamedTuple

from mlplr._arrays import Floats, Ints
from mlplr._jit import inlined, kernel
from mlplr.learners.paper_mlp.lanes import Lanes, add_product, as_lanes, maximum, minimum, single

APPROACHES: tuple[str, ...] = ("GA", "LA", "CA", "WSGA", "SSGA", "IWSGA")
GA, LA, CA, WSGA, SSGA, IWSGA = range(6)
MIXES: tuple[str, ...] = ("product", "square", "sign", "sum")
PRODUCT, SQUARE, SIGN, SUM = range(4)


class Examples(NamedTuple):
    """What all networks share."""

    X: Floats
    truth: Ints  # twice the mean position among the observed labels; 0 where unobserved
    emphasis: Floats  # each label's weight: 1 on average, 0 where unobserved; no rows if unused
    ordered_pairs: Floats  # how many label pairs the truth orders strictly, but at least 1
    pair_cost: Floats  # what one discordant pair takes from the row's tau, up to a common factor
    fold: Ints


class Networks(NamedTuple):
    """What each network has to itself. Biases are the last weight of each unit."""

    held_out_fold: Lanes
    mean: Lanes
    gain: Lanes
    hidden_weights: Lanes
    output_weights: Lanes
    cost: Lanes
    # Working memory.
    inputs: Lanes
    hidden: Lanes
    outputs: Lanes
    positions: Lanes
    signals: Lanes
    sorted_weights: Lanes


@kernel
def run_epoch(
    rows: Examples, arrays: Networks, approach: int, mix: int, rate: float, comparators: Ints
) -> None:
    """Learn from every row once, then add up `cost`, which falls as training tau rises."""
    net = as_lanes(arrays)
    for row in range(len(rows.X)):
        trains = _forward(rows, row, net)
        error = trains * _compare(rows, row, net, True) / rows.ordered_pairs[row]
        if approach == IWSGA:
            _signal_each_weight(rows, row, net, error, comparators)
        else:
            _signal_each_output(rows, row, net, error, approach, mix)
        if len(rows.emphasis):
            _emphasise(rows, row, net, len(net.hidden) if approach == IWSGA else 1)
        _backward(net, (error > 0) * rate, approach == IWSGA)
    for row in range(len(rows.X)):
        trains = _forward(rows, row, net)
        net.cost[0] += trains * _compare(rows, row, net, False) * rows.pair_cost[row]


@inlined
def _forward(rows: Examples, row: int, net: Networks) -> Lanes:
    """Set the inputs, hidden units and outputs. Gives 1 for the networks that train on this row."""
    trains = net.held_out_fold[0] != rows.fold[row]
    for i in range(rows.X.shape[1]):
        # Held-out values are zeroed while still float64: in float32 they might overflow.
        net.inputs[i] = single((rows.X[row, i] - net.mean[i]) * net.gain[i] * trains)
    for unit in range(len(net.hidden_weights)):
        net.hidden[unit] = _logistic(_weighted_sum(net.hidden_weights, unit, net.inputs))
    for label in range(len(net.outputs)):
        net.outputs[label] = _weighted_sum(net.output_weights, label, net.hidden)
    return single(trains)


@inlined
def _weighted_sum(weights: Lanes, unit: int, inputs: Lanes) -> Lanes:
    total = single(0)
    for i in range(len(inputs)):
        total = add_product(total, weights[unit, i], inputs[i])
    return total


@inlined
def _logistic(x: Lanes) -> Lanes:
    """Within 1e-6, without a call to exp: exp(x) is near (up / down) ** 8, a Pade approximant."""
    t = minimum(maximum(x, -20), 20) * 0.125
    even, odd = 120 + 12 * (t * t), t * (60 + t * t)
    up, down = even + odd, even - odd
    for _ in range(3):
        up, down = up * up, down * down
    return up / (up + down)


@inlined
def _compare(rows: Examples, row: int, net: Networks, set_positions: bool) -> Lanes:
    """Count the discordant pairs of observed labels, and on request find their positions."""
    discordant, leads = single(0), 0
    for a in range(len(net.outputs)):
        if not rows.truth[row, a]:
            continue
        output, position = net.outputs[a], single(1)
        for b in range(a):
            if not rows.truth[row, b]:
                continue
            ahead = output < net.outputs[b]
            should_lead = rows.truth[row, a] < rows.truth[row, b]
            should_trail = rows.truth[row, a] > rows.truth[row, b]
            # All pairs in which `a` should lead start as discordant; leading takes that back.
            leads += should_lead
            discordant = add_product(discordant, ahead, should_trail - should_lead)
            if set_positions:
                net.positions[b] += ahead
                position += 1 - ahead
        if set_positions:
            net.positions[a] = position
    return discordant + leads


@inlined
def _signal_each_output(
    rows: Examples, row: int, net: Networks, error: Lanes, approach: int, mix: int
) -> None:
    labels = ranked = len(net.outputs)
    if approach == WSGA:
        _position_by_mean_weight(net)
    elif approach == SSGA:
        for label in range(labels):
            ranked -= rows.truth[row, label] == 0
    for label in range(labels):
        local = 0.5 * rows.truth[row, label] - net.positions[label]
        if approach == GA:
            signal = error
        elif approach == LA:
            signal = local
        elif approach == CA:
            signal = _combine(local, error, mix)
        else:
            signal = error * _sign(0.5 * (ranked + 1) - net.positions[label])
        net.signals[label, 0] = signal * (rows.truth[row, label] > 0)


@inlined
def _combine(local: Lanes, error: Lanes, mix: int) -> Lanes:
    if mix == PRODUCT:
        return local * error
    if mix == SQUARE:
        return local * error * error
    if mix == SIGN:
        return _sign(local) * error
    return local + _sign(local) * error


@inlined
def _sign(x: Lanes) -> Lanes:
    return (x > 0) - (x < 0)


@inlined
def _position_by_mean_weight(net: Networks) -> None:
    """Sums order the outputs as means do. The outputs, no longer needed, make room for them."""
    labels, weights = net.output_weights.shape
    for a in range(labels):
        total, position = single(0), single(1)
        for i in range(weights):
            total += net.output_weights[a, i]
        for b in range(a):
            ahead = total < net.outputs[b]
            net.positions[b] += ahead
            position += 1 - ahead
        net.outputs[a], net.positions[a] = total, position


@inlined
def _signal_each_weight(
    rows: Examples, row: int, net: Networks, error: Lanes, comparators: Ints
) -> None:
    """+error for the smaller half of the output weights, and -error for the rest."""
    labels, weights = net.output_weights.shape
    half = labels * weights // 2
    for label in range(labels):
        for i in range(weights):
            net.sorted_weights[label * weights + i] = net.output_weights[label, i]
    for step in range(len(comparators)):
        low, high = comparators[step, 0], comparators[step, 1]
        a, b = net.sorted_weights[low], net.sorted_weights[high]
        net.sorted_weights[low], net.sorted_weights[high] = minimum(a, b), maximum(a, b)
    # Weights equal to the median take the places left in the smaller half, earliest first.
    median, places_left = net.sorted_weights[half], single(half)
    for i in range(half):
        places_left -= net.sorted_weights[i] < median
    for label in range(labels):
        size = error * (rows.truth[row, label] > 0)
        for i in range(weights):
            below, above = (
                net.output_weights[label, i] < median,
                net.output_weights[label, i] > median,
            )
            takes_place = (1 - below - above) * (places_left > 0)
            places_left -= takes_place
            net.signals[label, i] = size * (2 * (below + takes_place) - 1)


@inlined
def _emphasise(rows: Examples, row: int, net: Networks, columns: int) -> None:
    """Weigh the signals, but keep their sum: else all outputs drift, and hidden units saturate."""
    for column in range(columns):
        excess, total = single(0), 0.0
        for label in range(len(net.signals)):
            excess += net.signals[label, column] * (rows.emphasis[row, label] - 1)
            total += rows.emphasis[row, label]
        shift = excess / max(total, 1.0)
        for label in range(len(net.signals)):
            signal = net.signals[label, column] - shift
            net.signals[label, column] = signal * rows.emphasis[row, label]


@inlined
def _backward(net: Networks, rate: Lanes, signal_for_each_weight: bool) -> None:
    for unit in range(len(net.hidden)):
        activity, gradient = net.hidden[unit], single(0)
        step = rate * activity
        for label in range(len(net.outputs)):
            signal = net.signals[label, unit if signal_for_each_weight else 0]
            weight = net.output_weights[label, unit]
            gradient = add_product(gradient, signal, weight)
            net.output_weights[label, unit] = add_product(weight, step, signal)
        if unit < len(net.hidden_weights):
            step = step * (1 - activity) * gradient
            for i in range(len(net.inputs)):
                weight = net.hidden_weights[unit, i]
                net.hidden_weights[unit, i] = add_product(weight, step, net.inputs[i])
