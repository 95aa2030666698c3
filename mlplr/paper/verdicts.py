"""The paper's claims, held against the published figures and against ours."""

from dataclasses import asdict

import pandas as pd

from mlplr.analysis.published import APPROACHES, distance, published
from mlplr.analysis.scores import Scores, not_above_constant, score_results
from mlplr.paper.claims import Finding, Verdict, check_claims, outside_spread
from mlplr.paper.curves import epoch_curves
from mlplr.report.document import Block, Cell, Document, Heading, Table
from mlplr.report.wording import counted, joined, protocol

_OUTCOMES = {True: "holds", False: "fails", None: "not checked"}


def claims(results: pd.DataFrame, curves: pd.DataFrame, rivals: pd.DataFrame) -> Document:
    """From repeats of Table 2 with the constant ranking, Figure 1b's rows, and the rivals' rows."""
    verdicts = check_claims(results, epoch_curves(curves), rivals)
    scores = score_results(results)
    document = Document(data={"claims": [asdict(verdict) for verdict in verdicts]})
    title = (
        "Each claim on the published figures, on our mean scores, and on each of our repeats "
        f"alone: {counted(len(scores.table), 'dataset')}, {protocol(results)}. Every repeat meets "
        "the same run of the rivals."
    )
    rows = [
        [one.claim, _OUTCOMES[one.published.holds], _OUTCOMES[one.ours.holds], _share(one)]
        for one in verdicts
    ]
    document.add(Table(title, ["claim", "published", "our mean", "holds in"], rows), *scores.notes)
    if not published("table1").index.isin(scores.complete).all():
        document.add(
            "Not all of the paper's datasets were run. On fewer, the tests find fewer differences, "
            "so our outcomes neither confirm nor refute the paper."
        )
    for verdict in verdicts:
        document.add(*_details(verdict))
    document.add(Heading("Distance from Table 2"), _fidelity(results))
    document.add(Heading("Published cells outside our spread"), _spread(results))
    document.add(Heading("Against the constant ranking"), _constant(scores))
    return document


def _share(verdict: Verdict) -> str:
    return f"{verdict.repeats_holding} of {counted(verdict.repeats, 'repeat')}"


def _details(verdict: Verdict) -> list[Block]:
    def said(finding: Finding) -> str:
        return f"{finding.evidence} ({_OUTCOMES[finding.holds]})"

    return [
        Heading(verdict.claim),
        f"Criterion: {verdict.criterion}.",
        f"Published: {said(verdict.published)}.",
        f"Our mean scores: {said(verdict.ours)}. The claim holds in {_share(verdict)}.",
    ]


def _fidelity(results: pd.DataFrame) -> Block:
    rows = []
    for _, repeat in results[results["method"].isin(APPROACHES)].groupby("repeat"):
        table = score_results(repeat).table
        if gap := distance(table, published("table2")):
            rows.append((gap.mean, gap.r, gap.largest))
    names = ["mean absolute difference", "r", "largest difference"]
    spread = pd.DataFrame(rows, columns=names).agg(["min", "median", "max"]).T
    title = "How far a single repeat lies from the published table."
    return Table(title, ["measure", "lowest", "median", "highest"], list(spread.itertuples()))


def _spread(results: pd.DataFrame) -> Block:
    cells = outside_spread(results)
    if cells.empty:
        return "A spread takes at least two repeats on one of the paper's datasets."
    outside = cells.loc[cells["outside"], ["published", "min", "mean", "max"]]
    # A further run falls outside the range of n others with probability 2 / (n + 1).
    expected = (2 / (cells["count"] + 1)).sum()
    title = (
        f"Of {len(cells)} cells of Table 2, {len(outside)} have a published figure outside the "
        f"range of our repeats. Were the paper's run one more of ours, about {expected:.0f} would."
    )
    if outside.empty:
        return title
    header = ["dataset", "method", "published", "our lowest", "our mean", "our highest"]
    return Table(title, header, outside.reset_index().to_numpy().tolist(), keys=2)


def _constant(scores: Scores) -> Block:
    if "constant" not in scores.table:
        return "The constant ranking was not run."
    if not (failures := not_above_constant(scores)):
        return "Every approach beats the constant ranking on every dataset."
    rows: list[list[Cell]] = [
        [method, f"{len(datasets)} of {len(scores.table)}: {joined(datasets)}"]
        for method, datasets in failures.items()
    ]
    title = "Where an approach's mean tau is no higher than that of the constant ranking."
    return Table(title, ["approach", "datasets"], rows)
