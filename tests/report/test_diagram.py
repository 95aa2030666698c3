import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from mlplr.analysis.published import published_table
from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison
from mlplr.report.diagram import draw_diagram


def draw(table, alpha=0.05, post_hoc="nemenyi"):
    """Return the diagram's axes, and the methods that have a dot on each bar."""
    comparison = Comparison(Scores(table), post_hoc)
    figure = Figure()
    draw_diagram(figure, [comparison], [alpha])
    [axes] = figure.axes
    name_at = {rank: name for name, rank in comparison.average_ranks.items()}
    dots = (line.get_xdata() for line in axes.lines if line.get_label() == "dots")
    return axes, [[name_at[rank] for rank in ranks] for ranks in dots]


def bars(axes):
    return [line.get_xydata() for line in axes.lines if line.get_label() == "bar"]


@pytest.mark.parametrize(
    ("alpha", "groups"),
    [
        (0.05, ["CA LA SSGA", "SSGA WSGA IWSGA", "WSGA IWSGA GA"]),
        (0.10, ["CA LA", "LA SSGA", "SSGA WSGA IWSGA", "WSGA IWSGA GA"]),
    ],
)
def test_the_bars_are_the_groups_at_the_chosen_level(alpha, groups):
    axes, members = draw(published_table("table2"), alpha)
    assert members == [group.split() for group in groups]
    assert len(bars(axes)) == len(groups)


def test_groups_that_interleave_have_a_bar_each():
    # b always trails a by a hair, while c swings to either side of both.
    swing = np.array([0.3] * 4 + [-0.1] * 10)
    table = pd.DataFrame({"a": 0.5, "b": 0.499, "c": 0.5 + swing, "d": 0.0})
    axes, members = draw(table, post_hoc="wilcoxon")
    assert members == [["a", "c"], ["b", "c"]]
    first, second = bars(axes)
    assert first[0, 0] < second[0, 0] < first[1, 0]
    assert first[0, 1] != second[0, 1]


def test_methods_that_nearly_tie_have_a_visible_bar():
    table = pd.DataFrame({"a": [2] * 51 + [1] * 49, "b": 1.5, "c": 0})
    axes, members = draw(table)
    [ends] = map(axes.transData.transform, bars(axes))
    assert members == [["a", "b"]]
    length_in_inches = (ends[1, 0] - ends[0, 0]) / axes.figure.dpi
    assert length_in_inches > 0.15
