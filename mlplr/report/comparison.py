"""The comparison of methods that `stats` and `report` show: the score table, then the tests.

The tests themselves are worded in `several_datasets` and `single_dataset`. A dataset is complete
if it has a score for every method, and only complete datasets are tested. A method's *drop rate* is
the share of training labels that it removes (`drop_labels`). Each rate is compared separately.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlplr.analysis.scores import Scores
from mlplr.analysis.significance import Comparison, can_compare
from mlplr.analysis.source import ScoreSource
from mlplr.errors import InputError
from mlplr.report.document import PLUS_MINUS, Cell, Document, Heading, Number, Table
from mlplr.report.several_datasets import several_dataset_tests
from mlplr.report.single_dataset import single_dataset_tests
from mlplr.report.wins import wins_table
from mlplr.report.wording import (
    count_phrase,
    direction,
    join_names,
    metric_name,
    number_spec,
    protocol_phrase,
)
from mlplr.results.method_names import split_method_name


@dataclass(frozen=True)
class ComparisonOptions:
    """The options of `stats` and `report` that shape the tables and the tests."""

    alphas: Sequence[float]  # the significance levels
    post_hoc: str = "nemenyi"  # or "wilcoxon"
    control: str | None = None  # a method to test each other one against
    sd: bool = False  # whether to show standard deviations
    wins: bool = False  # whether to count wins, ties and losses


def scores_section(source: ScoreSource, options: ComparisonOptions) -> Document:
    """Return the score table and its notes."""
    scores = source.aliased_scores
    detail = ""
    if source.results is not None:
        detail = f"Means over {protocol_phrase(source.results)}."
    if not options.sd:
        return Document([score_table(scores, detail), *scores.notes])
    if scores.sd is None or not scores.sd.count().any():
        raise InputError(f"{scores.metric} has one value for each cell, and no spread: drop --sd")
    detail += f" The standard deviation over folds or runs follows the {PLUS_MINUS}."
    data = {"sd": scores.sd.reindex_like(scores.table).to_dict("index")}
    return Document([score_table(scores, detail, sd=True), *scores.notes], data)


def score_table(scores: Scores, detail: str = "", *, sd: bool = False) -> Table:
    """Return a table of datasets by methods, with ranks, and with the averages in its footer.

    This is the layout of the tables of Ribeiro et al. (2012). `detail` ends the title.
    """
    table = scores.table
    n_datasets, n_methods = table.shape
    n_complete = len(scores.complete_datasets)
    title = (
        f"{count_phrase(n_methods, 'method')}, {count_phrase(n_datasets, 'dataset')}: "
        f"{metric_name(scores.metric)} ({direction(scores)}), with its rank in parentheses."
    )
    if len(scores.by_drop_rate) > 1:
        title += " Each rate of dropped labels is ranked apart."
    rows = [[dataset, *cells] for dataset, cells in ranked_cells(scores, sd=sd).items()]
    footer: list[list[Cell]] = []
    if n_complete > 1:
        if n_complete < n_datasets:
            title += f" The averages are over the {n_complete} complete rows."
        spec = number_spec(scores)
        means = [Number(mean, spec) for mean in table.dropna().mean()]
        average_ranks = [Number(rank, ".4f") for rank in scores.average_ranks[table.columns]]
        footer = [["mean", *means], ["average rank", *average_ranks]]
    return Table(f"{title} {detail}".strip(), ["dataset", *table.columns], rows, footer)


def ranked_cells(scores: Scores, *, sd: bool = False) -> dict[str, list[Cell]]:
    """Return each dataset's table cells: a score, its rank, and with `sd` a standard deviation."""
    spec = number_spec(scores)
    ranks = scores.ranks
    is_best = _is_best_at_drop_rate(scores, ranks)
    sds = scores.sd if sd and scores.sd is not None else pd.DataFrame()
    # Four arrays of shape (n_datasets, n_methods), in the same order.
    arrays = [frame.reindex_like(ranks).to_numpy() for frame in (scores.table, ranks, is_best, sds)]
    cells: dict[str, list[Cell]] = {}
    for dataset, *rows in zip(scores.table.index, *arrays, strict=True):
        cells[dataset] = [
            Number(score, spec, rank=rank, best=bool(best), sd=deviation)
            for score, rank, best, deviation in zip(*rows, strict=True)
        ]
    return cells


