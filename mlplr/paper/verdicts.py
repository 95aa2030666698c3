"""The report of `mlplr check-claims`: whether each claim holds, and how close our scores are.

The claims and tables are those of Ribeiro et al. (2012), whose *approaches* are six MLPs. A *cell*
is one method's score on one dataset, and a *repeat* is one round of repeated cross-validation.
"""

from dataclasses import asdict

import pandas as pd

from mlplr.analysis.baselines import not_above_constant
from mlplr.analysis.published import APPROACHES, published_table
from mlplr.analysis.scores import Scores, score_results
from mlplr.paper.claims import Finding, Verdict, check_claims
from mlplr.paper.curves import epoch_curves
from mlplr.paper.distance import ranges_over_repeats, table_distance
from mlplr.report.document import Block, Cell, Document, Heading, Table
from mlplr.report.wording import count_phrase, join_names, protocol_phrase

_OUTCOMES = {True: "holds", False: "fails", None: "not checked"}


def claims_report(
    results: pd.DataFrame, epoch_results: pd.DataFrame, rival_results: pd.DataFrame
) -> Document:
    """Return the report on the paper's claims.

    `results` has repeats of Table 2's approaches and of the constant baseline, `epoch_results`
    has the learning curves of Figure 1b, and `rival_results` has one run of Table 3's rivals.
    """
    verdicts = check_claims(results, epoch_curves(epoch_results), rival_results)
    scores = score_results(results)
    document = Document(data={"claims": [asdict(verdict) for verdict in verdicts]})
    title = (
        "Each claim on the published figures, on our mean scores, and on each of our repeats "
        f"alone: {count_phrase(len(scores.table), 'dataset')}, {protocol_phrase(results)}. Every "
        "repeat is compared with the same run of the rivals."
    )
    rows = [_summary_row(verdict) for verdict in verdicts]
    document.add(Table(title, ["claim", "published", "our mean", "holds in"], rows), *scores.notes)
    has_all_datasets = published_table("table1").index.isin(scores.complete_datasets).all()
    if not has_all_datasets:
        document.add(
            "Not all of the paper's datasets were run. On fewer, the tests find fewer differences, "
            "so our outcomes neither confirm nor refute the paper."
        )
    for verdict in verdicts:
        document.add(*_claim_section(verdict))
    document.add(Heading("Distance from Table 2"), _distances_of_repeats(results))
    document.add(Heading("Published cells outside our spread"), _cells_outside_our_range(results))
    document.add(Heading("Against the constant ranking"), _failures_against_constant(scores))
    return document


def _summary_row(verdict: Verdict) -> list[Cell]:
    return [
        verdict.claim,
        _OUTCOMES[verdict.published.holds],
        _OUTCOMES[verdict.ours.holds],
        _describe_repeats(verdict),
    ]


def _claim_section(verdict: Verdict) -> list[Block]:
    return [
        Heading(verdict.claim),
        f"Criterion: {verdict.criterion}.",
        f"Published: {_describe_finding(verdict.published)}.",
        f"Our mean scores: {_describe_finding(verdict.ours)}. "
        f"The claim holds in {_describe_repeats(verdict)}.",
    ]


def _describe_repeats(verdict: Verdict) -> str:
    return f"{verdict.repeats_holding} of {count_phrase(verdict.repeats, 'repeat')}"


def _describe_finding(finding: Finding) -> str:
    return f"{finding.evidence} ({_OUTCOMES[finding.holds]})"


def _distances_of_repeats(results: pd.DataFrame) -> Block:
    """Return the lowest, median and highest distance of a single repeat from Table 2."""
    approach_results = results[results["method"].isin(APPROACHES)]
    distances = []
    for _, repeat_results in approach_results.groupby("repeat"):
        distance = table_distance(score_results(repeat_results).table, published_table("table2"))
        if distance is not None:
            distances.append((distance.mean, distance.r, distance.largest))
    measures = ["mean absolute difference", "r", "largest difference"]
    summary = pd.DataFrame(distances, columns=measures).agg(["min", "median", "max"]).T
    title = "How far a single repeat lies from the published table."
    return Table(title, ["measure", "lowest", "median", "highest"], list(summary.itertuples()))


def _cells_outside_our_range(results: pd.DataFrame) -> Block:
    """Return the cells of Table 2 whose published tau lies outside the range of our repeats."""
    cells = ranges_over_repeats(results)
    if cells.empty:
        return "A spread takes at least two repeats on one of the paper's datasets."
    outside = cells.loc[cells["outside"], ["published", "min", "mean", "max"]]
    # A further run falls outside the range of n others with probability 2 / (n + 1).
    n_expected = (2 / (cells["count"] + 1)).sum()
    title = (
        f"Of {len(cells)} cells of Table 2, {len(outside)} have a published figure outside the "
        f"range of our repeats. If the paper's run were one more repeat of ours, about "
        f"{n_expected:.0f} would."
    )
    if outside.empty:
        return title
    header = ["dataset", "method", "published", "our lowest", "our mean", "our highest"]
    return Table(title, header, outside.reset_index().to_numpy().tolist(), keys=2)


def _failures_against_constant(scores: Scores) -> Block:
    """Return the datasets on which each approach does no better than the constant baseline."""
    if "constant" not in scores.table:
        return "The constant ranking was not run."
    failures = not_above_constant(scores)
    if not failures:
        return "Every approach beats the constant ranking on every dataset."
    rows: list[list[Cell]] = [
        [method, f"{len(datasets)} of {len(scores.table)}: {join_names(datasets)}"]
        for method, datasets in failures.items()
    ]
    title = "Where an approach's mean tau is no higher than that of the constant ranking."
    return Table(title, ["approach", "datasets"], rows)
