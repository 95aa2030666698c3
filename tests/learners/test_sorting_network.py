import numpy as np
import pytest

from mlplr.learners.paper_mlp.training import sorting_network


@pytest.mark.parametrize("size", [1, 2, 3, 7, 12, 20, 33, 64, 100])
def test_the_sorting_network_sorts(size):
    values = np.random.default_rng(size).integers(size, size=(size, 200))
    expected = np.sort(values, axis=0)
    for low, high in sorting_network(size):
        values[[low, high]] = np.sort(values[[low, high]], axis=0)
    assert np.array_equal(values, expected)
