"""The attributes that matter, as a table and as bars."""

from typing import TYPE_CHECKING

import pandas as pd

from mlplr.report.canvas import plot_style
from mlplr.report.document import Document, Number, Table
from mlplr.report.wording import metric_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_BARS = 20


def importance_table(table: pd.DataFrame, method: str, metric: str, how: str) -> Document:
    title = (
        f"How much worse the {metric_name(metric)} of {method} gets on held-out rows when an "
        f"attribute is shuffled, and the standard deviation over folds and shuffles: {how}."
    )
    rows = [[name, Number(mean, ".4g"), Number(sd, ".3g")] for name, mean, sd in table.itertuples()]
    caveat = (
        "This is what the model relies on, not what causes the outcome. Attributes that say the "
        "same thing stand in for each other, and so each looks less important."
    )
    data = {"metric": metric, "importance": table.to_dict("index")}
    return Document([Table(title, ["attribute", "importance", "sd"], rows), caveat], data)


def draw_importance(figure: "Figure", table: pd.DataFrame, metric: str) -> None:
    shown = table.head(MAX_BARS)
    figure.set_size_inches(5 + 0.07 * max(map(len, shown.index)), 1 + 0.25 * len(shown))
    axes = figure.subplots()
    bars = {"color": plot_style(0)["color"], "error_kw": {"linewidth": 0.8}, "height": 0.65}
    axes.barh(list(shown.index), shown["importance"], xerr=shown["sd"], **bars)
    axes.axvline(0, color="#333333", linewidth=0.8)
    axes.invert_yaxis()
    axes.xaxis.grid()
    axes.set_xlabel(f"worsening of {metric_name(metric)} when shuffled (mean and deviation)")
    if len(shown) < len(table):
        axes.set_title(f"The first {len(shown)} of {len(table)} attributes")
