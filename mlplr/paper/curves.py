"""Learning curves of Kendall tau against the number of epochs, as in the paper's Figure 1b."""

import pandas as pd

from mlplr.analysis.published import APPROACHES
from mlplr.analysis.scores import scores_by_repeat
from mlplr.results.method_names import split_method_name

PAPER_EPOCHS = 5  # what the paper's tables use, and the default of its six MLPs ("approaches")


def epoch_curves(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each approach's tau in the results of one dataset, of shape (n_points, n_repeats).

    A curve's index is the number of epochs, in rising order, and each column is one round of
    repeated cross-validation. Methods that set any other parameter are left out.
    """
    tau_by_repeat = {
        repeat: scores.table.mean() for repeat, scores in scores_by_repeat(results).items()
    }
    tau_by_method = pd.DataFrame(tau_by_repeat).dropna(how="all")

    points: dict[str, dict[int, pd.Series]] = {approach: {} for approach in APPROACHES}
    for method, taus in tau_by_method.iterrows():
        base_name, parameters = split_method_name(method)
        if base_name in APPROACHES and set(parameters) <= {"epochs"}:
            n_epochs = parameters.get("epochs", PAPER_EPOCHS)
            points[base_name][n_epochs] = taus
    return {
        approach: pd.DataFrame(tau_by_epochs).T.sort_index()
        for approach, tau_by_epochs in points.items()
        if tau_by_epochs
    }


def gains_from_more_epochs(curves: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the gain in tau from the paper's number of epochs to the largest that was run.

    The shape is (n_approaches, n_repeats). A curve counts only if it goes beyond the paper's
    number, and a repeat only if all those curves have it.
    """
    gains = {}
    for approach, curve in curves.items():
        goes_beyond_paper = PAPER_EPOCHS in curve.index[:-1]
        if goes_beyond_paper:
            gains[approach] = curve.iloc[-1] - curve.loc[PAPER_EPOCHS]
    return pd.DataFrame(gains).dropna().T
