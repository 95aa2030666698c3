from math import log2

import numpy as np
import pytest
from scipy.stats import entropy

from mlplr.preprocessing.discretization import equal_width_cuts, minimum_entropy_cuts


def bits(classes):
    return entropy(np.bincount(classes), base=2)


def fayyad_irani(values, classes):
    def entropy_after(low):
        return round(sum(side.mean() * bits(classes[side]) for side in sides(low)), 10)

    def sides(low):
        return values <= low, values > low

    if len(set(values)) < 2:
        return []
    low = min(np.unique(values)[:-1], key=entropy_after)
    n = len(values)
    n_classes = len(set(classes))
    parts = sum(len(set(classes[side])) * bits(classes[side]) for side in sides(low))
    delta = log2(3**n_classes - 2) - (n_classes * bits(classes) - parts)
    if bits(classes) - entropy_after(low) <= (log2(n - 1) + delta) / n:
        return []
    below, above = (fayyad_irani(values[side], classes[side]) for side in sides(low))
    return [*below, (low + values[values > low].min()) / 2, *above]


def test_equal_widths():
    assert equal_width_cuts(np.array([9.0, 1, 2]), 4).tolist() == [3, 5, 7]


def test_a_constant_is_not_cut():
    assert not len(equal_width_cuts(np.ones(5), 4))
    assert not len(minimum_entropy_cuts(np.ones(5), np.arange(5)))


@pytest.mark.parametrize("noise", [0, 0.3, 0.6])
@pytest.mark.parametrize("seed", range(4))
def test_entropy_cuts_are_those_of_the_literal_recursion(seed, noise):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 5, 120).round(1)
    classes = np.abs(values + noise * rng.normal(size=120)).astype(int)
    expected = fayyad_irani(values, classes)
    assert expected
    assert minimum_entropy_cuts(values, classes).tolist() == expected


def test_noise_is_not_cut():
    rng = np.random.default_rng(0)
    assert not len(minimum_entropy_cuts(rng.random(300), rng.integers(3, size=300)))


def test_a_thousand_classes_do_not_overflow():
    classes = np.repeat(np.arange(1000), 20)
    assert len(minimum_entropy_cuts((classes >= 500).astype(float), classes)) == 1
