"""Tau against the number of epochs, as in the paper's Figure 1b."""

import pandas as pd

from mlplr.analysis.published import APPROACHES
from mlplr.analysis.scores import by_repeat
from mlplr.results.method_names import split_method_name

PAPER_EPOCHS = 5


def epoch_curves(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each of the paper's approaches, its tau on one dataset as epochs x repeats."""
    taus = pd.DataFrame({i: scores.table.mean() for i, scores in by_repeat(results).items()})
    curves: dict[str, dict[int, pd.Series]] = {approach: {} for approach in APPROACHES}
    for method, row in taus.dropna(how="all").iterrows():
        base, settings = split_method_name(method)
        if base in curves and set(settings) <= {"epochs"}:
            curves[base][settings.get("epochs", PAPER_EPOCHS)] = row
    return {base: pd.DataFrame(rows).T.sort_index() for base, rows in curves.items() if rows}
