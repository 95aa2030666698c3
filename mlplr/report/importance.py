"""Show the permutation importance of features, as a table and as a bar chart.

Both take a data frame indexed by feature, most important first, with the columns `importance`, `sd`
and `of`, which is "row" or "label".
"""

from typing import TYPE_CHECKING

import pandas as pd

from mlplr.report.canvas import BLUE
from mlplr.report.document import Document, Number, Row, Table
from mlplr.report.wording import metric_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_BARS = 20


def importance_table(table: pd.DataFrame, method: str, metric: str, protocol: str) -> Document:
    """Return the output of `mlplr explain`. `protocol` describes the folds and the seed."""
    title = (
        f"Permutation importance: how much worse the {metric_name(metric)} of {method} gets on "
        "held-out data when a feature is shuffled, and the standard deviation over folds and "
        f"shuffles: {protocol}."
    )
    header = ["attribute", "importance", "sd"]  # CSV and JSON call a feature `attribute`.
    is_of_label = table["of"] == "label"
    if is_of_label.any():
        header.append("of")
    rows: list[Row] = []
    for feature, importance, sd, owner in table.itertuples():
        row: Row = [feature, Number(importance, ".4g"), Number(sd, ".3g"), owner]
        rows.append(row[: len(header)])
    caveat = (
        "This is what the model relies on, not what causes the outcome. Features that say the "
        "same thing stand in for each other, and so each looks less important."
    )
    figures = table[["importance", "sd"]]
    data = {"metric": metric, "importance": figures[~is_of_label].to_dict("index")}
    if is_of_label.any():
        data["label_importance"] = figures[is_of_label].to_dict("index")
        caveat += " A part of the label, such as a ligand, is shuffled with its descriptors."
    return Document([Table(title, header, rows), caveat], data)


def draw_importance(figure: "Figure", table: pd.DataFrame, metric: str) -> None:
    """Draw a bar for each of the most important features, with its standard deviation."""
    shown = table.head(_MAX_BARS)
    names = shown.index.where(shown["of"] == "row", shown.index + " (label)")
    longest_name = max(map(len, names))
    figure.set_size_inches(5 + 0.07 * longest_name, 1 + 0.25 * len(shown))
    axes = figure.subplots()
    axes.barh(
        list(names),
        shown["importance"],
        xerr=shown["sd"],
        color=BLUE,
        error_kw={"linewidth": 0.8},
        height=0.65,
    )
    axes.axvline(0, color="#333333", linewidth=0.8)
    axes.invert_yaxis()
    axes.xaxis.grid()
    axes.set_xlabel(f"worsening of {metric_name(metric)} when shuffled (mean and deviation)")
    if len(shown) < len(table):
        axes.set_title(f"The first {len(shown)} of {len(table)} features")