def _is_best_at_drop_rate(scores: Scores, ranks: pd.DataFrame) -> pd.DataFrame:
    """Return a mask of each dataset's best methods at each drop rate."""
    masks = []
    for group in scores.by_drop_rate.values():
        group_ranks = ranks[group.table.columns]
        masks.append(group_ranks.eq(group_ranks.min(axis=1), axis=0))
    return pd.concat(masks, axis=1)


def tests_section(scores: Scores, options: ComparisonOptions) -> Document:
    """Return the significance tests, separately for each drop rate.

    In JSON, the first rate's results are at the top level, and those of all are under `rates`.
    """
    document = Document()
    data_by_rate = {}
    for rate, group in scores.by_drop_rate.items():
        control = _control_at_drop_rate(options.control, group)
        tests = significance_tests(group, options.alphas, options.post_hoc, control)
        if options.wins:
            tests.extend(wins_table(group, control))
        if rate is not None:
            document.add(Heading(f"With {100 * rate:g}% of the training labels dropped"))
        document.add(*tests.blocks)
        data_by_rate[rate] = tests.data
    first_rate = next(iter(data_by_rate))
    document.data = dict(data_by_rate[first_rate])
    if len(data_by_rate) > 1:
        rates = [{"drop_labels": rate} | data for rate, data in data_by_rate.items()]
        document.data |= {"scores": scores.table.to_dict("index"), "rates": rates}
    return document


def _control_at_drop_rate(control: str | None, group: Scores) -> str | None:
    """Return the method in `group` that differs from the control at most in its drop rate."""
    if control is None or control in group.table.columns:
        return control
    for method in group.table.columns:
        if _without_drop_rate(method) == _without_drop_rate(control):
            return str(method)
    return None


def _without_drop_rate(method: str) -> tuple[str, dict[str, Any]]:
    base, settings = split_method_name(method)
    settings.pop("drop_labels", None)
    return base, settings


def significance_tests(
    scores: Scores, alphas: Sequence[float], post_hoc: str = "nemenyi", control: str | None = None
) -> Document:
    """Return the tests that suit the number of complete datasets, at each significance level."""
    document = Document(data=_summary_data(scores))
    document.add(_incomplete_datasets_note(scores))
    if len(scores.table.columns) < 2:
        document.add("There is no test: it takes at least two methods to compare.")
    elif can_compare(scores):
        document.extend(several_dataset_tests(Comparison(scores, post_hoc), alphas, control))
    elif len(scores.complete_datasets) == 1:
        document.extend(single_dataset_tests(scores, alphas, control))
    else:
        document.add(
            "There is no test: no dataset has every method. Choose the methods with --method."
        )
    return document


def _summary_data(scores: Scores) -> dict[str, Any]:
    """Return the keys that JSON always has. A test fills in those that are None here."""
    return {
        "metric": scores.metric,
        "lower_is_better": scores.lower_is_better,
        "scores": scores.table.to_dict("index"),
        "left_out": list(scores.table.index.drop(scores.complete_datasets)),
        "average_ranks": scores.average_ranks,
        "friedman": None,
        "critical_difference": None,
        "groups": None,
    }


def _incomplete_datasets_note(scores: Scores) -> str | None:
    is_missing = scores.table.isna().drop(scores.complete_datasets)
    if is_missing.empty:
        return None
    phrases = []
    for dataset, row in is_missing.iterrows():
        missing_methods = row.index[row]
        phrases.append(f"{dataset} (no {join_names(missing_methods, max_names=4)})")
    datasets = count_phrase(len(phrases), "dataset")
    return f"The tests leave out {datasets} for missing cells: {join_names(phrases)}."
