"""Packs the networks of one fit, or of a whole cross-validation, into the kernel's lanes."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES, Examples, Networks, run_epoch
from mlplr.learners.paper_mlp.lanes import WIDTH, allocate
from mlplr.rankings.positions import mean_positions


class Start(NamedTuple):
    """A network before training: the fold it never sees, its scaling and its first weights."""

    held_out_fold: int
    mean: Floats
    gain: Floats
    hidden_weights: Floats
    output_weights: Floats


class Outcome(NamedTuple):
    """A network's best weights over the epochs. The lower `cost`, the higher its training tau."""

    cost: float
    hidden_weights: Floats
    output_weights: Floats


def shared_rows(X: Floats, y: Floats, fold: Ints, top_weight: float) -> Examples:
    positions = mean_positions(y)
    observed = np.isfinite(positions).sum(axis=1)
    truth = np.nan_to_num(2 * positions).astype(np.int32)
    pairs = observed * (observed - 1) / 2
    ordered = np.maximum(pairs - _tied_pairs(truth), 1)
    # Tau-b loses 2 / sqrt(ordered * pairs) for each discordant pair. Scaled to exactly 1 on a
    # complete ranking, the costs of two epochs compare without rounding.
    pair_cost = y.shape[1] * (y.shape[1] - 1) / 2 / np.sqrt(ordered * np.maximum(pairs, 1))
    return Examples(
        X=np.require(X, np.float64, ["C", "W", "E"]),  # Any other layout would compile anew.
        truth=truth,
        emphasis=_emphasis(positions, top_weight),
        ordered_pairs=ordered.astype(np.float32),
        pair_cost=pair_cost.astype(np.float32),
        fold=fold.astype(np.int32),
    )


def train(
    rows: Examples, starts: Sequence[Start], *, approach: str, mix: str, rate: float, epochs: int
) -> list[Outcome]:
    """Train every network, `WIDTH` at a time."""
    comparators = sorting_network(starts[0].output_weights.size if approach == "IWSGA" else 0)
    settings = APPROACHES.index(approach), MIXES.index(mix), float(rate), comparators
    outcomes = []
    for first in range(0, len(starts), WIDTH):
        block = starts[first : first + WIDTH]
        net = _pack(block)
        cost = np.full(WIDTH, np.inf)
        hidden, output = net.hidden_weights.copy(), net.output_weights.copy()
        for _ in range(epochs):
            net.cost[:] = 0
            run_epoch(rows, net, *settings)
            improved = net.cost[0] < cost
            np.copyto(cost, net.cost[0], where=improved)
            np.copyto(hidden, net.hidden_weights, where=improved)
            np.copyto(output, net.output_weights, where=improved)
        outcomes += [Outcome(cost[i], hidden[..., i], output[..., i]) for i in range(len(block))]
    return outcomes


def _pack(starts: Sequence[Start]) -> Networks:
    hidden, inputs = starts[0].hidden_weights.shape
    labels = len(starts[0].output_weights)
    net = Networks(
        held_out_fold=allocate(1, dtype=np.float64),
        mean=allocate(inputs - 1, dtype=np.float64),
        gain=allocate(inputs - 1, dtype=np.float64),
        hidden_weights=allocate(hidden, inputs),
        output_weights=allocate(labels, hidden + 1),
        cost=allocate(1, dtype=np.float64),
        inputs=allocate(inputs),
        hidden=allocate(hidden + 1),
        outputs=allocate(labels),
        positions=allocate(labels),
        signals=allocate(labels, hidden + 1),
        sorted_weights=allocate(labels * (hidden + 1)),
    )
    net.inputs[-1] = net.hidden[-1] = 1  # What the biases multiply.
    for lane, start in enumerate(starts):
        for name, values in start._asdict().items():
            getattr(net, name)[..., lane] = values
    return net


def _emphasis(positions: Floats, top_weight: float) -> Floats:
    weights = np.nan_to_num((positions if top_weight else positions[:0]) ** -top_weight)
    totals = np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    emphasis: Floats = weights * (weights > 0).sum(axis=1, keepdims=True) / totals
    return emphasis.astype(np.float32)


def _tied_pairs(truth: Ints) -> Floats:
    """Each label is tied with those just before it, once a row is sorted."""
    ordered = np.sort(truth, axis=1).T
    run = tied = np.zeros(len(truth))
    for previous, label in pairwise(ordered):
        run = (run + 1) * ((label == previous) & (label > 0))
        tied = tied + run
    return tied


@cache
def sorting_network(size: int) -> Ints:
    """Pairs of places to compare and swap that sort any `size` values (Batcher's merge exchange).

    The steps do not depend on the values, so all lanes sort at once.
    """
    pairs = []
    bits = [1 << power for power in reversed(range((size - 1).bit_length()))]
    for bit in bits:
        passes = [(bit, 0)] + [(higher - bit, bit) for higher in bits if higher > bit]
        for distance, wanted in passes:
            pairs += [(i, i + distance) for i in range(size - distance) if i & bit == wanted]
    return np.array(pairs, dtype=np.uint32).reshape(-1, 2)
