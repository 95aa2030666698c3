"""Train the networks of one fit, or of a whole cross-validation, at once.

Each network takes one lane, or element, of the SIMD vectors on which the compiled kernel works.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats, Ints, as_kernel_floats
from mlplr._jit import kernel
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES, Networks, SharedData, run_epoch
from mlplr.learners.paper_mlp.lanes import WIDTH, allocate


class InitialNetwork(NamedTuple):
    """A network before training: the fold that it holds out, its scaling and its first weights."""

    held_out_fold: int
    mean: Floats  # (n_features,)
    inverse_scale: Floats  # (n_features,)
    hidden_weights: Floats  # (n_hidden, n_features + 1), with the biases last
    output_weights: Floats  # (n_labels, n_hidden + 1), likewise


class TrainedNetwork(NamedTuple):
    """A network's best weights over the epochs. The lower `cost`, the higher its training tau."""

    cost: float
    hidden_weights: Floats
    output_weights: Floats


def prepare_data(X: Floats, y: Floats, fold: Ints, top_weight: float) -> SharedData:
    """Prepare the training rows for the kernel. `fold` has the number of each row's fold."""
    n_samples, n_labels = y.shape
    doubled_positions = np.zeros(y.shape, np.int32)
    n_tied_pairs = np.zeros(n_samples)
    _fill_positions_and_ties(as_kernel_floats(y), doubled_positions, n_tied_pairs)
    n_observed = np.count_nonzero(doubled_positions, axis=1)
    n_observed_pairs = n_observed * (n_observed - 1) / 2
    n_ordered_pairs = np.maximum(n_observed_pairs - n_tied_pairs, 1)

    # Tau-b loses 2 / tau_denominator for each discordant pair. That cost is scaled to exactly 1 on
    # a complete ranking, so that the totals of two epochs compare without rounding.
    tau_denominator = np.sqrt(n_ordered_pairs * np.maximum(n_observed_pairs, 1))
    n_pairs = n_labels * (n_labels - 1) / 2
    pair_cost = n_pairs / tau_denominator
    return SharedData(
        X=as_kernel_floats(X),
        doubled_positions=doubled_positions,
        label_weights=_label_weights(doubled_positions, top_weight),
        n_ordered_pairs=n_ordered_pairs.astype(np.float32),
        pair_cost=pair_cost.astype(np.float32),
        fold=fold.astype(np.int32),
    )


def train(
    data: SharedData,
    initial_networks: Sequence[InitialNetwork],
    *,
    approach: str,
    mix: str,
    rate: float,
    epochs: int,
) -> list[TrainedNetwork]:
    """Train the networks, `WIDTH` at a time, and return the weights of each one's best epoch."""
    # Each array has the networks on its last axis, as the kernel's arrays have the lanes.
    held_out_fold, mean, inverse_scale, hidden, output = (
        np.stack(values, axis=-1) for values in zip(*initial_networks, strict=True)
    )
    n_networks = len(initial_networks)
    best_cost = np.full(n_networks, np.inf)
    best_hidden = hidden.astype(np.float32)
    best_output = output.astype(np.float32)

    in_lanes = _allocate_lanes(n_features=len(mean), n_hidden=len(hidden), n_labels=len(output))
    approach_index = APPROACHES.index(approach)
    mix_index = MIXES.index(mix)
    comparators = partition_network(len(in_lanes.split_weights) if approach == "IWSGA" else 0)
    for batch in schedule(n_networks, epochs):
        used = np.s_[..., : len(batch)]
        in_lanes.held_out_fold[used] = held_out_fold[batch]
        in_lanes.mean[used] = mean[..., batch]
        in_lanes.inverse_scale[used] = inverse_scale[..., batch]
        in_lanes.hidden_weights[used] = hidden[..., batch]
        in_lanes.output_weights[used] = output[..., batch]
        in_lanes.cost[:] = 0
        run_epoch(data, in_lanes, approach_index, mix_index, float(rate), comparators)
        hidden[..., batch] = in_lanes.hidden_weights[used]
        output[..., batch] = in_lanes.output_weights[used]
        [cost] = in_lanes.cost[used]

        improved = batch[cost < best_cost[batch]]
        best_cost[batch] = np.minimum(cost, best_cost[batch])
        best_hidden[..., improved] = hidden[..., improved]
        best_output[..., improved] = output[..., improved]
    return [
        TrainedNetwork(best_cost[index], best_hidden[..., index], best_output[..., index])
        for index in range(n_networks)
    ]


