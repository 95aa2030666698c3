"""Wins, ties and losses over datasets."""

from mlplr.analysis.scores import Scores
from mlplr.report.document import Cell, Document, Table


def wins_table(scores: Scores, control: str | None) -> Document:
    """Of each pair of methods, or of each against the control, on the datasets that both have."""
    gains, methods = scores.gains, list(scores.table)
    rivals = [control] if control else methods
    counts = {
        a: {
            b: [int(test(gains[b]).sum()) for test in (gains[a].gt, gains[a].eq, gains[a].lt)]
            for b in rivals
            if b != a
        }
        for a in methods
        if a != control
    }
    if len(methods) < 2:
        return Document()
    rows: list[list[Cell]] = [
        [a, *("/".join(map(str, own[b])) if b in own else None for b in rivals)]
        for a, own in counts.items()
    ]
    title = (
        "Wins/ties/losses of each row's method against each column's, over the datasets that "
        "both have. A tie is an equal mean score."
    )
    return Document([Table(title, ["method", *rivals], rows)], {"wins": counts})
