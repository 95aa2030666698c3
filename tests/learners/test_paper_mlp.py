from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata
from synthetic import rankings

from mlplr.learners.paper_mlp.lanes import WIDTH
from mlplr.learners.paper_mlp.training import (
    InitialNetwork,
    partition_network,
    prepare_data,
    schedule,
    train,
)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 12, 20, 33, 64, 100])
def test_the_partition_network_puts_the_lower_half_first(size):
    values = np.random.default_rng(size).integers(size, size=(size, 200))
    expected = np.sort(values, axis=0)
    for low, high in partition_network(size):
        values[[low, high]] = np.sort(values[[low, high]], axis=0)
    halves = np.split(values, [size // 2])
    assert np.array_equal(np.vstack([np.sort(half, axis=0) for half in halves]), expected)


@pytest.mark.parametrize(
    ("n_networks", "epochs", "n_batches"),
    [(1, 3, 3), (5, 5, 5), (WIDTH, 2, 2), (WIDTH + 1, 4, 5), (50, 5, 8), (100, 1, 4)],
)
def test_the_schedule_gives_each_network_its_epochs_one_at_a_time(n_networks, epochs, n_batches):
    batches = list(schedule(n_networks, epochs))
    assert len(batches) == n_batches
    assert all(len(set(batch)) == len(batch) <= WIDTH for batch in batches)
    assert np.bincount(np.concatenate(batches)).tolist() == [epochs] * n_networks


def test_the_kernel_gets_mean_positions_and_the_number_of_ordered_pairs():
    X, y = rankings(100, 1, 6, ties=True, unobserved=0.4)
    data = prepare_data(X, y, np.zeros(100), top_weight=0.0)
    positions = rankdata(y, axis=1, nan_policy="omit")
    assert np.array_equal(data.doubled_positions, np.nan_to_num(2 * positions))
    for row, n_ordered_pairs in zip(y, data.n_ordered_pairs, strict=True):
        assert n_ordered_pairs == max(sum(a < b or a > b for a, b in combinations(row, 2)), 1)


def test_a_network_that_changes_lanes_learns_as_it_does_alone():
    X, y = rankings(30, 3, 5)
    data = prepare_data(X, y, np.arange(30) % 3, top_weight=0.0)
    draw = np.random.default_rng(0).standard_normal
    networks = [
        InitialNetwork(index % 3, draw(3), draw(3), draw((2, 4)), draw((5, 3)))
        for index in range(WIDTH + 7)
    ]
    settings = {"approach": "IWSGA", "mix": "product", "rate": 0.2, "epochs": 4}
    for network, together in zip(networks, train(data, networks, **settings), strict=True):
        [alone] = train(data, [network], **settings)
        np.testing.assert_equal(together, alone)
