"""Find whether the lowest or the highest score of a third-party table is the best.

Higher is the default. Any sign of the opposite leads to a question: see `mlplr.questions`. A
`place` names the files in it.
"""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from mlplr.analysis.third_party_tables.columns import is_description, without_brackets, words_of
from mlplr.analysis.third_party_tables.layouts import Layout
from mlplr.analysis.third_party_tables.options import TableOptions
from mlplr.analysis.third_party_tables.questions import ask_whether_compared
from mlplr.analysis.third_party_tables.summaries import is_average_name
from mlplr.io.tables.durations import seconds_per
from mlplr.metrics.registry import is_cost
from mlplr.questions import ask

# A word in a metric's name which suggests that lower is better.
_LOSS_WORD = re.compile(
    r"""
    \w*(errors?|loss|losses) | err      # such as logloss
    | n?r?msl?e | [sw]?ma[ps]?e         # such as mse, rmsle, mae and smape
    | (run|wall|cpu)?times? | seconds | secs? | duration | latency
    | costs? | distance | regret | perplexity | ppl | wer | cer | brier | nll | deviance | crps
    | par | ranks? | fid                # par as in PAR10, a penalised runtime
    """,
    re.VERBOSE,
)
_DOWN_ARROW = re.compile("[↓⬇]")
_DIRECTIONS = {
    "--lower-is-better": "if the scores are errors, costs or ranks",
    "--higher-is-better": "if the highest score is the best",
}


def find_direction(
    records: pd.DataFrame,
    layouts: Sequence[Layout],
    options: TableOptions,
    place: str,
    all_datasets: Sequence[str],
) -> bool:
    """Return whether lower is better, and ask if the names suggest so for some or all datasets.

    `all_datasets` includes the summaries, since "Average WER" may be all that names the metric.
    """
    is_leaderboard = any(layout.is_leaderboard for layout in layouts)
    scored = records.dropna(subset="score")
    metric_by_dataset = scored.groupby("dataset", sort=False)["metric"].first().to_dict()
    loss_metrics = set(filter(_suggests_loss, set(metric_by_dataset.values())))
    loss_by_dataset = {}
    for dataset, metric in metric_by_dataset.items():
        if metric in loss_metrics:
            loss_by_dataset[dataset] = metric
        elif is_leaderboard and _is_loss_heading(dataset):
            loss_by_dataset[dataset] = dataset

    is_mixed = 0 < len(loss_by_dataset) < len(metric_by_dataset)
    if is_mixed and not options.datasets and not options.lower_is_better:
        finding = "named like a loss, unlike the other datasets"
        ask_whether_compared(place, "dataset", list(loss_by_dataset), finding)
        return False
    if options.lower_is_better is not None:
        return options.lower_is_better
    names = list(loss_by_dataset.values())
    if is_leaderboard:
        names.extend(filter(is_average_name, all_datasets))
    if _guess_lower_is_better(place, names):
        return True
    are_times = _are_times(scored, layouts)
    if are_times:
        ask(place, "the scores are times, which suggests a cost", _DIRECTIONS)
    return are_times


def ask_about_ranks(place: str, table: pd.DataFrame) -> None:
    """Ask for the direction if a table of shape (n_datasets, n_methods) holds only ranks."""
    n_datasets, n_methods = table.shape
    if n_datasets > 1 and n_methods > 2 and (table == table.rank(axis=1)).all(axis=None):
        ask(place, "the scores on every dataset look like ranks", _DIRECTIONS)


def _are_times(records: pd.DataFrame, layouts: Sequence[Layout]) -> bool:
    """Return whether any scores are durations, or have a unit of time."""
    columns = records[["file", "column"]].drop_duplicates().itertuples(index=False)
    return any(
        seconds_per(layouts[file].sheet.column_type(column).unit) for file, column in columns
    )


def _guess_lower_is_better(place: str, metrics: Collection[str]) -> bool:
    """Return whether a lower score seems better, and ask if only a metric's name suggests so."""
    if metrics and all(is_cost(metric) for metric in metrics):
        return True
    losses = [metric for metric in metrics if _suggests_loss(metric)]
    if losses:
        ask(place, f"the name {losses[0]!r} suggests a loss", _DIRECTIONS)
    return bool(losses)


def _suggests_loss(name: str) -> bool:
    """Return whether a metric's name, such as `rmse` or `FID ↓`, suggests that lower is better."""
    if is_cost(name) or _DOWN_ARROW.search(name):
        return True
    words = words_of(name)
    is_negated = "neg" in words or "negative" in words  # as in neg_mean_squared_error
    return not is_negated and any(_LOSS_WORD.fullmatch(word) for word in words)


def _is_loss_heading(name: str) -> bool:
    """Return whether a leaderboard's column is named like `Latency (s)`, but not `Time series`."""
    if _DOWN_ARROW.search(name):
        return True
    words = words_of(without_brackets(name))
    return not is_description(name) and _suggests_loss(name) and _suggests_loss("".join(words[-1:]))
