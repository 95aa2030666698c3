"""How each method stands against the literature."""

import pandas as pd

from mlplr.analysis.published import (
    collections,
    counterparts,
    drops_labels,
    gap_left_by_fold,
    pair_cells,
    plr_collections,
    published,
)
from mlplr.analysis.scores import Scores, score_results
from mlplr.analysis.source import Source
from mlplr.errors import InputError
from mlplr.report.document import Cell, Document, Heading, Number, Table


def compare_with_published(source: Source) -> Document:
    """For every benchmark that the scores touch, in that benchmark's own metric."""
    scores, results = source.scores, source.results
    document = Document([Heading("Against published figures")])
    if scores.metric in ("tau", "score") and not scores.lower_is_better:
        document.extend(_label_ranking(source))
    if scores.metric == "tau_x":
        document.extend(_with_ties(source.shown))
    elif results is not None and results["dataset"].isin(published("plr").index).any():
        document.extend(_with_ties(score_results(results, "tau_x").renamed(source.aliases)))
    if results is not None:
        document.extend(_algorithm_selection(results, source.aliases))
    if len(document.blocks) > 1:
        return document
    if all(map(drops_labels, scores.table)):
        document.add("There are no published figures for these datasets with dropped labels.")
        return document
    if scores.metric not in ("tau", "score") or scores.lower_is_better:
        raise InputError("the published figures are Kendall tau: use --published with tau only")
    document.add("There are no published figures for these datasets.")
    return document


def _algorithm_selection(results: pd.DataFrame, aliases: dict[str, str]) -> Document:
    if (ours := gap_left_by_fold(results).rename(columns=str).rename(columns=aliases)).empty:
        return Document()
    theirs = published("aslib").loc[ours.index]
    table = pd.concat([ours, theirs.add_suffix(" (published)")], axis=1)
    medians = table.dropna().median()
    title = (
        "1 - gap closed by the published formula (lower is better): the ratio is taken in each "
        "fold, and then averaged. Published figures are from Run2Survive (Tornede et al. 2020)."
    )
    caveats = (
        "This flatters our side in two ways. One easy fold can blow a mean of ratios up, so "
        "compare medians; a fold in which the single best is perfect has no ratio, and we skip it. "
        "And the published methods were trained on a resample of the rows. Rest any claim on "
        "baselines that ran on the same folds: labelwise and RPC(learner=forest)."
    )
    rows = Table(title, ["dataset", *table], list(table.itertuples()), [["median", *medians]])
    return Document([rows, caveats], {"published_aslib": {"medians": medians}})


def _label_ranking(source: Source) -> Document:
    scores = source.shown
    best = published("best")["tau"]
    known = scores.table[scores.table.index.isin(best.index)]
    if known.empty:
        return Document()
    document = Document()
    document.add(
        "Published figures are Kendall tau on other folds: a difference within the spread is a tie."
    )
    comparable = _with_all_labels(known)
    if not comparable.empty:
        document.add(_best_figures(comparable))
    document.extend(_over_collections(comparable, best, collections(), "published"))
    if not comparable.empty and published("table1").index.isin(known.index).all():
        means = [
            [name, Number(tau, ".4f"), by] for name, tau, by in published("means").itertuples()
        ]
        title = "Published means over the paper's 16 datasets."
        document.add(Table(title, ["method", "published", "source"], means))
    document.add(_own_columns(known, {alias: name for name, alias in source.aliases.items()}))
    return document


def _with_ties(scores: Scores) -> Document:
    known = _with_all_labels(scores.table[scores.table.index.isin(published("plr").index)])
    if known.empty:
        return Document()
    theirs = published("plr").loc[known.index]
    title = (
        "Published tau_x beside ours. The best is the highest of over 150 settings on the test "
        "folds, and so is optimistic. The folds differ: a difference within the spread is a tie."
    )
    table = pd.concat([theirs.add_suffix(" (published)"), known], axis=1)
    means = [["mean", *table.mean(skipna=False)]]
    document = Document([Table(title, ["dataset", *table], list(table.itertuples()), means)])
    document.extend(_over_collections(known, theirs["best"], plr_collections(), "published_plr"))
    return document


def _with_all_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Return the methods that were trained on every label, as the published ones were."""
    return table[[method for method in table if not drops_labels(method)]]


def _over_collections(
    known: pd.DataFrame, best: pd.Series, datasets: dict[str, list[str]], key: str
) -> Document:
    """The leads of the methods that ran on the whole of a collection."""
    sets = {
        name: table
        for name, members in datasets.items()
        if not (table := known.reindex(members).dropna(axis=1)).empty
    }
    leads = {name: _leads(table, best) for name, table in sets.items()}
    data = {key: {name: lead.to_dict("index") for name, lead in leads.items()}}
    return Document([_lead_table(name, leads[name], best[sets[name].index]) for name in sets], data)


def _best_figures(table: pd.DataFrame) -> Table:
    best = published("best").loc[table.index]
    rows = [
        [dataset, tau, method, *(Number(lead, "+.3f") for lead in table.loc[dataset] - tau)]
        for dataset, method, tau, _ in best.itertuples()
    ]
    title = "The best published figure of each dataset, and each method's lead over it."
    return Table(title, ["dataset", "published", "reached by", *table.columns], rows, keys=2)


def _leads(table: pd.DataFrame, best: pd.Series) -> pd.DataFrame:
    figures = best[table.index]
    columns = {
        "mean": table.mean(),
        "lead": table.mean() - figures.mean(),
        "at_or_above": table.ge(figures, axis=0).sum(),
        "at_or_above_rounded": table.round(3).ge(figures, axis=0).sum(),
    }
    return pd.DataFrame(columns)


def _lead_table(name: str, leads: pd.DataFrame, best: pd.Series) -> Table:
    rows = [
        [
            method,
            Number(mean, ".4f"),
            Number(lead, "+.4f"),
            *(f"{n} of {len(best)}" for n in counts),
        ]
        for method, mean, lead, *counts in leads.itertuples()
    ]
    title = (
        f"Over {name}, where the best published figures average {best.mean():.4f}. "
        "The last column first rounds ours to three decimals, as those are."
    )
    return Table(title, ["method", "mean", "mean lead", "at or above", "when rounded"], rows)


def _own_columns(table: pd.DataFrame, full_names: dict[str, str]) -> Table | None:
    rows: list[list[Cell]] = []
    for method in table:
        for name, column in counterparts(full_names.get(method, method)).items():
            if len(pairs := pair_cells(table[[method]], column.to_frame(method))):
                lead = pairs["ours"] - pairs["published"]
                rows.append([method, name, len(pairs), *pairs.mean(), lead.abs().mean()])
    title = (
        "Mean tau beside the published column of the same method or, with dropped labels, of the "
        "same rate. The distance is the mean absolute difference."
    )
    header = ["method", "published method", "datasets", "ours", "published", "distance"]
    return Table(title, header, rows, keys=2) if rows else None
