"""Questions about another tool's table of scores, where a wrong reading would change the result."""

import re
import shlex
from collections.abc import Collection, Iterable

import pandas as pd

from mlplr.errors import format_names
from mlplr.io.tables import Sheet
from mlplr.io.tables.header import named_as_spreads
from mlplr.metrics.registry import is_cost
from mlplr.questions import ask

_LOSS = re.compile(
    r"\w*(errors?|loss|losses)|err|n?r?msl?e|[sw]?ma[ps]?e|costs?|(run|wall|cpu)?times?|seconds"
    r"|secs?|duration|latency|distance|regret|perplexity|wer|cer|brier|nll|deviance|crps|par"
    r"|ranks?|fid"
)
_FAILURE = re.compile(
    r"crash\w*|fail\w*|(time|timed|mem|memory)[ _-]?out|error|abort\w*|killed|oom|diverged|unsolved"
)
_STATUS = re.compile(r"(run)?status|success\w*|solved|converged|failed|crashed|timeout")


def best_direction(place: str, metric: str) -> bool:
    """Return whether a lower score seems better, and ask if only its name suggests so."""
    if is_cost(metric):
        return True
    words = _words(metric)
    # scikit-learn's neg_mean_squared_error says that it has been turned round.
    if not any(map(_LOSS.fullmatch, words)) or {"neg", "negative"} & set(words):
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
    sheet: Sheet, rows: pd.DataFrame, taken: Collection[int], lower_is_better: bool
) -> None:
    """Ask about each column of a long table which may say that a run with a good score failed.

    `rows` has each line's `dataset` and `score`. The columns in `taken` have another role.
    """
    scored = rows.dropna(subset="score")
    gains = -scored["score"] if lower_is_better else scored["score"]
    for column, name in enumerate(sheet.names):
        if column in taken or sheet.is_numeric(column):
            continue
        status = pd.Series(sheet.text(column))[scored.index]
        values = list(status.unique())
        failed = status.isin([value for value in values if _FAILURE.fullmatch(value.casefold())])
        if failed.any():  # A failure that already has its dataset's worst score is no puzzle.
            worst_success = gains.where(~failed).groupby(scored["dataset"]).transform("min")
            is_doubtful = (gains > worst_success)[failed].any()
        else:
            is_doubtful = len(values) > 1 and any(map(_STATUS.fullmatch, _words(name)))
        if is_doubtful:
            ask(
                sheet.place(column=column),
                f"it holds {format_names(map(repr, values), most=4)}, so a run that failed may "
                "beat one that did not",
                {
                    _flag("--ignore", [name]): "if every score counts as it stands",
                    "correct the file": "if a failed run should get a bad score, or none",
                },
            )


def ask_about_methods(place: str, table: pd.DataFrame, lower_is_better: bool) -> None:
    """Ask about methods that look like spreads or sizes. `table` is datasets x methods."""
    spreads = named_as_spreads(list(table))
    sizes = _dwarfing(table.drop(columns=spreads), lower_is_better)
    findings = {
        "named like the spread of another method": spreads,
        "over 100 times as large as the other scores": sizes,
    }
    for finding, names in findings.items():
        if names:
            verb = "is" if len(names) == 1 else "are"
            ask(
                place,
                f"{format_names(map(repr, names))} {verb} {finding}",
                {
                    _flag("--ignore", names): "if these are no scores",
                    "--method NAMES": "to name all the methods that are compared",
                },
            )


def ask_about_last_row(place: str, table: pd.DataFrame) -> None:
    """Ask about a row of means that its name does not give away, as in another language."""
    above, last = table.iloc[:-1], table.iloc[-1]
    is_mean = (above.mean() - last).abs() < 0.02 * above.std()
    if len(above) > 2 and len(is_mean) > 1 and is_mean.all():
        ask(
            place,
            f"{last.name!r} equals the mean of the datasets before it",
            {
                _flag("--ignore", [last.name]): "if it is their mean",
                "--dataset NAMES": "to name all the datasets that count",
            },
        )


def _dwarfing(table: pd.DataFrame, lower_is_better: bool) -> list[str]:
    sizes = table.abs().median()
    if len(sizes) < 3 or not sizes.median() > 0:
        return []
    is_huge = sizes > 100 * sizes.median()
    if lower_is_better:  # One method may well be that slow, so only counts among fractions are odd.
        is_whole = (table.fillna(0) % 1 == 0).all()
        is_huge &= is_whole & (not is_whole.all())
    return list(sizes.index[is_huge])


def _words(name: str) -> list[str]:
    """Return the words of a name in lower case: `testRMSE_1` has test and rmse."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[a-z]+", spaced.casefold())


def _flag(flag: str, names: Iterable[str]) -> str:
    return f"{flag} {shlex.quote(','.join(names))}"
