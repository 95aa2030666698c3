"""What a run says about its own rows."""

from collections.abc import Collection, Mapping

import pandas as pd

from mlplr.analysis.published import APPROACHES, drops_labels, published, published_scores
from mlplr.analysis.scores import (
    CELL,
    Scores,
    aliases,
    by_cell,
    constant_for,
    constant_scores,
    finished,
    score_results,
)
from mlplr.datasets.dataset import SCENARIO, Dataset
from mlplr.metrics.registry import METRICS
from mlplr.report.document import Document, Number, Table
from mlplr.report.picks import picks_table, regret_note, unmeasured_picks
from mlplr.report.verdicts import LEAD_COLUMNS, leads_over_constant, verdict_sentences
from mlplr.report.wording import (
    counted,
    direction,
    estimate_sentence,
    joined,
    metric_name,
    number_spec,
    protocol,
)
from mlplr.results.method_names import objective_of, split_method_name


def run_summary(
    results: pd.DataFrame,
    metric: str = "tau",
    *,
    baseline: pd.DataFrame | None = None,
    objective: str = "tau",
    without_objective: Collection[str] = (),
) -> Document:
    """Return each method's score, its lead over the constant ranking, and the verdict on that.

    `baseline` holds the constant's rows, if `results` does not. `objective` is the run's, and
    `without_objective` names the methods that cannot be trained for it.
    """
    if results.empty:
        return Document(["There are no results."])
    rows = results if baseline is None else pd.concat([results, baseline], ignore_index=True)
    scores = score_results(rows, metric)
    constants = {name: constant_for(name, metric, objective) for name in scores.table}
    cells = _cells(scores, constants)
    leads = leads_over_constant(scores, constants)
    if len(leads):
        cells = cells.join(leads)
    specs = dict.fromkeys(cells.columns.drop("verdict", errors="ignore"), number_spec(scores))
    is_pick = METRICS[metric].needs_scores
    if not is_pick and results["regret"].notna().any():
        regret = Scores(by_cell(finished(results), "regret", "mean"), "regret")
        cells["regret"], specs["regret"] = regret.table.stack(), number_spec(regret)

    document = Document(data={"metric": metric, "scores": cells.reset_index().to_dict("records")})
    document.add(_table(results, scores, cells, specs))
    if len(leads):
        rival = "the single best label" if is_pick else "the constant ranking"
        document.add(*verdict_sentences(leads["verdict"], rival, aliases(results)))
    document.add(_how_to_read(results, leads, is_pick), *scores.notes)
    shown = results[results["method"].isin(cells.index.unique("method"))]
    document.extend(unmeasured_picks(shown))
    document.add(_expectation(cells))
    if not is_pick and metric != "tau_x":
        document.add(_skipped_rows(results))
    is_scenario = rows["split"] == f"fold-column {SCENARIO}"
    if not is_pick and "regret" in cells:
        document.add(regret_note(rows[~is_scenario], specs["regret"]))
    # Where no constant stands beside a regret, the single best is still on record.
    is_alone = is_pick and (metric == "gap_closed" or "constant" not in cells)
    picks = picks_table(shown[(shown["split"] == f"fold-column {SCENARIO}") | is_alone])
    document.extend(picks)
    if without_objective:
        document.add(_lacking_objective(without_objective, objective))
    elif is_pick or picks.blocks:
        document.add(_trained_for_tau(list(shown["method"].unique())))
    return document


def overlap_sentence(dataset: Dataset) -> str | None:
    """Say how many rows of a dataset's test file were not tested, if any."""
    if not dataset.test_overlap:
        return None
    return (
        f"{counted(dataset.test_overlap, 'row')} of the test set {dataset.split_name} also stood "
        f"among the training rows of {dataset.name}, and so were left out of the test."
    )


def _table(
    results: pd.DataFrame, scores: Scores, cells: pd.DataFrame, specs: Mapping[str, str]
) -> Table:
    """Return the main table. `specs` gives its columns of figures, each with its format."""
    spread = " and its standard deviation over folds" if "sd" in cells else ""
    title = f"Mean {metric_name(scores.metric)} ({direction(scores)}){spread}: {protocol(results)}."
    short = aliases(results)
    rows = []
    for (dataset, method), *values in cells[list(specs)].itertuples():
        rows.append([dataset, short.get(method, method), *map(Number, values, specs.values())])
    return Table(title, [*CELL, *specs], rows, keys=2)


def _how_to_read(results: pd.DataFrame, leads: pd.DataFrame, is_pick: bool) -> str:
    sentences = [estimate_sentence(results)]
    if len(leads):
        constant = "the constant, which is the single best label" if is_pick else "the constant"
        sentences.append(
            f"The lead is how far a method is ahead of {constant}, and lead_low to lead_high is "
            "its 95% interval."
        )
    if leads[LEAD_COLUMNS].isna().any(axis=None):
        sentences.append("It is NA where the scores are too few to give one.")
    return " ".join(sentences)


def _lacking_objective(methods: Collection[str], objective: str) -> str:
    sentence = f"{joined(methods)} cannot be trained for {objective}, and ran as usual."
    ours = [name for name in methods if not _is_third_party(name)]
    if ours:
        effect = "cannot predict ties" if objective == "tau_x" else "learnt from positions alone"
        sentence += f" {joined(ours)} {effect}."
    return sentence


def _trained_for_tau(methods: list[str]) -> str | None:
    ours = [name for name in methods if not _is_third_party(name)]
    if names := [name for name in ours if objective_of(split_method_name(name)[1]) != "regret"]:
        return (
            f"{joined(names)} learnt from positions alone. With --objective regret, the methods "
            "that have an objective learn from the size of the scores."
        )
    return None


def _is_third_party(method: str) -> bool:
    return ":" in method.partition("(")[0]


def _skipped_rows(results: pd.DataFrame) -> str | None:
    rows = finished(results[results["dataset"].isin(results["dataset"][results["skipped"] > 0])])
    if not rows["skipped"].any():
        return None
    per_repeat = rows.groupby(["dataset", "method", "repeat"], observed=True)["skipped"].sum()
    most = per_repeat.groupby("dataset", observed=True).max()
    where = joined(f"{counted(count, 'row')} of {name}" for name, count in most.items())
    return f"Tau is undefined on {where} (under two observed labels, or all tied): it skips them."


def _cells(scores: Scores, constants: Mapping[str, str]) -> pd.DataFrame:
    """A row for each cell. The constant ranking is a column, unless there is nothing else."""
    columns = {scores.metric: scores.table}
    if scores.spread is not None:
        columns["sd"] = scores.spread
    if scores.metric == "tau":
        columns["published"] = published_scores()
    if scores.metric == "tau_x":
        comparable = [method for method in scores.table if not drops_labels(method)]
        if comparable:
            columns["published"] = pd.DataFrame(dict.fromkeys(comparable, published("plr")["best"]))
    methods = list(scores.table.columns)
    if others := [method for method in methods if method != constants[method]]:
        columns["constant"], methods = constant_scores(scores, constants), others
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
