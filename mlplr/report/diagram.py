"""The critical-difference diagram (Demsar 2006), with a dot on each bar for each of its members.

Across, the unit is the average rank; down, it is one line of text.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison, can_compare
from mlplr.errors import InputError
from mlplr.report.canvas import INK, plot_style, save_figure
from mlplr.report.comparison import Asked, post_hoc_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH_INCHES, _LINE_INCHES = 4.6, 0.2
_HEAD_LINES, _BAR_LINES = 4.2, 0.6


def save_diagram(scores: Scores, asked: Asked, path: Path) -> None:
    if not (found := comparisons(scores, asked.post_hoc)):
        raise InputError(
            "a diagram takes at least two methods, and two datasets that have them all: leave out "
            "--plot, or choose the methods with --method"
        )
    save_figure(partial(draw_diagram, comparisons=found, alphas=asked.alphas), path)


def comparisons(scores: Scores, post_hoc: str) -> list[Comparison]:
    """One for each rate of dropped labels."""
    return [Comparison(part, post_hoc) for part in scores.by_rate.values() if can_compare(part)]


def draw_diagram(
    figure: Figure, comparisons: Sequence[Comparison], alphas: Sequence[float]
) -> None:
    """A panel for each comparison and level."""
    tests = list(product(comparisons, alphas))
    groups = [comparison.groups(alpha) for comparison, alpha in tests]
    depths = [
        _first_name_line(bars) + math.ceil(test[0].k / 2)
        for test, bars in zip(tests, groups, strict=True)
    ]
    heights = [_HEAD_LINES + depth for depth in depths]
    # The names hang outside the axes, and the saved figure grows to hold them.
    figure.set_layout_engine("none")
    figure.set_size_inches(_WIDTH_INCHES, _LINE_INCHES * sum(heights))
    edges = {"left": 0, "right": 1, "bottom": 0, "top": 1, "hspace": 0}
    panels = figure.subplots(len(tests), squeeze=False, height_ratios=heights, gridspec_kw=edges)
    for axes, test, bars, depth in zip(panels.flat, tests, groups, depths, strict=True):
        comparison, alpha = test
        margin = 0.04 * (comparison.k - 1)
        axes.set(xlim=(1 - margin, comparison.k + margin), ylim=(depth, -_HEAD_LINES))
        axes.set_axis_off()
        _scale(axes, comparison.k)
        _heading(axes, comparison, alpha)
        _names(axes, comparison.average_ranks, _first_name_line(bars))
        _bars(axes, comparison.average_ranks, bars, shortest=margin)


def _first_name_line(groups: list[list[str]]) -> float:
    return _BAR_LINES * len(groups) + 0.9


def _scale(axes: Axes, k: int) -> None:
    axes.plot([1, k], [0, 0], color=INK, linewidth=1)
    for rank in range(1, k + 1, math.ceil(k / 15)):
        axes.plot([rank, rank], [0, -0.3], color=INK, linewidth=1)
        axes.text(rank, -0.45, str(rank), ha="center", va="bottom")


def _heading(axes: Axes, comparison: Comparison, alpha: float) -> None:
    test = post_hoc_name(comparison) if comparison.allows_post_hoc(alpha) else "Friedman test"
    level = f"\N{GREEK SMALL LETTER ALPHA} = {alpha:g}"
    text = f"Average rank over {comparison.n} datasets; {test}, {level}"
    axes.text((1 + comparison.k) / 2, -3.4, text, ha="center", va="center")
    if comparison.post_hoc == "nemenyi" and comparison.allows_post_hoc(alpha):
        length = comparison.critical_difference(alpha)
        axes.plot([1, 1 + length], [-1.7, -1.7], "|-", color=INK, linewidth=1, clip_on=False)
        axes.text(1 + length / 2, -1.85, f"CD = {length:.3f}", ha="center", va="bottom", size=8)


def _names(axes: Axes, ranks: pd.Series, first_line: float) -> None:
    """The better half to the left and the rest to the right, nested so that no lines cross."""
    left, right = axes.get_xlim()
    for place, (name, rank) in enumerate(ranks.items()):
        on_left = place < len(ranks) / 2
        edge, line = (left, place) if on_left else (right, len(ranks) - 1 - place)
        y = first_line + line
        axes.plot([rank, rank, edge], [0, y, y], color="#666666", linewidth=0.7)
        axes.annotate(
            f"{name} ({rank:.2f})",
            (edge, y),
            xytext=(-4 if on_left else 4, 0),
            textcoords="offset points",
            ha="right" if on_left else "left",
            va="center",
            annotation_clip=False,
        )


def _bars(axes: Axes, ranks: pd.Series, groups: list[list[str]], shortest: float) -> None:
    colour = plot_style(0)["color"]
    for number, group in enumerate(groups, start=1):
        members, y = ranks[group], _BAR_LINES * number
        overhang = max(0, shortest - (members.max() - members.min())) / 2
        ends = [members.min() - overhang, members.max() + overhang]
        axes.plot(ends, [y, y], color=colour, linewidth=2.5, label="bar")
        axes.plot(members, [y] * len(group), "o", color=colour, mfc="white", ms=4.5, label="dots")
