"""What a dataset holds, laid out so that a misread file shows."""

from collections.abc import Sequence
from dataclasses import asdict
from textwrap import shorten

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, in_blocks
from mlplr.datasets.dataset import Dataset
from mlplr.errors import format_names
from mlplr.questions import Question
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.notation import write_rankings
from mlplr.rankings.positions import scores_to_ranks
from mlplr.report.document import Document, Number, Row, Table

FIRST_ROWS = 5
WIDEST = 72


def describe(
    dataset: Dataset, roles: list[tuple[str, str]] | None = None, questions: Sequence[Question] = ()
) -> Document:
    """`roles` has the name and role of each column in the dataset's file, if it came from one."""
    y, names = dataset.y, dataset.label_names
    X = pd.DataFrame(dataset.X).set_axis(dataset.feature_names, axis=1)
    roles = roles or [(name, "attribute") for name in dataset.feature_names]
    observed = np.isfinite(y).sum(axis=1)
    tied, incomplete = (np.fmax.reduce(y, axis=1) < observed).sum(), (observed < len(names)).sum()
    votes = in_blocks(lambda rows: borda_votes(rows).sum(axis=0, keepdims=True), y).sum(0) / len(y)
    [consensus] = write_rankings(_consensus(y, votes), names)
    first = write_rankings(y[:FIRST_ROWS], names)
    ids = dataset.ids or [str(row + 1) for row in range(len(first))]
    document = Document(
        data={
            "name": dataset.name,
            "rows": len(y),
            "attributes": dataset.feature_names,
            "labels": names,
            "id": dataset.id_name,
            "columns": [{"name": name, "role": role} for name, role in roles],
            "first_rankings": first,
            "rows_with_ties": int(tied),
            "rows_with_gaps": int(incomplete),
            "consensus": consensus,
            "split": dataset.split,
            "questions": list(map(asdict, questions)),
            "split_questions": list(map(asdict, dataset.split_questions)),
        }
    )
    document.add(
        f"{dataset.name}: {len(y)} rows, {X.shape[1]} attributes, {len(names)} labels. "
        f"Rankings with ties: {tied}. Rankings with unobserved labels: {incomplete}.",
        Table("Columns", ["column", "role", "gaps", "values"], [_column(X, *r) for r in roles]),
        Table(
            "First rankings, best first",
            [dataset.id_name or "row", "ranking"],
            [[name, _cut(ranking)] for name, ranking in zip(ids, first, strict=False)],
        ),
        _labels(y, names, votes),
        f"Consensus: {consensus}",
    )
    document.extend(_picking(dataset))
    return document


def _consensus(y: Floats, votes: Floats) -> Floats:
    """By Borda votes. With gaps those say little, so the majority of each pair comes first."""
    votes = votes.round(9)  # Or the order of summation would split a tie.
    if np.isfinite(y).all():
        return np.asarray(scores_to_ranks([votes]))
    from scipy.sparse.csgraph import connected_components

    meetings = (y[np.isfinite(y[:, label])] for label in range(y.shape[1]))
    wins = np.array([(rows[:, [label]] < rows).sum(axis=0) for label, rows in enumerate(meetings)])
    cycle = connected_components(wins > wins.T, connection="strong")[1]
    beats = (wins > wins.T) & (cycle[:, None] != cycle)
    positions = np.full(len(votes), np.nan)
    while (left := np.isnan(positions)).any():
        free = left & ~beats[left].any(axis=0)
        positions[free & (votes == votes[free].max())] = np.sum(~left) + 1
    return positions[None]


def _column(X: pd.DataFrame, name: str, role: str) -> Row:
    if name not in X:
        return [name, role, None, ""]
    values = X[name].dropna()
    if values.nunique() < 2:
        summary = f"always {values.iloc[0]}" if len(values) else "none"
    elif values.dtype.kind == "f":
        summary = f"{values.min():.4g} to {values.max():.4g}"
    else:
        summary = f"{values.nunique()} kinds: {format_names(values.value_counts().index, most=5)}"
    return [name, role, len(X) - len(values), shorten(summary, 36, placeholder="...")]


def _labels(y: Floats, names: list[str], votes: Floats) -> Table:
    observed, first = np.isfinite(y).sum(axis=0), (y == 1).sum(axis=0)
    rows: list[Row] = [
        [names[j], int(observed[j]), int(first[j]), Number(len(names) + 1 - votes[j], ".2f")]
        for j in np.argsort(-votes, kind="stable")
    ]
    return Table("Labels", ["label", "rows ranked", "rows first", "mean position"], rows)


def _cut(text: str) -> str:
    return text if len(text) <= WIDEST else text[: WIDEST - 3] + "..."


def _picking(dataset: Dataset) -> Document:
    """What there is to gain by picking a label for each row."""
    if dataset.scores is None:
        return Document()
    sign, scores = -1 if dataset.low_is_best else 1, pd.DataFrame(dataset.scores)
    single, virtual = sign * scores.mean().max(), sign * scores.max(axis=1).mean()
    name = dataset.label_names[scores.mean().idxmax()]
    figures = {"single_best": {"label": name, "mean": single}, "virtual_best": virtual}
    document = Document(data=figures)
    document.add(
        f"The single best label, {name}, has a mean {'PAR10' if dataset.cutoff else 'score'} of "
        f"{single:.6g} ({'lower' if dataset.low_is_best else 'higher'} is better). The best of "
        f"each row would give {virtual:.6g}."
    )
    if dataset.cutoff:
        unsolved = (-scores.max(axis=1) >= dataset.cutoff).sum()
        costs = dataset.feature_costs
        document.add(
            f"The cutoff is {dataset.cutoff:g}, and {unsolved} instances are solved by none. The "
            f"features cost {'nothing' if costs is None else f'{costs.mean():.4g} on average'}. "
            f"The scenario has {len(set(dataset.folds))} folds of its own."
        )
    return document
