"""Draw the critical-difference diagram (Demsar 2006), which shows the methods' average ranks.

A bar joins each group of methods that the test cannot tell apart, with a dot for each member.
The x-axis is the average rank. The y-axis points down from it, and its unit is one row of text.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison, can_compare
from mlplr.errors import InputError
from mlplr.report.canvas import BLUE, INK, save_figure
from mlplr.report.comparison import ComparisonOptions
from mlplr.report.several_datasets import post_hoc_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH_INCHES = 4.6
_INCHES_PER_ROW = 0.2
_ROWS_ABOVE_AXIS = 4.2
_ROWS_PER_BAR = 0.6
_ROWS_BELOW_BARS = 0.9
_MARGIN = 0.04  # on each side of the rank axis, as a fraction of its length
_MAX_TICKS = 15


@dataclass(frozen=True)
class _Panel:
    """One comparison at one significance level, and the groups that get a bar."""

    comparison: Comparison
    alpha: float
    groups: list[list[str]]

    @property
    def first_name_row(self) -> float:
        return _ROWS_PER_BAR * len(self.groups) + _ROWS_BELOW_BARS

    @property
    def rows_below_axis(self) -> float:
        n_names_per_side: int = math.ceil(self.comparison.n_methods / 2)
        return self.first_name_row + n_names_per_side


def save_diagram(scores: Scores, options: ComparisonOptions, path: Path) -> None:
    """Draw the diagram into a file, or say why these scores have none."""
    comparisons = diagram_comparisons(scores, options.post_hoc)
    if not comparisons:
        raise InputError(
            "a diagram takes at least two methods, and two datasets that have them all: leave out "
            "--plot, or choose the methods with --method"
        )
    save_figure(partial(draw_diagram, comparisons=comparisons, alphas=options.alphas), path)


def diagram_comparisons(scores: Scores, post_hoc: str) -> list[Comparison]:
    """Return a comparison for each value of `drop_labels` that has enough scores for a test."""
    return [
        Comparison(group, post_hoc) for group in scores.by_drop_rate.values() if can_compare(group)
    ]


def draw_diagram(
    figure: Figure, comparisons: Sequence[Comparison], alphas: Sequence[float]
) -> None:
    """Draw a panel for each comparison and significance level, one below the other."""
    panels = [
        _Panel(comparison, alpha, comparison.groups(alpha))
        for comparison, alpha in product(comparisons, alphas)
    ]
    heights = [_ROWS_ABOVE_AXIS + panel.rows_below_axis for panel in panels]
    # The names hang outside the axes, and the saved figure grows to hold them.
    figure.set_layout_engine("none")
    figure.set_size_inches(_WIDTH_INCHES, _INCHES_PER_ROW * sum(heights))
    no_padding = {"left": 0, "right": 1, "bottom": 0, "top": 1, "hspace": 0}
    grid = figure.subplots(
        len(panels), squeeze=False, height_ratios=heights, gridspec_kw=no_padding
    )
    for axes, panel in zip(grid.flat, panels, strict=True):
        _draw_panel(axes, panel)


def _draw_panel(axes: Axes, panel: _Panel) -> None:
    n_methods = panel.comparison.n_methods
    ranks = panel.comparison.average_ranks
    margin = _MARGIN * (n_methods - 1)
    axes.set_xlim(1 - margin, n_methods + margin)
    axes.set_ylim(panel.rows_below_axis, -_ROWS_ABOVE_AXIS)
    axes.set_axis_off()
    _draw_rank_axis(axes, n_methods)
    _draw_heading(axes, panel.comparison, panel.alpha)
    _draw_names(axes, ranks, panel.first_name_row)
    _draw_bars(axes, ranks, panel.groups, min_length=margin)


def _draw_rank_axis(axes: Axes, n_methods: int) -> None:
    axes.plot([1, n_methods], [0, 0], color=INK, linewidth=1)
    step = math.ceil(n_methods / _MAX_TICKS)
    for rank in range(1, n_methods + 1, step):
        axes.plot([rank, rank], [0, -0.3], color=INK, linewidth=1)
        axes.text(rank, -0.45, str(rank), ha="center", va="bottom")


def _draw_heading(axes: Axes, comparison: Comparison, alpha: float) -> None:
    """Name the test and, for the Nemenyi test, draw a line as long as the critical difference."""
    has_post_hoc = comparison.allows_post_hoc(alpha)
    test_name = post_hoc_name(comparison) if has_post_hoc else "Friedman test"
    level = f"\N{GREEK SMALL LETTER ALPHA} = {alpha:g}"
    heading = f"Average rank over {comparison.n_datasets} datasets; {test_name}, {level}"
    axes.text((1 + comparison.n_methods) / 2, -3.4, heading, ha="center", va="center")
    if has_post_hoc and not comparison.uses_wilcoxon:
        length = comparison.critical_difference(alpha)
        axes.plot([1, 1 + length], [-1.7, -1.7], "|-", color=INK, linewidth=1, clip_on=False)
        axes.text(1 + length / 2, -1.85, f"CD = {length:.3f}", ha="center", va="bottom", size=8)


def _draw_names(axes: Axes, ranks: pd.Series, first_row: float) -> None:
    """Name the better half on the left and the rest on the right, nested so that no lines cross."""
    left_edge, right_edge = axes.get_xlim()
    for position, (name, rank) in enumerate(ranks.items()):
        is_on_left = position < len(ranks) / 2
        if is_on_left:
            edge = left_edge
            row = position
        else:
            edge = right_edge
            row = len(ranks) - 1 - position
        y = first_row + row
        axes.plot([rank, rank, edge], [0, y, y], color="#666666", linewidth=0.7)
        axes.annotate(
            f"{name} ({rank:.2f})",
            (edge, y),
            xytext=(-4 if is_on_left else 4, 0),
            textcoords="offset points",
            ha="right" if is_on_left else "left",
            va="center",
            annotation_clip=False,
        )


def _draw_bars(axes: Axes, ranks: pd.Series, groups: list[list[str]], min_length: float) -> None:
    for number, group in enumerate(groups, start=1):
        y = _ROWS_PER_BAR * number
        group_ranks = ranks[group]
        # The bar of methods that nearly tie is lengthened, so that it can be seen.
        length = group_ranks.max() - group_ranks.min()
        overhang = max(0, min_length - length) / 2
        ends = [group_ranks.min() - overhang, group_ranks.max() + overhang]
        axes.plot(ends, [y, y], color=BLUE, linewidth=2.5, label="bar")
        axes.plot(group_ranks, [y] * len(group), "o", color=BLUE, mfc="white", ms=4.5, label="dots")
