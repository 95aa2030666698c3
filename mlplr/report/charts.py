"""Draw the boxplot of scores, the scatter plot against published scores, and parameter sweeps."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.analysis.sweeps import Sweep
from mlplr.report.canvas import BLUE, plot_style
from mlplr.report.wording import metric_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_CHARACTERS_ACROSS = 60  # Names of this total length fit under vertical boxes.
_MAX_PANELS_ACROSS = 4
_MAX_TICKED_VALUES = 5  # Up to this many values of a parameter get a tick each.
_MIN_LOG_SCALE_RATIO = 10  # of a parameter's largest value to its smallest


def draw_boxplot(figure: Figure, scores: Scores) -> None:
    """Draw a box for each method: vertical if the names fit under the boxes, else horizontal."""
    methods = scores.table.columns
    longest_name = max(map(len, methods))
    vertical = longest_name * len(methods) <= _MAX_CHARACTERS_ACROSS
    if vertical:
        figure.set_size_inches(6, 3.2)
    else:
        figure.set_size_inches(5 + 0.08 * longest_name, 0.8 + 0.28 * len(methods))
    draw_boxes(figure.subplots(), scores, vertical)


def draw_boxes(axes: Axes, scores: Scores, vertical: bool) -> None:
    """Draw each method's box, using only the datasets on which every method has a score."""
    table = scores.table.dropna()
    axes.boxplot(
        table.to_numpy(),
        orientation="vertical" if vertical else "horizontal",
        tick_labels=list(table.columns),
        widths=0.55,
        patch_artist=True,
        boxprops={"facecolor": "#d6e8f3", "linewidth": 0.8},
        whiskerprops={"linewidth": 0.8},
        capprops={"linewidth": 0.8},
        medianprops={"color": BLUE, "linewidth": 1.6},
        flierprops={"markersize": 3.5, "markeredgewidth": 0.7},
    )
    score_axis = axes.yaxis if vertical else axes.xaxis
    score_axis.set_label_text(metric_name(scores.metric))
    score_axis.grid()
    axes.yaxis.set_inverted(not vertical)  # Horizontal boxes start from the top.


def draw_scatter(figure: Figure, pairs: pd.DataFrame) -> None:
    """Plot the column `ours` against `published`. `pairs` is indexed by dataset and method."""
    figure.set_size_inches(5.6, 4.2)
    axes = figure.subplots()
    margin = 0.04
    lowest_tau = min(0, pairs.min().min())
    limits = (lowest_tau - margin, 1 + margin)
    axes.plot(limits, limits, color="#999999", linewidth=0.8)  # the diagonal
    for series, (method, points) in enumerate(pairs.groupby(level=1, sort=False)):
        style = plot_style(series)
        axes.plot(points["published"], points["ours"], ls="", alpha=0.85, label=method, **style)
    axes.set(xlim=limits, ylim=limits, xlabel="published Kendall tau", ylabel="our Kendall tau")
    axes.set_aspect("equal")
    axes.grid()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def draw_sweep(figure: Figure, sweep: Sweep, metric: str) -> None:
    """Plot the mean score against a sweep's first parameter.

    If that is the only one, there is a line for each method. Otherwise there is a line for each
    value of the second, and a panel for each method and each combination of any further ones.
    """
    points = sweep.points
    x_parameter = sweep.parameters[0]
    further_parameters = sweep.parameters[2:]
    if len(sweep.parameters) == 1:
        line_column = "method"
        panel_columns = []
        panels = [((), points)]
    else:
        line_column = sweep.parameters[1]
        panel_columns = ["method", *further_parameters]
        panels = list(points.groupby(panel_columns))
    if further_parameters:
        n_across = len(points[further_parameters].drop_duplicates())  # Each method gets a row.
    else:
        n_across = len(panels)
    grid = _panel_grid(figure, len(panels), min(n_across, _MAX_PANELS_ACROSS), metric)

    x_values = sorted(points[x_parameter].unique())
    line_values = sorted(points[line_column].unique())
    handles = {}
    for axes, (panel_values, panel_points) in zip(grid, panels, strict=True):
        for value, line in panel_points.sort_values(x_parameter).groupby(line_column):
            style = plot_style(line_values.index(value))
            [handle] = axes.plot(line[x_parameter], line["mean"], linewidth=1.2, **style)
            handles[value] = handle
        axes.set_title(", ".join(map(_setting_label, panel_columns, panel_values)))
        set_parameter_axis(axes, x_parameter, x_values)
    labels = [_setting_label(line_column, value) for value in line_values]
    figure.legend([handles[value] for value in line_values], labels, loc="outside right upper")


def _panel_grid(figure: Figure, n_panels: int, n_columns: int, metric: str) -> list[Axes]:
    """Size a figure for a grid of panels that share their y-axis, and return them row by row."""
    n_rows = math.ceil(n_panels / n_columns)
    figure.set_size_inches(max(5.6, 1.4 + 2.2 * n_columns), 0.9 + 2.1 * n_rows)
    grid = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False)
    for axes in grid[:, 0]:
        axes.set_ylabel(f"mean {metric_name(metric)}")
    panels = list(grid.flat)
    for unused_axes in panels[n_panels:]:
        unused_axes.remove()
    return panels[:n_panels]


def _setting_label(name: str, value: Any) -> str:
    return str(value) if name == "method" else f"{name} = {value:g}"


def set_parameter_axis(axes: Axes, name: str, values: list[float]) -> None:
    """Label the x-axis for a parameter's sorted values, on a log scale if they span a decade."""
    from matplotlib.ticker import LogLocator

    if values and values[0] > 0 and values[-1] >= _MIN_LOG_SCALE_RATIO * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=8))
    if len(values) <= _MAX_TICKED_VALUES:
        axes.set_xticks(values)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(name)
    axes.grid()
