"""Compare scores with published results, for `mlplr stats --published`.

There are three benchmarks, each with its own metric: label ranking (Kendall tau), partial label
ranking, which has ties (tau_x), and the algorithm selection scenarios of ASlib (gap closed).
A score table here has a row for each dataset and a column for each method. A *lead* is our score
minus the best published one, and `plr` stands for partial label ranking.
"""

import pandas as pd

from mlplr.analysis.published import (
    PUBLISHED_DECIMALS,
    drops_labels,
    match_with_published,
    mean_gap_left,
    published_columns_for,
    published_table,
    tau_dataset_sets,
    tau_x_dataset_sets,
)
from mlplr.analysis.scores import Scores, score_results
from mlplr.analysis.source import ScoreSource
from mlplr.errors import InputError
from mlplr.report.document import Document, Heading, Number, Row, Table


def compare_with_published(source: ScoreSource) -> Document:
    """Return a comparison for each benchmark that has some of the source's datasets."""
    scores = source.scores
    results = source.results
    # The scores of a table that names no metric are called "score", and are taken to be tau.
    is_tau = scores.metric in ("tau", "score") and not scores.lower_is_better

    comparisons = Document()
    if is_tau:
        comparisons.extend(_compare_label_ranking(source))
    if scores.metric == "tau_x":
        comparisons.extend(_compare_partial_label_ranking(source.aliased_scores))
    elif results is not None and results["dataset"].isin(published_table("plr").index).any():
        tau_x_scores = score_results(results, "tau_x").renamed(source.aliases)
        comparisons.extend(_compare_partial_label_ranking(tau_x_scores))
    if results is not None:
        comparisons.extend(_compare_algorithm_selection(results, source.aliases))

    document = Document([Heading("Against published figures")])
    document.extend(comparisons)
    if comparisons.blocks:
        return document
    if all(drops_labels(method) for method in scores.table.columns):
        document.add("There are no published figures for these datasets with dropped labels.")
    elif is_tau:
        document.add("There are no published figures for these datasets.")
    else:
        raise InputError("the published figures are Kendall tau: use --published with tau only")
    return document


def _compare_label_ranking(source: ScoreSource) -> Document:
    best_published = published_table("best")["tau"]
    table = source.aliased_scores.table
    benchmark = table[table.index.isin(best_published.index)]
    if benchmark.empty:
        return Document()
    document = Document()
    document.add(
        "Published figures are Kendall tau on other folds: a difference within the spread is a tie."
    )
    comparable = _trained_on_all_labels(benchmark)
    if not comparable.empty:
        document.add(_leads_by_dataset_table(comparable))
    document.extend(
        _leads_by_collection(comparable, best_published, tau_dataset_sets(), "published")
    )
    has_all_paper_datasets = published_table("table1").index.isin(benchmark.index).all()
    if has_all_paper_datasets and not comparable.empty:
        document.add(_published_means_table())
    full_names = {alias: name for name, alias in source.aliases.items()}
    document.add(_same_method_table(benchmark, full_names))
    return document


def _compare_partial_label_ranking(scores: Scores) -> Document:
    benchmark = scores.table[scores.table.index.isin(published_table("plr").index)]
    ours = _trained_on_all_labels(benchmark)
    if ours.empty:
        return Document()
    theirs = published_table("plr").loc[ours.index]
    title = (
        "Published tau_x beside ours. The best is the highest of over 150 settings on the test "
        "folds, and so is optimistic. The folds differ: a difference within the spread is a tie."
    )
    both = pd.concat([theirs.add_suffix(" (published)"), ours], axis=1)
    footer = [["mean", *both.mean(skipna=False)]]
    document = Document([Table(title, ["dataset", *both.columns], list(both.itertuples()), footer)])
    document.extend(
        _leads_by_collection(ours, theirs["best"], tau_x_dataset_sets(), "published_plr")
    )
    return document


