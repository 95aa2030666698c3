"""Rebuild Tables 2 and 3 of Ribeiro et al. (2012), and compare them with the published ones.

Table 2 has the paper's six MLPs ("approaches"), and Table 3 the best two and five rival methods.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from mlplr.analysis.published import (
    APPROACHES,
    BEST_APPROACHES,
    RIVALS,
    published_table,
    small_datasets,
)
from mlplr.analysis.scores import Scores, score_results
from mlplr.paper.distance import table_distance
from mlplr.paper.subgroups import Subgroup, find_subgroups
from mlplr.report.comparison import ranked_cells, score_table, significance_tests
from mlplr.report.document import Cell, Document, Heading, Number, Table
from mlplr.report.wording import count_phrase, join_names, protocol_phrase

_N_SUBGROUPS_SHOWN = 3


def table2(results: pd.DataFrame, alphas: Sequence[float], missing_note: str | None) -> Document:
    """Return Table 2, its distance from the published table, and its significance tests.

    `missing_note` names any datasets that were not available. It stands above and below the table.
    """
    scores = score_results(results).select_methods(APPROACHES)
    table = score_table(scores, f"Our run of the paper's Table 2: {protocol_phrase(results)}.")
    document = Document()
    document.add(missing_note, table, missing_note, *scores.notes)
    document.extend(_distance_from_table2(scores))
    document.extend(significance_tests(scores, alphas))
    return document


def table3(
    results: pd.DataFrame, alphas: Sequence[float], missing_note: str | None, quote_rivals: bool
) -> Document:
    """Return Table 3, its distance from the published table, its tests and its best subgroups.

    With `quote_rivals`, the rivals' scores are the published ones, as they are in the paper.
    Otherwise they come from `results`. `missing_note` is as in `table2`.
    """
    theirs = Scores(published_table("table3"))
    ours = score_results(results).select_methods(list(theirs.table.columns))
    if quote_rivals:
        ours = ours.select_methods(BEST_APPROACHES)
        quoted = theirs.table[RIVALS].add_suffix(" (paper)")
        tested = replace(ours, table=ours.table.join(quoted))
        detail = (
            f"CA and LA are ours ({protocol_phrase(results)}); the rest is published in the paper."
        )
        table = score_table(tested, detail)
        tests_heading = "Tests on this table"
    else:
        tested = ours
        table = _side_by_side(ours, theirs, protocol_phrase(results))
        tests_heading = "Tests on our rerun"
    document = Document()
    document.add(missing_note, table, missing_note, *tested.notes)
    document.extend(_distances_from_table3(ours.table, theirs.table))
    document.add(Heading(tests_heading))
    document.extend(significance_tests(tested, alphas))
    document.extend(_best_subgroups(tested, theirs))
    return document


def _distance_from_table2(scores: Scores) -> Document:
    ours = scores.table
    theirs = published_table("table2")
    distance = table_distance(ours, theirs)
    if distance is None:
        return Document()
    shared_datasets = ours.index.intersection(theirs.index)
    our_order = _order_by_average_rank(ours.loc[shared_datasets])
    their_order = _order_by_average_rank(theirs.loc[shared_datasets, ours.columns])
    our_score = ours.loc[distance.dataset, distance.method]
    their_score = theirs.loc[distance.dataset, distance.method]
    paragraph = (
        f"Against the published table, over {count_phrase(distance.cells, 'cell')}: mean absolute "
        f"difference {distance.mean:.3f}, r = {Number(distance.r)}. The largest difference is "
        f"{distance.largest:.3f}, for {distance.method} on {distance.dataset} (ours "
        f"{our_score:.3f}, published {their_score:.3f}). By average rank, our order is "
        f"{our_order}; the published order on the same datasets is {their_order}."
    )
    return Document([paragraph], {"distance": asdict(distance)})


def _order_by_average_rank(table: pd.DataFrame) -> str:
    """Return the methods from best to worst, as in `CA, LA = SSGA, GA`."""
    ranks = Scores(table).average_ranks
    places = [" = ".join(tied.index) for _, tied in ranks.groupby(ranks)]
    return ", ".join(places)


def _side_by_side(ours: Scores, theirs: Scores, protocol_text: str) -> Table:
    """Return a table with two rows for each dataset: ours, and then the paper's."""
    methods = list(ours.table.columns)
    published_cells = ranked_cells(theirs.select_methods(methods))
    rows: list[list[Cell]] = []
    for dataset, cells in ranked_cells(ours).items():
        rows.append([dataset, "ours", *cells])
        if dataset in published_cells:
            rows.append([dataset, "paper", *published_cells[dataset]])

    footer = []
    averages = score_table(ours).footer
    if averages:
        mean_row, rank_row = averages
        # "mean rank" is shorter than "average rank", so that all seven methods fit the terminal.
        footer = [["mean", "ours", *mean_row[1:]], ["mean rank", "ours", *rank_row[1:]]]
    title = (
        f"Our rerun of Table 3 ({protocol_text}) beside the figures published in the paper: "
        "Kendall tau, with its rank in the row in parentheses."
    )
    return Table(title, ["dataset", "from", *methods], rows, footer, keys=2)


def _distances_from_table3(ours: pd.DataFrame, theirs: pd.DataFrame) -> Document:
    """Return each method's distance from its published column, on all datasets and small ones."""
    rows: list[list[Cell]] = []
    data = {}
    for method in ours:
        on_all = table_distance(ours[[method]], theirs)
        if on_all is None:
            continue
        on_small = table_distance(ours.loc[small_datasets(ours.index), [method]], theirs)
        small_columns: list[Cell] = [on_small.cells, on_small.mean] if on_small else [0, None]
        rows.append(
            [method, on_all.cells, on_all.mean, *small_columns, on_all.largest, on_all.dataset]
        )
        data[method] = {"all": asdict(on_all), "small": asdict(on_small) if on_small else None}

    document = Document(data={"distance": data})
    if rows:
        title = (
            "Mean absolute difference from the published column, over all datasets that have a "
            "published figure, and over the small ones (under 1,000 rows)."
        )
        header = ["method", "datasets", "over all", "small datasets", "over small", "largest", "on"]
        document.add(Table(title, header, rows))
    return document


def _best_subgroups(ours: Scores, theirs: Scores) -> Document:
    their_best = find_subgroups(theirs)[:_N_SUBGROUPS_SHOWN]
    our_best = find_subgroups(ours)[:_N_SUBGROUPS_SHOWN]
    data = {
        "published": [asdict(subgroup) for subgroup in their_best],
        "ours": [asdict(subgroup) for subgroup in our_best],
    }
    document = Document(data={"subgroups": data})
    document.add(
        Heading("Where LA and CA rank best"),
        _describe_subgroups("the published ranks", their_best),
        _describe_subgroups("our ranks", our_best),
    )
    return document


def _describe_subgroups(whose_ranks: str, subgroups: list[Subgroup]) -> str:
    if not subgroups:
        return (
            f"On {whose_ranks} there is no subgroup: LA and CA rank alike on all the datasets run."
        )
    best, *others = subgroups
    runners_up = join_names(f"{other.condition} ({other.quality:.2f})" for other in others)
    return (
        f"On {whose_ranks}, the best subgroup is {best.condition}, with quality "
        f"{best.quality:.2f}. On its {count_phrase(len(best.datasets), 'dataset')} "
        f"({join_names(best.datasets)}), LA and CA have mean rank {best.mean_rank:.2f}, against "
        f"{best.overall_mean_rank:.2f} overall. Next: {runners_up}."
    )
