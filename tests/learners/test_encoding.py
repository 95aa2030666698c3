import numpy as np
import pytest

from mlplr.learners.network.encoding import MAX_RAMPS, Encoding


def test_ramps_rise_over_the_quantile_intervals():
    X = np.linspace(0, 4, 49)[:, None]
    ramps = Encoding.fit("bins", X).transform(np.array([[-9.0], [1.5], [9.0]]))[:, 2:]
    np.testing.assert_allclose(ramps - ramps[0], [[0, 0, 0, 0], [1, 0.5, 0, 0], [1, 1, 1, 1]])


@pytest.mark.parametrize("n_features", [0, 3, 300])
def test_encoding_is_bounded_in_width_and_in_value(n_features):
    X = np.random.default_rng(0).normal(size=(2000, n_features)).round()
    X[:, :1] = 0
    inputs = Encoding.fit("bins", X).transform(1e300 * X)
    assert inputs.shape[1] <= 2 * n_features + MAX_RAMPS
    assert (np.abs(inputs) < 4.001).all()
