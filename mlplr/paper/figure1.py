"""The paper's Figure 1, and the numbers in it."""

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
from mlplr.report.wording import counted, protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure1(results: pd.DataFrame, curves: pd.DataFrame, out: Path) -> Document:
    """Draw both panels into `out`, from Table 2's rows and from iris's at several epochs."""
    scores = score_results(results).only(APPROACHES)
    by_epochs = epoch_curves(curves)
    save_figure(partial(_draw, scores=scores, curves=by_epochs), out)
    means = pd.DataFrame({approach: curve.mean(axis=1) for approach, curve in by_epochs.items()})
    quartiles = scores.table.dropna().quantile([0, 0.25, 0.5, 0.75, 1]).T
    datasets = counted(len(scores.complete), "dataset")
    document = Document()
    document.add(
        Table(
            f"Figure 1b: mean Kendall tau on iris against epochs; {protocol(curves)}.",
            ["epochs", *means.columns],
            list(means.itertuples()),
        ),
        Table(
            f"Figure 1a: Kendall tau over {datasets}; {protocol(results)}.",
            ["approach", "lowest", "first quartile", "median", "third quartile", "highest"],
            list(quartiles.itertuples()),
        ),
        *scores.notes,
        f"The figure is in {out}.",
    )
    return document


def _draw(figure: "Figure", scores: Scores, curves: dict[str, pd.DataFrame]) -> None:
    figure.set_size_inches(8, 3.2)
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    draw_boxes(left, scores, upright=True)
    left.set_title(f"(a) Over {counted(len(scores.complete), 'dataset')}")
    for series, (approach, curve) in enumerate(curves.items()):
        low, high = curve.quantile([0.25, 0.75], axis=1).to_numpy()
        right.fill_between(
            curve.index, low, high, color=plot_style(series)["color"], alpha=0.18, lw=0
        )
        right.plot(curve.mean(axis=1), label=approach, linewidth=1.2, **plot_style(series))
    right.set(title="(b) On iris: mean and middle half of the repeats", ylabel="Kendall tau")
    set_parameter_axis(
        right, "epochs", sorted({n for curve in curves.values() for n in curve.index})
    )
    right.legend(loc="upper left", bbox_to_anchor=(1, 1))
