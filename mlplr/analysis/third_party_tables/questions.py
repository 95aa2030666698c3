"""Detect ambiguities in a third-party table of scores that could change the result.

`ask` is not interactive: it leads to an error that lists the flags which resolve the ambiguity
(see `mlplr.questions`). A `place` names the file in that error.
"""

import re
import shlex
from collections.abc import Collection, Sequence

import pandas as pd

from mlplr._names import format_names
from mlplr.analysis.third_party_tables.cells import is_numeric
from mlplr.analysis.third_party_tables.columns import is_description, words_of
from mlplr.io.tables import Sheet
from mlplr.io.tables.header import spread_column_names
from mlplr.questions import ask

# A cell which says that its run failed.
_FAILURE_VALUE = re.compile(
    r"crash\w*|fail\w*|(time|timed|mem|memory)[ _-]?out|error|abort\w*|killed|oom|diverged|unsolved"
)
# A word in the name of a column that says how each run ended.
_STATUS_WORD = re.compile(r"(run)?status|success\w*|solved|converged|failed|crashed|timeout")
_RAW_SUFFIX = re.compile(r"[\W_]+raw\W*$", re.IGNORECASE)

# A column this many times as large as the typical one may hold something else, such as row counts.
_MAX_MAGNITUDE_RATIO = 100


def ask_whether_compared(place: str, kind: str, names: Sequence[str], finding: str) -> None:
    """Ask whether these names, if there are any, are really of this kind: "dataset" or "method"."""
    if not names:
        return
    verb = "is" if len(names) == 1 else "are"
    ask(
        place,
        f"{format_names(map(repr, names))} {verb} {finding}",
        {
            _ignore_flag(names): "to leave that out",
            f"--{kind} NAMES": f"to name all the {kind}s that are compared",
        },
    )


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
        if column in name_columns or is_numeric(sheet, column):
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
            is_named_as_status = any(_STATUS_WORD.fullmatch(word) for word in words_of(name))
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


def ask_about_non_scores(
    place: str, table: pd.DataFrame, kind: str, *, in_header: bool, lower_is_better: bool
) -> None:
    """Ask about the datasets or methods that look like spreads or sizes.

    `table` has a column for each of this `kind`. `in_header` says that they are columns in the file
    too, where they may describe the rows.
    """
    names = list(table)
    findings = {
        f"named like the spread of another {kind}": spread_column_names(names),
        f"named like another {kind} on a raw scale": _raw_copies(names),
    }
    if in_header:
        descriptions = [name for name in names if is_description(name)]
        findings["named like a fact about the row, such as a size"] = descriptions
    others = table.drop(columns=[name for found in findings.values() for name in found])
    if kind == "method":
        finding = f"over {_MAX_MAGNITUDE_RATIO} times as large as the other scores"
        findings[finding] = _oversized_columns(others, lower_is_better)
    elif in_header:
        findings["made of whole numbers unlike the other scores"] = _count_columns(others)
    for finding, found in findings.items():
        ask_whether_compared(place, kind, found, finding)


def _raw_copies(names: list[str]) -> list[str]:
    """Return the names such as `BBH Raw`, where there is a `BBH` too."""
    return [
        name for name in names if _RAW_SUFFIX.search(name) and _RAW_SUFFIX.sub("", name) in names
    ]


def _count_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns of whole numbers that number the rows, or exceed all fractional scores."""
    holds_whole_numbers = _holds_whole_numbers(table)
    fractional_scores = table.loc[:, ~holds_whole_numbers]
    if fractional_scores.empty:
        return []
    # Scores in percent are often whole numbers, and may all be 100.
    upper_bound = fractional_scores.max(axis=None)
    if upper_bound > 1:
        upper_bound = max(upper_bound, 100)
    is_larger = table.median() > max(upper_bound, 1)
    numbers_the_rows = (table.diff().iloc[1:] == 1).all() & (len(table) > 2)
    return list(table.columns[holds_whole_numbers & (is_larger | numbers_the_rows)])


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
        holds_whole_numbers = _holds_whole_numbers(table)
        if holds_whole_numbers.all():
            return []
        is_oversized &= holds_whole_numbers
    return list(magnitudes.index[is_oversized])


def _holds_whole_numbers(table: pd.DataFrame) -> pd.Series:
    """Return a mask of the columns without any fraction."""
    return (table.fillna(0) % 1 == 0).all()


def _ignore_flag(names: Sequence[str]) -> str:
    # A name that holds a comma is only recognised if it has a flag to itself.
    items = [name for name in names if "," in name]
    items.append(",".join(name for name in names if "," not in name))
    return " ".join(f"--ignore {shlex.quote(item)}" for item in items if item)
