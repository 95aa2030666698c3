"""What the summary of a run says about the top picks, where the target is scores."""

import pandas as pd

from mlplr.analysis.scores import CELL, aliases, finished, gap_closed
from mlplr.report.document import Document, Number, Table
from mlplr.report.wording import joined
from mlplr.results.schema import PICKS


def picks_table(results: pd.DataFrame) -> Document:
    """Return what the picks achieved, in the dataset's own units."""
    means = finished(results).groupby(CELL, sort=False)[PICKS].mean().dropna()
    if means.empty:
        return Document()
    means["gap_closed"] = gap_closed(means)
    rows = [
        [*cell, *(Number(value, ".6g") for value in picks), gap]
        for cell, *picks, gap in means.itertuples()
    ]
    title = (
        "The mean score of the top pick, between the single best label and the best of each row. "
        "For a scenario of runtimes it is PAR10, with feature costs, on the solvable instances."
    )
    header = [*CELL, "single best", "achieved", "virtual best", "gap closed"]
    data = {"picks": means.reset_index().to_dict("records")}
    return Document([Table(title, header, rows, keys=2)], data)


def regret_note(results: pd.DataFrame, spec: str) -> str:
    """Say what the column `regret` is, and what the single best label has on these datasets."""
    note = "Regret is the mean score that the top pick loses against the best label of its row."
    losses = (results["single_best"] - results["virtual_best"]).abs()
    means = losses.groupby(results["dataset"], sort=False).mean().dropna()
    if means.empty:
        return note
    where = joined(f"{Number(loss, spec)} on {dataset}" for dataset, loss in means.items())
    return f"{note} Always picking the single best label loses {where}."


def unmeasured_picks(results: pd.DataFrame) -> Document:
    """Say how often a top pick had no score, in which case another label was judged for it."""
    counts = ["unmeasured_picks", "test_rows"]
    scored = results.dropna(subset=["regret", *counts])
    has_gaps = scored["dataset"].isin(scored.loc[scored["unmeasured_picks"] > 0, "dataset"])
    if not has_gaps.any():
        return Document()
    totals = scored[has_gaps].groupby(CELL, sort=False)[counts].sum()
    short = aliases(results)
    phrases = [
        f"{unmeasured:,} of {rows:,} predictions ({unmeasured / rows:.0%}) for "
        f"{short.get(method, method)} on {dataset}"
        for (dataset, method), unmeasured, rows in totals.itertuples()
    ]
    sentence = (
        f"The top pick was not measured in {joined(phrases)}. In those rows the first measured "
        "label was scored in its place, so the figures say nothing of what the top pick would do."
    )
    return Document([sentence], {"unmeasured_picks": totals.reset_index().to_dict("records")})
