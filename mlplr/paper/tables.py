"""The paper's Tables 2 and 3, made from our results and held against the published ones."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from mlplr.analysis import published as literature
from mlplr.analysis.published import APPROACHES, BEST_APPROACHES, RIVALS, distance, small_datasets
from mlplr.analysis.scores import Scores, score_results
from mlplr.paper.subgroups import Subgroup, discover
from mlplr.report.comparison import ranked_cells, score_table, significance
from mlplr.report.document import Cell, Document, Heading, Number, Table
from mlplr.report.wording import counted, joined, protocol


def table2(results: pd.DataFrame, alphas: Sequence[float], missing: str | None) -> Document:
    """`missing` is a sentence on absent datasets, which stands above and below the table."""
    scores = score_results(results).only(APPROACHES)
    table = score_table(scores, f"Our run of the paper's Table 2: {protocol(results)}.")
    document = Document()
    document.add(missing, table, missing, *scores.notes)
    document.extend(_distance_from_table2(scores))
    document.extend(significance(scores, alphas))
    return document


def table3(
    results: pd.DataFrame, alphas: Sequence[float], missing: str | None, published: bool
) -> Document:
    """With `published`, the rivals' columns are quoted, as in the paper, and not ours."""
    theirs = literature.published("table3")
    scores = ours = score_results(results).only(list(theirs.columns))
    if published:
        ours = ours.only(BEST_APPROACHES)
        quoted = theirs[RIVALS].add_suffix(" (paper)")
        scores = replace(ours, table=ours.table.join(quoted))
        detail = f"CA and LA are ours ({protocol(results)}); the rest is published in the paper."
        table = score_table(scores, detail)
    else:
        table = _side_by_side(ours, Scores(theirs), protocol(results))
    document = Document()
    document.add(missing, table, missing, *scores.notes)
    document.extend(_distances_from_table3(ours.table, theirs))
    document.add(Heading("Tests on this table" if published else "Tests on our rerun"))
    document.extend(significance(scores, alphas))
    document.extend(_subgroups({"published": Scores(theirs), "ours": scores}))
    return document


def _distance_from_table2(scores: Scores) -> Document:
    theirs = literature.published("table2")
    if not (gap := distance(scores.table, theirs)):
        return Document()
    shared = scores.table.index.intersection(theirs.index)
    ours_order, their_order = (
        _order(Scores(table.loc[shared, scores.table.columns])) for table in (scores.table, theirs)
    )
    cell = gap.dataset, gap.method
    sentences = (
        f"Against the published table, over {counted(gap.cells, 'cell')}: mean absolute difference "
        f"{gap.mean:.3f}, r = {Number(gap.r)}. The largest difference is {gap.largest:.3f}, for "
        f"{gap.method} on {gap.dataset} (ours {scores.table.loc[cell]:.3f}, published "
        f"{theirs.loc[cell]:.3f}). By average rank, our order is {ours_order}; the published order "
        f"on the same datasets is {their_order}."
    )
    return Document([sentences], {"distance": asdict(gap)})


def _order(scores: Scores) -> str:
    ranks = scores.average_ranks
    return ", ".join(" = ".join(tied.index) for _, tied in ranks.groupby(ranks))


def _side_by_side(ours: Scores, theirs: Scores, how: str) -> Table:
    methods = list(ours.table.columns)
    quoted = ranked_cells(theirs.only(methods))
    rows: list[list[Cell]] = []
    for dataset, cells in ranked_cells(ours).items():
        rows.append([dataset, "ours", *cells])
        if dataset in quoted:
            rows.append([dataset, "paper", *quoted[dataset]])
    # These short labels let all seven methods fit the terminal side by side.
    averages = zip(("mean", "mean rank"), score_table(ours).footer, strict=False)
    footer = [[label, "ours", *row[1:]] for label, row in averages]
    title = (
        f"Our rerun of Table 3 ({how}) beside the figures published in the paper: Kendall tau, "
        "with its rank in the row in parentheses."
    )
    return Table(title, ["dataset", "from", *methods], rows, footer, keys=2)


def _distances_from_table3(ours: pd.DataFrame, theirs: pd.DataFrame) -> Document:
    rows: list[list[Cell]] = []
    data = {}
    for method in ours:
        if gap := distance(ours[[method]], theirs):
            small = distance(ours.loc[small_datasets(ours.index), [method]], theirs)
            on_small: list[Cell] = [small.cells, small.mean] if small else [0, None]
            rows.append([method, gap.cells, gap.mean, *on_small, gap.largest, gap.dataset])
            data[method] = {"all": asdict(gap), "small": asdict(small) if small else None}
    title = (
        "Mean absolute difference from the published column, over all datasets that have a "
        "published figure, and over the small ones (under 1,000 rows)."
    )
    header = ["method", "datasets", "over all", "small datasets", "over small", "largest", "on"]
    return Document([Table(title, header, rows)] if rows else [], {"distance": data})


def _subgroups(sources: dict[str, Scores]) -> Document:
    best = {source: discover(scores)[:3] for source, scores in sources.items()}
    data = {source: [asdict(subgroup) for subgroup in found] for source, found in best.items()}
    document = Document([Heading("Where LA and CA rank best")], {"subgroups": data})
    document.add(*(_subgroup_sentence(source, found) for source, found in best.items()))
    return document


def _subgroup_sentence(source: str, found: list[Subgroup]) -> str:
    ranks = "our ranks" if source == "ours" else "the published ranks"
    if not found:
        return f"On {ranks} there is no subgroup: LA and CA rank alike on all the datasets run."
    best, *others = found
    runners_up = joined(f"{other.condition} ({other.quality:.2f})" for other in others)
    return (
        f"On {ranks}, the best subgroup is {best.condition}, with quality {best.quality:.2f}. On "
        f"its {counted(len(best.datasets), 'dataset')} ({joined(best.datasets)}), LA and CA have "
        f"mean rank {best.mean_rank:.2f}, against {best.overall_mean_rank:.2f} overall. "
        f"Next: {runners_up}."
    )