def _compare_algorithm_selection(results: pd.DataFrame, aliases: dict[str, str]) -> Document:
    ours = mean_gap_left(results).rename(columns=str).rename(columns=aliases)
    if ours.empty:
        return Document()
    theirs = published_table("aslib").loc[ours.index]
    both = pd.concat([ours, theirs.add_suffix(" (published)")], axis=1)
    medians = both.dropna().median()
    title = (
        "1 - gap closed by the published formula (lower is better): the ratio is taken in each "
        "fold, and then averaged, and a presolved instance pays for its solver too. Published "
        "figures are from Run2Survive (Tornede et al. 2020)."
    )
    caveats = (
        "This flatters our side in two ways. One easy fold can blow a mean of ratios up, so "
        "compare medians; a fold in which the single best is perfect has no ratio, and we skip it. "
        "And the published methods were trained on a resample of the rows. Rest any claim on "
        "baselines that ran on the same folds: labelwise and RPC(learner=forest)."
    )
    footer = [["median", *medians]]
    table = Table(title, ["dataset", *both.columns], list(both.itertuples()), footer)
    return Document([table, caveats], {"published_aslib": {"medians": medians}})


def _trained_on_all_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of the methods that, like the published ones, dropped no labels."""
    return table[[method for method in table.columns if not drops_labels(method)]]


def _leads_by_dataset_table(table: pd.DataFrame) -> Table:
    best = published_table("best").loc[table.index]
    rows: list[Row] = []
    for dataset, best_method, best_tau, _source in best.itertuples():
        leads = [Number(lead, "+.3f") for lead in table.loc[dataset] - best_tau]
        rows.append([dataset, best_tau, best_method, *leads])
    title = "The best published figure of each dataset, and each method's lead over it."
    return Table(title, ["dataset", "published", "reached by", *table.columns], rows, keys=2)


def _leads_by_collection(
    table: pd.DataFrame,
    best_published: pd.Series,
    datasets_by_collection: dict[str, list[str]],
    json_key: str,
) -> Document:
    """Return a table for each collection of datasets, of the methods that ran on all of them."""
    document = Document(data={json_key: {}})
    for collection, datasets in datasets_by_collection.items():
        ours = table.reindex(datasets).dropna(axis=1)
        if ours.empty:
            continue
        best = best_published[ours.index]
        leads = _mean_leads(ours, best)
        document.add(_mean_leads_table(collection, leads, best))
        document.data[json_key][collection] = leads.to_dict("index")
    return document


def _mean_leads(table: pd.DataFrame, best: pd.Series) -> pd.DataFrame:
    """Return each method's mean, its lead over `best`, and on how many datasets it reaches that."""
    columns = {
        "mean": table.mean(),
        "lead": table.mean() - best.mean(),
        "at_or_above": table.ge(best, axis=0).sum(),
        "at_or_above_rounded": table.round(PUBLISHED_DECIMALS).ge(best, axis=0).sum(),
    }
    return pd.DataFrame(columns)


def _mean_leads_table(collection: str, leads: pd.DataFrame, best: pd.Series) -> Table:
    n_datasets = len(best)
    rows: list[Row] = []
    for method, mean, lead, n_reached, n_reached_rounded in leads.itertuples():
        counts = [f"{n_reached} of {n_datasets}", f"{n_reached_rounded} of {n_datasets}"]
        rows.append([method, Number(mean, ".4f"), Number(lead, "+.4f"), *counts])
    title = (
        f"Over {collection}, where the best published figures average {best.mean():.4f}. "
        "The last column first rounds ours to three decimals, as those are."
    )
    return Table(title, ["method", "mean", "mean lead", "at or above", "when rounded"], rows)


def _published_means_table() -> Table:
    rows: list[Row] = []
    for method, mean_tau, source in published_table("means").itertuples():
        rows.append([method, Number(mean_tau, ".4f"), source])
    title = "Published means over the paper's 16 datasets."
    return Table(title, ["method", "published", "source"], rows)


def _same_method_table(table: pd.DataFrame, full_names: dict[str, str]) -> Table | None:
    """Return each method beside its own published scores. `full_names` resolves aliases."""
    rows: list[Row] = []
    for method in table.columns:
        published_columns = published_columns_for(full_names.get(method, method))
        for published_method, published_taus in published_columns.items():
            pairs = match_with_published(table[[method]], published_taus.to_frame(method))
            if pairs.empty:
                continue
            our_mean, published_mean = pairs.mean()
            distance = (pairs["ours"] - pairs["published"]).abs().mean()
            rows.append([method, published_method, len(pairs), our_mean, published_mean, distance])
    if not rows:
        return None
    title = (
        "Mean tau beside the published column of the same method or, with dropped labels, of the "
        "same rate. The distance is the mean absolute difference."
    )
    header = ["method", "published method", "datasets", "ours", "published", "distance"]
    return Table(title, header, rows, keys=2)
