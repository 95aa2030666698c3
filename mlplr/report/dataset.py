"""The description of a dataset that `mlplr inspect` prints, in which a misread file stands out."""

from collections.abc import Sequence
from dataclasses import asdict
from textwrap import shorten

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, overflow_scale, safe_mean
from mlplr._names import format_names
from mlplr.datasets.dataset import Dataset
from mlplr.questions import Question
from mlplr.rankings.notation import write_rankings
from mlplr.report.consensus import consensus_ranking, mean_borda_votes
from mlplr.report.document import Document, Number, Row, Table

_N_FIRST_RANKINGS = 5
_N_CATEGORIES_SHOWN = 5
_MAX_RANKING_LENGTH = 72  # in characters
_MAX_SUMMARY_LENGTH = 41  # of the text in the column `values`


def describe(
    dataset: Dataset, roles: list[tuple[str, str]] | None, questions: Sequence[Question]
) -> Document:
    """Return a dataset's size, columns, first rankings, labels and consensus ranking.

    `roles` has the name and the role of each column in the dataset's file, if it came from one.
    `questions` are the ambiguities that were found in that file.
    CSV and JSON call a feature an `attribute`, and a missing value or unobserved label a `gap`.
    """
    y = dataset.y
    label_names = dataset.label_names
    n_rows, n_labels = y.shape
    X = pd.DataFrame(dataset.X).set_axis(dataset.feature_names, axis=1)
    schema = dataset.schema
    dates = schema.date_formats.keys() - schema.units.keys()  # A duration has both.
    roles = roles or [(name, "attribute") for name in dataset.feature_names]

    n_observed = np.isfinite(y).sum(axis=1)
    # Positions skip no number (1, 1, 2), so with a tie the last is below the number of labels.
    last_positions = np.fmax.reduce(y, axis=1)
    n_with_ties = int((last_positions < n_observed).sum())
    n_incomplete = int((n_observed < n_labels).sum())
    votes = mean_borda_votes(y)
    [consensus] = write_rankings(consensus_ranking(y, votes), label_names)
    first_rankings = write_rankings(y[:_N_FIRST_RANKINGS], label_names)

    document = Document(
        data={
            "name": dataset.name,
            "rows": n_rows,
            "attributes": dataset.feature_names,
            "labels": label_names,
            "label_features": list(pd.DataFrame(dataset.label_features)),
            "id": dataset.id_name,
            "columns": [{"name": name, "role": role} for name, role in roles],
            "first_rankings": first_rankings,
            "rows_with_ties": n_with_ties,
            "rows_with_gaps": n_incomplete,
            "consensus": consensus,
            "split": dataset.split,
            "questions": [asdict(question) for question in questions],
            "split_questions": [asdict(question) for question in dataset.split_questions],
        }
    )
    n_features = X.shape[1]
    feature_word = "feature" if n_features == 1 else "features"
    document.add(
        f"{dataset.name}: {n_rows} rows, {n_features} {feature_word}, {n_labels} labels. "
        f"Rankings with ties: {n_with_ties}. Rankings with unobserved labels: {n_incomplete}.",
        _columns_table(X, roles, dates),
    )
    if dataset.label_features is not None:
        document.add(_label_features_table(dataset.label_features))
    document.add(
        _first_rankings_table(dataset, first_rankings),
        _labels_table(y, label_names, votes),
        f"Consensus: {consensus}",
    )
    document.extend(_single_and_virtual_best(dataset))
    return document


def _columns_table(X: pd.DataFrame, roles: list[tuple[str, str]], dates: set[str]) -> Table:
    rows: list[Row] = []
    for name, role in roles:
        if name in X.columns:
            rows.append([name, role, *_describe_feature(X[name], is_date=name in dates)])
        else:
            rows.append([name, role, None, ""])
    return Table("Columns", ["column", "role", "gaps", "values"], rows)


def _label_features_table(features: pd.DataFrame) -> Table:
    rows: list[Row] = [[name, *_describe_feature(values)] for name, values in features.items()]
    return Table("Label features", ["label feature", "gaps", "values"], rows)


