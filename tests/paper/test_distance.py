import numpy as np
import pytest
from frames import table_of

from mlplr.analysis.published import published_table
from mlplr.paper.distance import table_distance


def test_the_distance_is_over_the_cells_that_both_tables_hold():
    ours = table_of("dataset,EW,CC,new\nauthorship,0.5,0.9,0\niris,0.783,0.866,0\nmine,0,0,0")
    distance = table_distance(ours, published_table("table3"))
    assert (distance.cells, distance.dataset, distance.method) == (3, "iris", "EW")
    assert (distance.mean, distance.largest) == pytest.approx((0.05, 0.1))
    correlation = np.corrcoef([0.9, 0.783, 0.866], [0.92, 0.883, 0.836])[0, 1]
    assert distance.r == pytest.approx(correlation)
