"""The checksum, by which a results file recognises a dataset."""

import numpy as np
import pandas as pd

from mlplr import Dataset


def test_the_checksum_tells_categories_from_numbers():
    X = pd.DataFrame({"g": [0, 1, 2]})
    y = [[1, 2]] * 3
    numbers = Dataset("d", X, y, ["g"], ["a", "b"])
    categories = Dataset("d", X.astype(str), y, ["g"], ["a", "b"])
    assert numbers.checksum != categories.checksum


def test_released_checksums_stay_the_same():
    X = pd.DataFrame({"size": [-0.0, np.nan, 2.5], "kind": ["b", None, "a"]})
    y = [[1, 2], [2, 1], [1, 1]]
    dataset = Dataset("d", X, y, ["size", "kind"], ["a", "b"], groups=["u", "v", "u"])
    assert dataset.checksum == "fef9b1890587bb42"
