import numpy as np
import pytest
from frames import table_of

from mlplr.analysis.published import collections, counterparts, distance, published
from mlplr.analysis.scores import Scores
from mlplr.paper.subgroups import discover


def test_the_files_agree_with_each_other():
    means, table3 = published("means")["mean_tau"], published("table3")
    for method in ("IBLR", "LRT", "CC"):
        assert table3[method].mean() == pytest.approx(means[method], abs=1e-4)
    assert (published("best")["tau"][table3.index] >= table3.max(axis=1)).all()
    assert [len(datasets) for datasets in collections().values()] == [16, 10, 5]


def test_counterparts():
    assert list(counterparts("CA(tuned=True)")) == ["CA"]
    assert list(counterparts("deep")) == []
    dropped = counterparts("deep(drop_labels=0.6)")
    assert list(dropped) == ["IBLR(drop_labels=0.6)", "LRT(drop_labels=0.6)"]
    assert dropped.mean().iloc[0] == pytest.approx(0.696, abs=5e-4)


def test_distance_is_over_the_cells_that_both_tables_hold():
    ours = table_of("dataset,EW,CC,new\nauthorship,0.5,0.9,0\niris,0.783,0.866,0\nmine,0,0,0")
    gap = distance(ours, published("table3"))
    assert (gap.cells, gap.dataset, gap.method) == (3, "iris", "EW")
    assert (gap.mean, gap.largest) == pytest.approx((0.05, 0.1))
    assert gap.r == pytest.approx(np.corrcoef([0.9, 0.783, 0.866], [0.92, 0.883, 0.836])[0, 1])


def test_subgroup_discovery_finds_the_papers_subgroup():
    best = discover(Scores(published("table3")))[0]
    assert (best.condition, len(best.datasets)) == ("attributes >= 13", 6)
    assert round(best.quality, 2) == 2.34
