import numpy as np
import pytest

from mlplr.rankers.ensemble.calibration import ThreeClassCalibration
from mlplr.rankings.davidson import davidson_outcomes
from mlplr.rankings.utilities import utility_logits


@pytest.mark.parametrize("spread", [1, 1000])
@pytest.mark.parametrize("n_labels", [2, 40])
def test_the_outcomes_are_those_that_the_calibration_was_fitted_to(n_labels, spread):
    utilities = np.random.default_rng(0).normal(scale=spread, size=(5, 2, n_labels))
    scale = (1.3, -0.4)
    expected = ThreeClassCalibration().probabilities(utility_logits(utilities), scale)
    assert np.array_equal(davidson_outcomes(utilities, *scale), expected)
