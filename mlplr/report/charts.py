"""The boxplot, the scatter plot and the curves."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.analysis.sweeps import Sweep
from mlplr.report.canvas import plot_style
from mlplr.report.wording import metric_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw_boxplot(figure: Figure, scores: Scores) -> None:
    """Upright while the names fit under the boxes, and on its side when they do not."""
    methods = scores.table.columns
    longest = max(map(len, methods))
    upright = longest * len(methods) <= 60
    size = (6, 3.2) if upright else (5 + 0.08 * longest, 0.8 + 0.28 * len(methods))
    figure.set_size_inches(size)
    draw_boxes(figure.subplots(), scores, upright)


def draw_scatter(figure: Figure, pairs: pd.DataFrame) -> None:
    """`pairs` has the columns `ours` and `published`, by dataset and method."""
    figure.set_size_inches(5.6, 4.2)
    axes = figure.subplots()
    limits = min(0, pairs.min().min()) - 0.04, 1.04
    axes.plot(limits, limits, color="#999999", linewidth=0.8)
    for series, (method, cells) in enumerate(pairs.groupby(level=1, sort=False)):
        axes.plot(
            cells["published"], cells["ours"], ls="", alpha=0.85, label=method, **plot_style(series)
        )
    axes.set(xlim=limits, ylim=limits, xlabel="published Kendall tau", ylabel="our Kendall tau")
    axes.set_aspect("equal")
    axes.grid()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def draw_sweep(figure: Figure, sweep: Sweep, metric: str) -> None:
    """The first parameter runs across, the second has a line for each value, the rest panels."""
    across, *others = sweep.parameters
    line_by = others[0] if others else "method"
    panel_by = ["method", *others[1:]] if others else []
    panels = list(sweep.points.groupby(panel_by)) if others else [((), sweep.points)]
    columns = min(4, len(sweep.points[others[1:]].drop_duplicates()) if others[1:] else len(panels))
    rows = math.ceil(len(panels) / columns)
    figure.set_size_inches(max(5.6, 1.4 + 2.2 * columns), 0.9 + 2.1 * rows)
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    series, handles = sorted(sweep.points[line_by].unique()), {}
    for axes, (key, points) in zip(grid, panels, strict=False):
        for value, line in points.sort_values(across).groupby(line_by):
            style = plot_style(series.index(value))
            [handles[value]] = axes.plot(line[across], line["mean"], linewidth=1.2, **style)
        axes.set_title(", ".join(map(_setting, panel_by, key)))
        set_parameter_axis(axes, across, sorted(sweep.points[across].unique()))
    for axes in grid[::columns]:
        axes.set_ylabel(f"mean {metric_name(metric)}")
    for axes in grid[len(panels) :]:
        axes.remove()
    labels = [_setting(line_by, value) for value in series]
    figure.legend([handles[value] for value in series], labels, loc="outside right upper")


def _setting(name: str, value: Any) -> str:
    return str(value) if name == "method" else f"{name} = {value:g}"


def set_parameter_axis(axes: Axes, name: str, values: list[float]) -> None:
    from matplotlib.ticker import LogLocator

    if values and values[0] > 0 and values[-1] >= 10 * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=8))
    if len(values) <= 5:
        axes.set_xticks(values)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(name)
    axes.grid()


def draw_boxes(axes: Axes, scores: Scores, upright: bool) -> None:
    """Over the complete datasets, so that all boxes describe the same ones."""
    table = scores.table.dropna()
    axes.boxplot(
        table.to_numpy(),
        orientation="vertical" if upright else "horizontal",
        tick_labels=list(table.columns),
        widths=0.55,
        patch_artist=True,
        boxprops={"facecolor": "#d6e8f3", "linewidth": 0.8},
        whiskerprops={"linewidth": 0.8},
        capprops={"linewidth": 0.8},
        medianprops={"color": plot_style(0)["color"], "linewidth": 1.6},
        flierprops={"markersize": 3.5, "markeredgewidth": 0.7},
    )
    values = axes.yaxis if upright else axes.xaxis
    values.set_label_text(metric_name(scores.metric))
    values.grid()
    axes.yaxis.set_inverted(not upright)
