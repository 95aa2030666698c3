"""Train the networks of one fit, or of a whole cross-validation, at once.

Each network takes one lane, or element, of the SIMD vectors on which the compiled kernel works.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats, Ints, as_kernel_floats
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES, Networks, SharedData, run_epoch
from mlplr.learners.paper_mlp.lanes import WIDTH, allocate
from mlplr.rankings.positions import mean_positions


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
    n_labels = y.shape[1]
    positions = mean_positions(y)
    doubled_positions = np.nan_to_num(2 * positions).astype(np.int32)
    n_observed = np.isfinite(positions).sum(axis=1)
    n_observed_pairs = n_observed * (n_observed - 1) / 2
    n_ordered_pairs = np.maximum(n_observed_pairs - _count_tied_pairs(doubled_positions), 1)

    # Tau-b loses 2 / tau_denominator for each discordant pair. That cost is scaled to exactly 1 on
    # a complete ranking, so that the totals of two epochs compare without rounding.
    tau_denominator = np.sqrt(n_ordered_pairs * np.maximum(n_observed_pairs, 1))
    n_pairs = n_labels * (n_labels - 1) / 2
    pair_cost = n_pairs / tau_denominator
    return SharedData(
        X=as_kernel_floats(X),
        doubled_positions=doubled_positions,
        label_weights=_label_weights(positions, top_weight),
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
    approach_index = APPROACHES.index(approach)
    mix_index = MIXES.index(mix)
    n_weights_to_sort = initial_networks[0].output_weights.size if approach == "IWSGA" else 0
    comparators = sorting_network(n_weights_to_sort)

    trained = []
    for first in range(0, len(initial_networks), WIDTH):
        batch = initial_networks[first : first + WIDTH]
        networks = _pack_into_lanes(batch)
        best_cost = np.full(WIDTH, np.inf)
        best_hidden = networks.hidden_weights.copy()
        best_output = networks.output_weights.copy()
        for _ in range(epochs):
            networks.cost[:] = 0
            run_epoch(data, networks, approach_index, mix_index, float(rate), comparators)
            improved = networks.cost[0] < best_cost
            np.copyto(best_cost, networks.cost[0], where=improved)
            np.copyto(best_hidden, networks.hidden_weights, where=improved)
            np.copyto(best_output, networks.output_weights, where=improved)
        for lane in range(len(batch)):
            trained.append(
                TrainedNetwork(best_cost[lane], best_hidden[..., lane], best_output[..., lane])
            )
    return trained


@cache
def sorting_network(size: int) -> Ints:
    """Return the pairs of indices to compare and swap to sort `size` values, of shape (n_steps, 2).

    This is Batcher's merge exchange, a sorting network and not a neural one. Its steps do not
    depend on the values, so all lanes sort at once.
    """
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
    return np.array(comparators, dtype=np.uint32).reshape(-1, 2)


def _pack_into_lanes(initial_networks: Sequence[InitialNetwork]) -> Networks:
    """Return the kernel's arrays, which have one lane on their last axis for each network."""
    n_features = len(initial_networks[0].mean)
    n_hidden = len(initial_networks[0].hidden_weights)
    n_labels = len(initial_networks[0].output_weights)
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
        sorted_weights=allocate(n_labels * (n_hidden + 1)),
    )
    networks.inputs[-1] = networks.hidden[-1] = 1  # These are what the biases multiply.
    for lane, initial in enumerate(initial_networks):
        networks.held_out_fold[..., lane] = initial.held_out_fold
        networks.mean[..., lane] = initial.mean
        networks.inverse_scale[..., lane] = initial.inverse_scale
        networks.hidden_weights[..., lane] = initial.hidden_weights
        networks.output_weights[..., lane] = initial.output_weights
    return networks


def _label_weights(positions: Floats, top_weight: float) -> Floats:
    """Return ``positions ** -top_weight``, scaled to average 1 over each row's observed labels."""
    if not top_weight:
        return np.empty((0, positions.shape[1]), np.float32)
    weights = np.nan_to_num(positions**-top_weight)
    n_observed = (weights > 0).sum(axis=1, keepdims=True)
    totals = np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(weights * n_observed / totals, np.float32)


def _count_tied_pairs(doubled_positions: Ints) -> Floats:
    """Return each row's number of tied pairs of observed labels, of shape (n_samples,)."""
    n_samples = len(doubled_positions)
    n_tied_pairs = np.zeros(n_samples)
    # In a sorted row, a label ties with the run of equal positions just before it.
    run_length = np.zeros(n_samples)
    sorted_columns = np.sort(doubled_positions, axis=1).T
    for previous, current in pairwise(sorted_columns):
        is_tied = (current == previous) & (current > 0)
        run_length = np.where(is_tied, run_length + 1, 0)
        n_tied_pairs += run_length
    return n_tied_pairs
