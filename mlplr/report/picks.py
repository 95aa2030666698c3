"""The part of a run's summary that is about top picks, for datasets that score each label.

A method's top pick is the label that it ranks first. The single best is the one label with the best
mean score on the training rows, and the virtual best is each row's own best label. Gap closed runs
from 0 at the single best to 1 at the virtual best.
"""

import pandas as pd

from mlplr.analysis.leads import single_best_regret
from mlplr.analysis.scores import (
    DATASET_AND_METHOD,
    aggregate,
    aliases,
    finished_repeats,
    gap_closed,
)
from mlplr.report.document import Document, Number, Row, Table
from mlplr.report.wording import holds_out_labels, join_names
from mlplr.results.schema import PICK_COLUMNS


def picks_table(results: pd.DataFrame) -> Document:
    """Return the mean score of the top picks in the dataset's own units, and the gap closed."""
    means = aggregate(finished_repeats(results), DATASET_AND_METHOD, PICK_COLUMNS).dropna()
    if means.empty:
        return Document()
    means["gap_closed"] = gap_closed(means)
    rows: list[Row] = []
    for (dataset, method), *mean_scores, closed in means.itertuples():
        numbers = [Number(score, ".6g") for score in mean_scores]
        rows.append([dataset, method, *numbers, closed])
    title = (
        "The mean score of the top pick, between the single best label and the best of each row. "
        "For a scenario of runtimes it is PAR10, with feature costs, on the solvable instances."
    )
    header = [*DATASET_AND_METHOD, "single best", "achieved", "virtual best", "gap closed"]
    data = {"picks": means.reset_index().to_dict("records")}
    return Document([Table(title, header, rows, keys=2)], data)


def regret_note(results: pd.DataFrame, spec: str) -> str:
    """Explain the column `regret`, and give the single best label's regret in the format `spec`."""
    note = "Regret is the mean score that the top pick loses against the best label of its row."
    with_baseline = results.assign(baseline=single_best_regret(results))
    regret_by_dataset = aggregate(with_baseline, ["dataset"], ["baseline"])["baseline"].dropna()
    if regret_by_dataset.empty:
        return note
    phrases = [f"{regret:{spec}} on {dataset}" for dataset, regret in regret_by_dataset.items()]
    baseline = (
        "A random pick" if holds_out_labels(results) else "Always picking the single best label"
    )
    return f"{note} {baseline} loses {join_names(phrases)}."


def unmeasured_picks(results: pd.DataFrame) -> Document:
    """Say how often a top pick was an unobserved label, so that another label was scored for it."""
    count_columns = ["unmeasured_picks", "test_rows"]
    scored = results.dropna(subset=["regret", *count_columns])
    affected_datasets = scored.loc[scored["unmeasured_picks"] > 0, "dataset"]
    if affected_datasets.empty:
        return Document()
    affected_rows = scored[scored["dataset"].isin(affected_datasets)]
    by_cell = affected_rows.groupby(DATASET_AND_METHOD, sort=False, observed=True)
    totals = by_cell[count_columns].sum()
    short_names = aliases(results)
    phrases = []
    for (dataset, method), n_unmeasured, n_rows in totals.itertuples():
        count = f"{n_unmeasured:,} of {n_rows:,} predictions ({n_unmeasured / n_rows:.0%})"
        if holds_out_labels(results[results["dataset"] == dataset]):
            count = f"{n_unmeasured:,} predictions"  # There, `test_rows` counts labels.
        phrases.append(f"{count} for {short_names.get(method, method)} on {dataset}")
    paragraph = (
        f"The top pick was not measured in {join_names(phrases)}. In those rows the first measured "
        "label was scored in its place, so the figures say nothing of what the top pick would do."
    )
    return Document([paragraph], {"unmeasured_picks": totals.reset_index().to_dict("records")})
