"""Detect ambiguities in a third-party table of scores that could change the result.

`ask` is not interactive: it leads to an error that lists the flags which resolve the ambiguity
(see `mlplr.questions`). A `place` names the file in that error.
"""

import re
import shlex
from collections.abc import Collection, Iterable

import pandas as pd

from mlplr._names import format_names
from mlplr.io.tables import Sheet
from mlplr.io.tables.header import spread_column_names
from mlplr.metrics.registry import is_cost
from mlplr.questions import ask

# A word in a metric's name which suggests that lower is better.
_LOSS_WORD = re.compile(
    r"""
    \w*(errors?|loss|losses) | err      # such as logloss
    | n?r?msl?e | [sw]?ma[ps]?e         # such as mse, rmsle, mae and smape
    | (run|wall|cpu)?times? | seconds | secs? | duration | latency
    | costs? | distance | regret | perplexity | wer | cer | brier | nll | deviance | crps
    | par | ranks? | fid                # par as in PAR10, a penalised runtime
    """,
    re.VERBOSE,
)
# A cell which says that its run failed.
_FAILURE_VALUE = re.compile(
    r"crash\w*|fail\w*|(time|timed|mem|memory)[ _-]?out|error|abort\w*|killed|oom|diverged|unsolved"
)
# A word in the name of a column that says how each run ended.
_STATUS_WORD = re.compile(r"(run)?status|success\w*|solved|converged|failed|crashed|timeout")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")

# A last row this close to the mean of the others, in standard deviations, is taken for that mean.
_MEAN_TOLERANCE = 0.02
# A column this many times as large as the typical one may hold something else, such as row counts.
_MAX_MAGNITUDE_RATIO = 100


def guess_lower_is_better(place: str, metric: str) -> bool:
    """Return whether a lower score seems better, and ask if only the metric's name suggests so."""
    if is_cost(metric):
        return True
    words = _words(metric)
    suggests_loss = any(_LOSS_WORD.fullmatch(word) for word in words)
    is_negated = "neg" in words or "negative" in words  # as in neg_mean_squared_error
    if is_negated or not suggests_loss:
        return False
    ask(
        f"{place}, column {metric!r}",
        "the name suggests a loss",
        {
            "--lower-is-better": "if the scores are errors or costs",
            "--higher-is-better": "if the highest score is the best",
        },
    )
    return True


def ask_about_failed_runs(
    sheet: Sheet, records: pd.DataFrame, name_columns: Collection[int], lower_is_better: bool
) -> None:
    """Ask about each text column which may say that a run with a good score failed.

    `sheet` is the file's table, with a row for each run, and `records` has each row's `dataset` and
    `score`. `name_columns` are the columns of datasets and methods.
    """
    scored = records.dropna(subset="score")
    signed_scores = -scored["score"] if lower_is_better else scored["score"]
    for column, name in enumerate(sheet.names):
        if column in name_columns or sheet.is_numeric(column):
            continue
        status = pd.Series(sheet.text(column))[scored.index]
        values = list(status.unique())
        failure_values = [value for value in values if _FAILURE_VALUE.fullmatch(value.casefold())]
        if failure_values:
            # A failed run does no harm if it already has the worst score on its dataset.
            is_failed = status.isin(failure_values)
            successes = signed_scores.where(~is_failed)
            worst_success = successes.groupby(scored["dataset"]).transform("min")
            is_suspect = (is_failed & (signed_scores > worst_success)).any()
        else:
            is_named_as_status = any(_STATUS_WORD.fullmatch(word) for word in _words(name))
            is_suspect = is_named_as_status and len(values) > 1
        if is_suspect:
            ask(
                sheet.place(column=column),
                f"it holds {format_names(map(repr, values), limit=4)}, so a run that failed may "
                "beat one that did not",
                {
                    _ignore_flag([name]): "if every score counts as it stands",
                    "correct the file": "if a failed run should get a bad score, or none",
                },
            )


def ask_about_non_methods(place: str, table: pd.DataFrame, lower_is_better: bool) -> None:
    """Ask about columns that look like standard deviations or sizes rather than methods.

    `table` has shape (n_datasets, n_methods).
    """
    sd_columns = spread_column_names(list(table))
    oversized = _oversized_columns(table.drop(columns=sd_columns), lower_is_better)
    findings = {
        "named like the spread of another method": sd_columns,
        f"over {_MAX_MAGNITUDE_RATIO} times as large as the other scores": oversized,
    }
    for finding, names in findings.items():
        if names:
            verb = "is" if len(names) == 1 else "are"
            ask(
                place,
                f"{format_names(map(repr, names))} {verb} {finding}",
                {
                    _ignore_flag(names): "if these are not scores",
                    "--method NAMES": "to name all the methods that are compared",
                },
            )


def ask_about_last_row(place: str, table: pd.DataFrame) -> None:
    """Ask about a last row that equals the mean of the others, such as one named `Mittelwert`.

    `table` has shape (n_datasets, n_methods).
    """
    other_rows = table.iloc[:-1]
    last_row = table.iloc[-1]
    # In a smaller table, a real dataset could equal the mean by chance.
    if len(other_rows) < 3 or len(table.columns) < 2:
        return
    distance_from_mean = (other_rows.mean() - last_row).abs()
    if (distance_from_mean < _MEAN_TOLERANCE * other_rows.std()).all():
        ask(
            place,
            f"{last_row.name!r} equals the mean of the datasets before it",
            {
                _ignore_flag([last_row.name]): "if it is their mean",
                "--dataset NAMES": "to name all the datasets that count",
            },
        )


def _oversized_columns(table: pd.DataFrame, lower_is_better: bool) -> list[str]:
    """Return the columns whose values are too large to be scores like the others."""
    magnitudes = table.abs().median()
    typical_magnitude = magnitudes.median()
    if len(magnitudes) < 3 or pd.isna(typical_magnitude) or typical_magnitude == 0:
        return []
    is_oversized = magnitudes > _MAX_MAGNITUDE_RATIO * typical_magnitude
    if lower_is_better:
        # A bad method's loss or runtime can be that large, so suspect only a column of whole
        # numbers in a table that has fractions too.
        holds_whole_numbers = (table.fillna(0) % 1 == 0).all()
        if holds_whole_numbers.all():
            return []
        is_oversized &= holds_whole_numbers
    return list(magnitudes.index[is_oversized])


def _words(name: str) -> list[str]:
    """Return the words of a name in lower case: `testRMSE_1` has test and rmse."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", name)
    return re.findall(r"[a-z]+", spaced.casefold())


def _ignore_flag(names: Iterable[str]) -> str:
    return f"--ignore {shlex.quote(','.join(names))}"
