"""The summary that a run prints: each method's score and its lead over the constant ranking.

The constant ranking is the baseline, which ignores the features. A *lead* is a difference of mean
scores, positive where the method is better. A *pick* is a label that is ranked first, and a *pick
metric*, such as regret, judges only those. The *single best* label is the best on average.
"""

from collections.abc import Collection, Mapping

import pandas as pd

from mlplr.analysis.baselines import baseline_scores, constant_for
from mlplr.analysis.published import APPROACHES, drops_labels, published_scores, published_table
from mlplr.analysis.scores import (
    DATASET_AND_METHOD,
    Scores,
    aliases,
    by_dataset_and_method,
    finished_repeats,
    score_results,
)
from mlplr.datasets.dataset import SCENARIO_SPLIT_NAME, Dataset
from mlplr.metrics.registry import METRICS
from mlplr.report.document import Document, Number, Row, Table
from mlplr.report.picks import picks_table, regret_note, unmeasured_picks
from mlplr.report.verdicts import LEAD_COLUMNS, leads_over_constant, verdict_paragraphs
from mlplr.report.wording import (
    count_phrase,
    direction,
    estimate_sentence,
    holds_out_labels,
    join_names,
    metric_name,
    number_spec,
    protocol_phrase,
)
from mlplr.results.method_names import is_third_party, objective_of, split_method_name

# The `split` of a scenario, which is an ASlib dataset and comes with its own folds.
_SCENARIO_SPLIT = f"fold-column {SCENARIO_SPLIT_NAME}"


def run_summary(
    results: pd.DataFrame,
    metric: str,
    *,
    baseline: pd.DataFrame | None = None,
    objective: str = "tau",
    without_objective: Collection[str] = (),
) -> Document:
    """Return each method's score, its lead over the constant ranking, and the verdict on that.

    `baseline` holds the results of the constant ranking, if `results` does not. `objective` is what
    the run trained for, and `without_objective` names the methods that do not support it.
    """
    if results.empty:
        return Document(["There are no results."])
    all_rows = results if baseline is None else pd.concat([results, baseline], ignore_index=True)
    scores = score_results(all_rows, metric)
    baseline_of_method = {
        method: constant_for(method, metric, objective) for method in scores.table.columns
    }
    leads = leads_over_constant(scores, baseline_of_method)
    is_pick_metric = METRICS[metric].needs_scores

    summary = _summary_frame(scores, baseline_of_method)
    if not leads.empty:
        summary = summary.join(leads)
    numeric_columns = summary.columns.drop("verdict", errors="ignore")
    specs = dict.fromkeys(numeric_columns, number_spec(scores))
    adds_regret = not is_pick_metric and results["regret"].notna().any()
    if adds_regret:
        regrets = Scores(
            by_dataset_and_method(finished_repeats(results), "regret", "mean"), "regret"
        )
        summary["regret"] = regrets.table.stack()
        specs["regret"] = number_spec(regrets)
    shown_rows = results[results["method"].isin(summary.index.unique("method"))]

    document = Document(data={"metric": metric, "scores": summary.reset_index().to_dict("records")})
    document.add(_main_table(results, scores, summary, specs))
    if not leads.empty:
        baseline_name = "the single best label" if is_pick_metric else "the constant ranking"
        if holds_out_labels(results):
            baseline_name = "a random order"
        document.add(*verdict_paragraphs(leads["verdict"], baseline_name, aliases(results)))
    document.add(_explanation_of_columns(results, leads, is_pick_metric), *scores.notes)
    document.extend(unmeasured_picks(shown_rows))
    document.add(_published_note(summary))
    if not is_pick_metric and metric != "tau_x":
        document.add(_undefined_tau_note(results))
    if adds_regret:
        # A scenario's single best is in the table of picks below.
        outside_scenarios = all_rows[all_rows["split"] != _SCENARIO_SPLIT]
        document.add(regret_note(outside_scenarios, specs["regret"]))

    picks = picks_table(_rows_for_picks_table(shown_rows, summary, metric))
    document.extend(picks)
    if without_objective:
        document.add(_unsupported_objective_note(without_objective, objective))
    elif is_pick_metric or picks.blocks:
        document.add(_not_trained_for_regret_note(list(shown_rows["method"].unique())))
    return document


def overlap_sentence(dataset: Dataset) -> str | None:
    """Say how many rows of a dataset's test file were not tested, if any."""
    if not dataset.test_overlap:
        return None
    n_tested = len(dataset.test.y) if dataset.test else int((dataset.folds == 0).sum())
    return (
        f"Of the {dataset.test_overlap + n_tested:,} test rows in {dataset.split_name}, "
        f"{dataset.test_overlap:,} were left out, because {dataset.name} has them as training rows."
    )


def _summary_frame(scores: Scores, baseline_of_method: Mapping[str, str]) -> pd.DataFrame:
    """Return the score, `sd`, `published` and `constant`, indexed by dataset and method.

    The constant ranking has a column and no rows, unless it is the only method.
    """
    # Each column starts as a table of datasets by methods.
    tables = {scores.metric: scores.table}
    if scores.sd is not None:
        tables["sd"] = scores.sd
    published = _published_scores_for(scores)
    if published is not None:
        tables["published"] = published
    methods = [method for method in scores.table.columns if method != baseline_of_method[method]]
    if methods:
        tables["constant"] = baseline_scores(scores, baseline_of_method)
    else:
        methods = list(scores.table.columns)

    index = pd.MultiIndex.from_product([scores.table.index, methods], names=["dataset", "method"])
    summary = pd.DataFrame({name: table.stack().reindex(index) for name, table in tables.items()})
    for name in ("published", "constant"):
        if name in summary.columns and summary[name].isna().all():
            summary = summary.drop(columns=name)
    return summary