def _describe_feature(column: pd.Series, *, is_date: bool = False) -> tuple[int, str]:
    """Return the number of missing values, and a summary of the others."""
    values = column.dropna()
    summary = _summarise_dates(values) if is_date and len(values) else _summarise_values(values)
    return len(column) - len(values), shorten(summary, _MAX_SUMMARY_LENGTH, placeholder="...")


def _summarise_dates(seconds: pd.Series) -> str:
    """Return the first and the last day, which show whether day and month were read rightly."""
    first, last = np.array([seconds.min(), seconds.max()], np.int64).astype("datetime64[s]")
    return f"{np.datetime_as_string(first, 'D')} to {np.datetime_as_string(last, 'D')}"


def _summarise_values(values: pd.Series) -> str:
    """Return a feature's only value, its range, or its commonest categories."""
    if values.empty:
        return "none"
    if values.nunique() == 1:
        return f"always {values.iloc[0]}"
    if values.dtype.kind == "f":
        return f"{values.min():.4g} to {values.max():.4g}"
    commonest = format_names(values.value_counts().index, _N_CATEGORIES_SHOWN)
    return f"{values.nunique()} categories: {commonest}"


def _first_rankings_table(dataset: Dataset, rankings: list[str]) -> Table:
    rows: list[Row] = []
    for index, ranking in enumerate(rankings):
        row_id = dataset.ids[index] if dataset.ids else str(index + 1)
        rows.append([row_id, _truncate(ranking, _MAX_RANKING_LENGTH)])
    return Table("First rankings, best first", [dataset.id_name or "row", "ranking"], rows)


def _truncate(text: str, max_length: int) -> str:
    if len(text) <= max_length:
        return text
    return text[: max_length - len("...")] + "..."


def _labels_table(y: Floats, label_names: list[str], votes: Floats) -> Table:
    """Return a row for each label, sorted by the mean Borda `votes`, of shape (n_labels,)."""
    n_ranked = np.isfinite(y).sum(axis=0)
    n_first = (y == 1).sum(axis=0)
    mean_positions = len(label_names) + 1 - votes
    rows: list[Row] = []
    for label in np.argsort(-votes, kind="stable"):
        position = Number(mean_positions[label], ".2f")
        rows.append([label_names[label], int(n_ranked[label]), int(n_first[label]), position])
    return Table("Labels", ["label", "rows ranked", "rows first", "mean position"], rows)


def _single_and_virtual_best(dataset: Dataset) -> Document:
    """Say how much better each row's best label is than the one label that is best on average."""
    if dataset.scores is None:
        return Document()
    # Costs were negated on reading, so that higher is better. `sign` gives back the file's units.
    scale = overflow_scale(dataset.scores)
    scores = pd.DataFrame(dataset.scores / scale)
    sign = -1 if dataset.low_is_best else 1
    label_means = scores.mean() * scale
    best_of_each_row = scores.max(axis=1) * scale
    best_label = dataset.label_names[label_means.idxmax()]
    single_best = sign * label_means.max()
    virtual_best = sign * safe_mean(best_of_each_row.dropna().to_numpy())

    document = Document()
    document.data["single_best"] = {"label": best_label, "mean": single_best}
    document.data["virtual_best"] = virtual_best
    score_name = "PAR10" if dataset.cutoff else "score"
    better_end = "lower" if dataset.low_is_best else "higher"
    document.add(
        f"The single best label, {best_label}, has a mean {score_name} of {single_best:.6g} "
        f"({better_end} is better). The best of each row would give {virtual_best:.6g}."
    )
    if dataset.cutoff:  # the time limit of an ASlib scenario, where PAR10 is a penalised runtime
        shortest_runtimes = -best_of_each_row
        n_unsolved = (shortest_runtimes >= dataset.cutoff).sum()
        feature_cost = "nothing"
        if dataset.feature_costs is not None:
            feature_cost = f"{dataset.feature_costs.mean():.4g} on average"
        text = (
            f"The cutoff is {dataset.cutoff:g}, and {n_unsolved} instances are solved by none. The "
            f"features cost {feature_cost}."
        )
        if dataset.presolved is not None and dataset.presolved.any():
            text += f" Computing them presolves {dataset.presolved.sum()} instances."
        if dataset.folds is not None:
            text += f" The scenario has {len(set(dataset.folds))} folds of its own."
        document.add(text)
    return document
