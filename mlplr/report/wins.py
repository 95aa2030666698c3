"""The table of wins, ties and losses between methods, counted over datasets."""

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.report.document import Cell, Document, Table


def wins_table(scores: Scores, control: str | None) -> Document:
    """Return the counts for each pair of methods, or for each method against the control."""
    methods = list(scores.table.columns)
    if len(methods) < 2:
        return Document()
    opponents = [control] if control else methods
    signed_scores = scores.signed_table
    counts: dict[str, dict[str, list[int]]] = {}
    rows = []
    for method in methods:
        if method == control:
            continue
        counts[method] = {}
        row: list[Cell] = [method]
        for opponent in opponents:
            if opponent == method:
                row.append(None)
                continue
            wins, ties, losses = _count_outcomes(signed_scores[method], signed_scores[opponent])
            counts[method][opponent] = [wins, ties, losses]
            row.append(f"{wins}/{ties}/{losses}")
        rows.append(row)
    title = (
        "Wins/ties/losses of each row's method against each column's, over the datasets that "
        "both have. A tie is an equal mean score."
    )
    return Document([Table(title, ["method", *opponents], rows)], {"wins": counts})


def _count_outcomes(first: pd.Series, second: pd.Series) -> tuple[int, int, int]:
    """Count where `first` is higher, equal and lower. A missing score counts as none of them."""
    wins = int((first > second).sum())
    ties = int((first == second).sum())
    losses = int((first < second).sum())
    return wins, ties, losses