def _published_scores_for(scores: Scores) -> pd.DataFrame | None:
    """Return the published score to show beside each dataset and method, if the metric has any."""
    if scores.metric == "tau":
        return published_scores()
    if scores.metric == "tau_x":
        comparable = [method for method in scores.table.columns if not drops_labels(method)]
        if comparable:
            return pd.DataFrame(dict.fromkeys(comparable, published_table("plr")["best"]))
    return None


def _main_table(
    results: pd.DataFrame, scores: Scores, summary: pd.DataFrame, specs: Mapping[str, str]
) -> Table:
    """Return the columns of `summary` that are keys of `specs`, in formats such as ".3f"."""
    title = f"Mean {metric_name(scores.metric)} ({direction(scores)})"
    if "sd" in summary.columns:
        title += " and its standard deviation over folds"
    title += f": {protocol_phrase(results)}."
    short_names = aliases(results)
    rows: list[Row] = []
    for (dataset, method), *values in summary[list(specs)].itertuples():
        numbers = [Number(value, spec) for value, spec in zip(values, specs.values(), strict=True)]
        rows.append([dataset, short_names.get(method, method), *numbers])
    return Table(title, [*DATASET_AND_METHOD, *specs], rows, keys=2)


def _rows_for_picks_table(rows: pd.DataFrame, summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return the rows of ASlib scenarios, or all rows if the main table lacks the single best."""
    shows_single_best = metric != "gap_closed" and "constant" in summary.columns
    if METRICS[metric].needs_scores and not shows_single_best:
        return rows
    return rows[rows["split"] == _SCENARIO_SPLIT]


def _explanation_of_columns(
    results: pd.DataFrame, leads: pd.DataFrame, is_pick_metric: bool
) -> str:
    sentences = [estimate_sentence(results)]
    if not leads.empty:
        constant = "the constant"
        if holds_out_labels(results):
            constant += ", which for new labels is a random order"
        elif is_pick_metric:
            constant += ", which is the single best label"
        sentences.append(
            f"The lead is how far a method is ahead of {constant}, and lead_low to lead_high is "
            "its 95% interval."
        )
    if leads[LEAD_COLUMNS].isna().any(axis=None):
        sentences.append("It is NA where the scores are too few to give one.")
    return " ".join(sentences)


def _published_note(summary: pd.DataFrame) -> str | None:
    """Say how close to the column `published` a score can be expected to lie."""
    if "published" not in summary.columns:
        return None
    if "tau_x" in summary.columns:
        return (
            "The published figure is the best of any method, chosen on its test folds. Those are "
            "not ours: a difference within the spread is a tie."
        )
    published_methods = summary["published"].dropna().index.get_level_values("method")
    if published_methods.isin(APPROACHES).any():  # the MLPs of Ribeiro et al. (2012)
        return (
            "The paper's folds and seeds are unknown, and training is chaotic: expect a single "
            "cell to lie a few hundredths from its published figure, and now and then 0.15 or "
            "more."
        )
    return "Published figures come from other folds: a difference within the spread is a tie."


def _undefined_tau_note(results: pd.DataFrame) -> str | None:
    """Say how many rows of each dataset have no Kendall tau, counting each row once."""
    affected_datasets = results.loc[results["skipped"] > 0, "dataset"]
    rows = finished_repeats(results[results["dataset"].isin(affected_datasets)])
    if not rows["skipped"].any():
        return None
    n_by_repeat = rows.groupby(["dataset", "method", "repeat"], observed=True)["skipped"].sum()
    n_by_dataset = n_by_repeat.groupby("dataset", observed=True).max()
    unit = "prediction" if holds_out_labels(rows) else "row"  # Every fold of labels tests all rows.
    phrases = [f"{count_phrase(count, unit)} of {name}" for name, count in n_by_dataset.items()]
    return (
        f"Tau is undefined on {join_names(phrases)} (under two observed labels, or all tied): it "
        "skips them."
    )


def _unsupported_objective_note(methods: Collection[str], objective: str) -> str:
    note = f"{join_names(methods)} cannot be trained for {objective}, and ran as usual."
    # Nothing is known of what a third-party estimator learns from.
    built_in = [method for method in methods if not is_third_party(method)]
    if built_in:
        effect = "cannot predict ties" if objective == "tau_x" else "learnt from positions alone"
        note += f" {join_names(built_in)} {effect}."
    return note


def _not_trained_for_regret_note(methods: list[str]) -> str | None:
    trained_on_positions = []
    for method in methods:
        _, settings = split_method_name(method)
        if not is_third_party(method) and objective_of(settings) != "regret":
            trained_on_positions.append(method)
    if not trained_on_positions:
        return None
    return (
        f"{join_names(trained_on_positions)} learnt from positions alone. With --objective regret, "
        "the methods that have an objective learn from the size of the scores."
    )
