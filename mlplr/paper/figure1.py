"""Draw Figure 1 of Ribeiro et al. (2012), which compares their six MLPs ("approaches")."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mlplr.analysis.published import APPROACHES
from mlplr.analysis.scores import Scores, score_results
from mlplr.paper.curves import epoch_curves
from mlplr.report.canvas import plot_style, save_figure
from mlplr.report.charts import draw_boxes, set_parameter_axis
from mlplr.report.document import Document, Table
from mlplr.report.wording import count_phrase, protocol_phrase

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def figure1(results: pd.DataFrame, epoch_results: pd.DataFrame, out: Path) -> Document:
    """Draw both panels into the file `out`, and return their numbers as tables.

    Panel (a) is a boxplot of `results`, which are those of Table 2. Panel (b) has the learning
    curves in `epoch_results`, which are those of iris at several numbers of epochs.
    """
    scores = score_results(results).select_methods(APPROACHES)
    curves = epoch_curves(epoch_results)
    save_figure(partial(_draw_panels, scores=scores, curves=curves), out)

    means = pd.DataFrame({approach: curve.mean(axis=1) for approach, curve in curves.items()})
    curve_table = Table(
        f"Figure 1b: mean Kendall tau on iris against epochs; {protocol_phrase(epoch_results)}.",
        ["epochs", *means.columns],
        list(means.itertuples()),
    )
    quartiles = scores.table.dropna().quantile([0, 0.25, 0.5, 0.75, 1]).T
    datasets = count_phrase(len(scores.complete_datasets), "dataset")
    boxplot_table = Table(
        f"Figure 1a: Kendall tau over {datasets}; {protocol_phrase(results)}.",
        ["approach", "lowest", "first quartile", "median", "third quartile", "highest"],
        list(quartiles.itertuples()),
    )
    document = Document()
    document.add(curve_table, boxplot_table, *scores.notes, f"The figure is in {out}.")
    return document


def _draw_panels(figure: "Figure", scores: Scores, curves: dict[str, pd.DataFrame]) -> None:
    figure.set_size_inches(8, 3.2)
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    draw_boxes(left, scores, vertical=True)
    left.set_title(f"(a) Over {count_phrase(len(scores.complete_datasets), 'dataset')}")
    _draw_curves(right, curves)


def _draw_curves(axes: "Axes", curves: dict[str, pd.DataFrame]) -> None:
    """Draw each approach's mean over the repeats, with a band for the interquartile range."""
    epoch_counts: set[int] = set()
    for index, (approach, curve) in enumerate(curves.items()):
        style = plot_style(index)
        low, high = curve.quantile([0.25, 0.75], axis=1).to_numpy()
        axes.fill_between(curve.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
        axes.plot(curve.mean(axis=1), label=approach, linewidth=1.2, **style)
        epoch_counts.update(curve.index)
    axes.set(title="(b) On iris: mean and middle half of the repeats", ylabel="Kendall tau")
    set_parameter_axis(axes, "epochs", sorted(epoch_counts))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
