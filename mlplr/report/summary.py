"""What a run says about its own rows."""

from collections import defaultdict

import pandas as pd

from mlplr.analysis.published import APPROACHES, published, published_scores
from mlplr.analysis.scores import (
    CELL,
    Scores,
    aliases,
    constant_for,
    constant_scores,
    finished,
    gap_closed,
    not_above_constant,
    score_results,
)
from mlplr.datasets.dataset import SCENARIO
from mlplr.method_names import objective_of, split_method_name
from mlplr.metric_table import METRICS
from mlplr.report.document import Document, Number, Table
from mlplr.report.wording import counted, direction, joined, metric_name, number_spec, protocol
from mlplr.results import PICKS


def run_summary(results: pd.DataFrame, metric: str = "tau") -> Document:
    """Mean and spread of each cell, beside the published figure and the constant ranking's."""
    if results.empty:
        return Document(["There are no results."])
    scores = score_results(results, metric)
    cells = _cells(results, scores)
    spread = " and its standard deviation over folds" if "sd" in cells else ""
    title = f"Mean {metric_name(metric)} ({direction(scores)}){spread}: {protocol(results)}."
    spec = number_spec(scores)
    short = aliases(results)
    rows = [
        [name, short.get(method, method), *(Number(value, spec) for value in values)]
        for (name, method), values in zip(cells.index, cells.to_numpy(), strict=True)
    ]
    document = Document(data={"metric": metric, "scores": cells.reset_index().to_dict("records")})
    document.add(Table(title, ["dataset", "method", *cells.columns], rows, keys=2), *scores.notes)
    document.add(_expectation(cells), _against_constant(scores))
    is_pick = METRICS[metric].needs_scores
    if is_pick and "constant" in cells:
        document.add("The constant is the single best label.")
    if not is_pick and metric != "tau_x":
        document.add(_skipped_rows(results))
    # Where no constant stands beside a regret, the single best is still on record.
    is_alone = is_pick and (metric == "gap_closed" or "constant" not in cells)
    methods = list(cells.index.unique("method"))
    rows = results[results["method"].isin(methods)]
    picks = _picks(rows[(rows["split"] == f"fold-column {SCENARIO}") | is_alone])
    document.extend(picks)
    document.add(_trained_for_tau(methods) if is_pick or picks.blocks else None)
    return document


def _trained_for_tau(methods: list[str]) -> str | None:
    ours = [name for name in methods if ":" not in name.partition("(")[0]]
    if names := [name for name in ours if objective_of(split_method_name(name)[1]) != "regret"]:
        return (
            f"{joined(names)} learnt from positions alone. With --objective regret, the methods "
            "that have an objective learn from the size of the scores."
        )
    return None


def _picks(results: pd.DataFrame) -> Document:
    """What the picks achieved, in the dataset's own units."""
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


def _against_constant(scores: Scores) -> str:
    alike = defaultdict(list)
    rival = "single best label" if METRICS[scores.metric].needs_scores else "constant ranking"
    for method, datasets in not_above_constant(scores).items():
        alike[joined(datasets)].append(method)
    return " ".join(
        f"{joined(names)} {'do' if names[1:] else 'does'} not beat the {rival} on {where}."
        for where, names in alike.items()
    )


def _skipped_rows(results: pd.DataFrame) -> str | None:
    rows = finished(results[results["dataset"].isin(results["dataset"][results["skipped"] > 0])])
    if not rows["skipped"].any():
        return None
    per_repeat = rows.groupby(["dataset", "method", "repeat"], observed=True)["skipped"].sum()
    most = per_repeat.groupby("dataset", observed=True).max()
    where = joined(f"{counted(count, 'row')} of {name}" for name, count in most.items())
    return f"Tau is undefined on {where} (under two observed labels, or all tied): it skips them."


def _cells(results: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    """A row for each cell. The constant ranking is a column, unless there is nothing else."""
    columns = {scores.metric: scores.table}
    if scores.spread is not None:
        columns["sd"] = scores.spread
    if scores.metric == "tau":
        columns["published"] = published_scores()
    if scores.metric == "tau_x":
        columns["published"] = pd.DataFrame(dict.fromkeys(scores.table, published("plr")["best"]))
    methods = list(scores.table.columns)
    if others := [method for method in methods if method != constant_for(method, scores.metric)]:
        columns["constant"], methods = constant_scores(scores), others
    index = pd.MultiIndex.from_product([scores.table.index, methods], names=["dataset", "method"])
    cells = pd.DataFrame({name: table.stack().reindex(index) for name, table in columns.items()})
    return cells[[name for name in cells if name in (scores.metric, "sd") or cells[name].count()]]


def _expectation(cells: pd.DataFrame) -> str | None:
    if "published" not in cells:
        return None
    if "tau_x" in cells:
        return (
            "The published figure is the best of any method, chosen on its test folds. Those are "
            "not ours: a difference within the spread is a tie."
        )
    if cells["published"].dropna().index.isin(APPROACHES, level="method").any():
        return (
            "The paper's folds and seeds are unknown, and training is chaotic: expect a single "
            "cell to lie a few hundredths from its published figure, and now and then 0.15 or "
            "more."
        )
    return "Published figures come from other folds: a difference within the spread is a tie."
