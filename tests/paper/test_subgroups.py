from mlplr.analysis.published import published_table
from mlplr.analysis.scores import Scores
from mlplr.paper.subgroups import find_subgroups


def test_subgroup_discovery_finds_the_papers_subgroup():
    best = find_subgroups(Scores(published_table("table3")))[0]
    assert (best.condition, len(best.datasets)) == ("attributes >= 13", 6)
    assert round(best.quality, 2) == 2.34