def schedule(n_networks: int, epochs: int) -> Iterator[Ints]:
    """Yield the indices of the networks that share the lanes for one epoch, batch after batch.

    The networks take turns, so a batch may mix those in one epoch with those in the next. That
    leaves few lanes idle: five epochs of 50 networks take 8 batches of 32, and not 10.
    """
    batch_size = min(WIDTH, n_networks)  # A network cannot run two of its epochs at once.
    n_turns = n_networks * epochs
    for first in range(0, n_turns, batch_size):
        turns = np.arange(first, min(first + batch_size, n_turns))
        yield turns % n_networks


@cache
def partition_network(size: int) -> Ints:
    """Return the pairs of indices to compare and swap to put the `size // 2` lowest values first.

    The shape is (n_steps, 2). This is a comparator network and not a neural one. Its steps do not
    depend on the values, so all lanes take them at once.
    """
    middle = size // 2
    comparators = _sorting_network(middle)
    comparators += [(middle + low, middle + high) for low, high in _sorting_network(size - middle)]
    # With both halves sorted, the highest of the first meets the lowest of the second, and so on.
    comparators += [(middle - 1 - i, middle + i) for i in range(middle)]
    return np.array(comparators, dtype=np.uint32).reshape(-1, 2)


def _sorting_network(size: int) -> list[tuple[int, int]]:
    """Return the pairs of indices to compare and swap to sort values: Batcher's merge exchange."""
    n_bits = (size - 1).bit_length()
    bits = [1 << power for power in reversed(range(n_bits))]
    comparators = []
    for bit in bits:
        # A pass compares i with i + distance, wherever `i & bit` has the required value.
        passes = [(bit, 0)]
        passes += [(higher_bit - bit, bit) for higher_bit in bits if higher_bit > bit]
        for distance, required in passes:
            for i in range(size - distance):
                if (i & bit) == required:
                    comparators.append((i, i + distance))
    return comparators


def _allocate_lanes(n_features: int, n_hidden: int, n_labels: int) -> Networks:
    """Return the kernel's arrays, which have one lane on their last axis for each network."""
    networks = Networks(
        held_out_fold=allocate(1, dtype=np.float64),
        mean=allocate(n_features, dtype=np.float64),
        inverse_scale=allocate(n_features, dtype=np.float64),
        hidden_weights=allocate(n_hidden, n_features + 1),
        output_weights=allocate(n_labels, n_hidden + 1),
        cost=allocate(1, dtype=np.float64),
        inputs=allocate(n_features + 1),
        hidden=allocate(n_hidden + 1),
        outputs=allocate(n_labels),
        positions=allocate(n_labels),
        signals=allocate(n_labels, n_hidden + 1),
        split_weights=allocate(n_labels * (n_hidden + 1)),
    )
    networks.inputs[-1] = networks.hidden[-1] = 1  # These are what the biases multiply.
    return networks


def _label_weights(doubled_positions: Ints, top_weight: float) -> Floats:
    """Return ``positions ** -top_weight``, scaled to average 1 over each row's observed labels."""
    if not top_weight:
        return np.empty((0, doubled_positions.shape[1]), np.float32)
    positions = np.where(doubled_positions > 0, doubled_positions / 2, np.nan)
    weights = np.nan_to_num(positions**-top_weight)
    n_observed = (weights > 0).sum(axis=1, keepdims=True)
    totals = np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(weights * n_observed / totals, np.float32)


@kernel
def _fill_positions_and_ties(y: Floats, doubled_positions: Ints, n_tied_pairs: Floats) -> None:
    """Fill arrays of zeros with twice each observed label's mean position, and each row's ties."""
    n_samples, n_labels = y.shape
    for row in range(n_samples):
        for a in range(n_labels):
            if np.isnan(y[row, a]):
                continue
            first = 1  # The label and those tied with it take the positions from `first` to `last`.
            last = 0
            for b in range(n_labels):
                first += y[row, b] < y[row, a]
                last += y[row, b] <= y[row, a]
            doubled_positions[row, a] = first + last
            n_tied_pairs[row] += (last - first) / 2  # Each pair is met from both of its labels.
