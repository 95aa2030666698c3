"""Other tools' score tables.

A wide table has a row for each dataset and a column for each method. A long one has a dataset
column, a method column and a column of scores. Either may have a row for each fold or run.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

import pandas as pd

from mlplr.analysis.leads import PairedScores
from mlplr.analysis.scores import CELL, Scores, by_cell
from mlplr.analysis.table_questions import ask_about_failed_runs, best_direction
from mlplr.errors import InputError, format_names, match_name, split_names
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import is_numeral
from mlplr.questions import ask

_ROLES = {
    "dataset": r"(data ?sets?|data|tasks?|problems?|benchmarks?|instances?)( ?(name|id))?|id",
    "method": r"(method|algorithm|algo|classifier|model|approach|learner|estimator|ranker)"
    r"(s|es)?( ?(name|id))?",
    "fold": r"(cv )?(fold|split)( ?(id|no|number))?",
    "repeat": r"(repeat|repetition|rep|run|seed|resample|iteration|trial)( ?(id|no|number))?",
    "summary": r"(mean|average|avg|median|overall|total|sum|std|sd|wins|r j|ranks?)"
    r"( (ranks?|dev|score|tau|accuracy))?",
}
_FIGURE = re.compile(r"\W*\d")
_IF_LONG = (
    "if it has a row for each dataset and method, name those columns with --dataset-column and "
    "--method-column; if not, leave out --metric"
)
_LAYOUT = (
    "give a column of datasets and a column of scores for each method, or else columns named "
    "dataset and method and a column of scores"
)


def read_table(
    sheet: Sheet,
    metric: str | None = None,
    *,
    transpose: bool | None = None,
    dataset_column: str | None = None,
    method_column: str | None = None,
    ignore: Sequence[str] = (),
    lower_is_better: bool | None = None,
) -> Scores:
    """The scores in a table, with a note on anything that was set aside or turned round.

    `ignore` names columns to leave out, or else datasets or methods.
    """
    # Numbers count the file's own columns, so they become names before any is left out.
    dataset_column, method_column = (_named(sheet, c) for c in (dataset_column, method_column))
    sheet, ignored_rows = _without_columns(sheet, ignore)
    datasets = _declared(sheet, dataset_column) or _columns(sheet, "dataset")
    # A wide table may well have a method that is named "model".
    named = [column for column in _columns(sheet, "method") if not sheet.is_numeric(column)]
    methods = [c for c in _declared(sheet, method_column) or named if c not in datasets[:1]]
    if not (dataset_column or method_column):
        _require_header(sheet)
    notes: list[str] = []
    if datasets and methods:
        rows, metric = _long(sheet, metric, datasets[0], methods[0])
        if lower_is_better is None:
            lower_is_better = best_direction(str(sheet.path), metric)
        ask_about_failed_runs(sheet, rows, {datasets[0], methods[0]}, lower_is_better)
    elif metric:
        raise InputError(f"{sheet.path} seems to have one score in each cell: {_IF_LONG}")
    elif method_column:
        (rows, notes), transpose = _melted(sheet, methods), not transpose
    else:
        rows, notes = _melted(sheet, datasets)
        if transpose is None and not datasets and methods[:1] == [0]:
            transpose, notes = True, [*notes, _turned_round(sheet)]
    if transpose:
        rows = rows.rename(columns={"dataset": "method", "method": "dataset"})
    rows, summaries = _without_summaries(_without_rows(rows, ignored_rows, sheet))
    _refuse_repeats(rows, sheet)
    table, gaps = _averaged(rows)
    if not table.count().any():
        raise InputError(f"{sheet.path} holds no scores: {_LAYOUT}")
    notes += [*summaries, *gaps]
    spread = by_cell(rows, "score", "std")
    scores = Scores(table, metric or "score", bool(lower_is_better), tuple(notes), spread)
    if _has_cross_validation(sheet):
        return replace(scores, paired=partial(_paired, rows, scores.lower_is_better))
    return scores


def _named(sheet: Sheet, column: str | None) -> str | None:
    """Return the name of a column that may be given by its number."""
    names = [sheet.names[found] for found in _declared(sheet, column)]
    return names[0] if names and names[0] else column


def _without_columns(sheet: Sheet, ignore: Sequence[str]) -> tuple[Sheet, list[str]]:
    """Return the sheet without the columns that match, and the names that match no column."""
    dropped, unmatched = set(), []
    for text in ignore:
        for name in [text] if text in sheet.names else split_names(text):
            found = [
                column
                for column, heading in enumerate(sheet.names)
                if name in (heading, str(column + 1))
                or fnmatchcase(heading.casefold(), name.casefold())
            ]
            # A column that is named by a number beats the one at that position.
            dropped.update([sheet.names.index(name)] if name in sheet.names else found)
            if not found:
                unmatched.append(name)
    kept = [column for column in range(len(sheet.names)) if column not in dropped]
    if not kept:
        raise InputError(f"--ignore leaves no column of {sheet.path}: name fewer")
    return sheet.only(kept) if dropped else sheet, unmatched


def _without_rows(rows: pd.DataFrame, names: list[str], sheet: Sheet) -> pd.DataFrame:
    if not names:
        return rows
    known = [*sheet.names, *rows["dataset"].unique(), *rows["method"].unique()]
    found = [match_name(name, known, f"column or row of {sheet.path}") for name in names]
    return rows[~rows[CELL].isin(found).any(axis=1)]


def _has_cross_validation(sheet: Sheet) -> bool:
    """Return whether folds are numbered. A `split` or a `run` does not say how much it tests."""
    names = [name for name in sheet.names if _counts(name, "fold")]
    return len(names) == 1 and "fold" in names[0].casefold()


def _paired(rows: pd.DataFrame, lower_is_better: bool, dataset: str) -> PairedScores | None:
    """Return a dataset's scores as those of k folds, which each repeat deals anew."""
    own = rows[rows["dataset"] == dataset]
    folds = own.groupby("repeat")["fold"].nunique().max()
    if folds < 2:
        return None
    own = own.assign(test_set=own["repeat"] + " " + own["fold"])
    table = own.pivot(index=["repeat", "test_set"], columns="method", values="score")
    return PairedScores(-table if lower_is_better else table, 1 / (folds - 1))


def _declared(sheet: Sheet, name: str | None) -> list[int]:
    if name is None:
        return []
    if name.isdecimal() and name not in sheet.names and 0 < int(name) <= len(sheet.names):
        return [int(name) - 1]
    return [sheet.names.index(match_name(name, sheet.names, f"column of {sheet.path}"))]


def _long(sheet: Sheet, metric: str | None, dataset: int, method: int) -> tuple[pd.DataFrame, str]:
    column = _score_column(sheet, metric, {dataset, method})
    rows = _keys(sheet, {dataset, method, column}, dataset=dataset, method=method)
    rows["score"] = sheet.numbers(column)
    # A results file that a spreadsheet has saved again still says how many folds are due.
    if {"fold", "folds"} <= set(sheet.names):
        rows["due"] = sheet.numbers(sheet.names.index("folds"))
    return rows, sheet.names[column] or "score"


def _turned_round(sheet: Sheet) -> str:
    """A corner cell that says `method` names the column below it, or the row beside it."""
    corner = sheet.names[0]
    if re.search(r"\W$", corner):
        ask(
            sheet.place(column=0),
            "this heading may speak of the first column or of the first row",
            {"--transpose": "if each row is a method", "--no-transpose": "if each column is one"},
        )
    return f"Each row is read as a method, since the first cell says {corner}."


def _counts(name: str, *roles: str) -> bool:
    """In a long table, `Key_Fold` numbers folds as `fold` does."""
    words = re.split(r"[\W_]+", name, maxsplit=1)
    return any(_has_role(name, role) or _has_role(words[-1], role) for role in roles)


def _require_header(sheet: Sheet) -> None:
    """Methods may be named by numbers, such as rates, but only under a name for the datasets."""
    first, *others = sheet.names
    named = not first or _has_role(first, "dataset") or _has_role(first, "method")
    if (
        not named
        and any(map(is_numeral, others))
        and all(is_numeral(n) or is_missing(n) for n in others)
    ):
        raise InputError(
            f"{sheet.path} starts with scores: add a row that names the methods, with dataset in "
            "its first cell"
        )


def _has_role(name: str, role: str) -> bool:
    return bool(re.fullmatch(_ROLES[role], re.sub(r"[\W_]+", " ", name.casefold()).strip()))


def _columns(sheet: Sheet, *roles: str) -> list[int]:
    """The columns with one of these roles. A bare `id` comes last: it may only count the rows."""
    found = [i for i, name in enumerate(sheet.names) if any(_has_role(name, r) for r in roles)]
    return sorted(found, key=lambda column: sheet.names[column].casefold() == "id")


def _score_column(sheet: Sheet, metric: str | None, keys: set[int]) -> int:
    counters = [
        c for c, n in enumerate(sheet.names) if _counts(n, "fold", "repeat") and n != metric
    ]
    taken = {*keys, *counters, *_columns(sheet, "dataset")}
    numeric = {
        name: column
        for column, name in enumerate(sheet.names)
        if name and column not in taken and sheet.is_numeric(column)
    }
    if not numeric:
        raise InputError(f"{sheet.path} has no column of scores: {_LAYOUT}")
    if not metric and len(numeric) > 1 and "tau" not in numeric:
        raise InputError(
            f"{sheet.path} has scores in {format_names(numeric)}: choose with --metric"
        )
    wanted = metric or ("tau" if "tau" in numeric else next(iter(numeric)))
    return numeric[match_name(wanted, numeric, "metric")]


def _keys(sheet: Sheet, long: set[int], **columns: int) -> pd.DataFrame:
    """What tells a row from the others. The index is its place in the sheet.

    `long` holds a long table's columns of datasets, methods and scores.
    """
    keys = pd.DataFrame(index=range(len(sheet)))
    for role, column in columns.items():
        names = pd.Series(sheet.text(column))
        if (names == "").any():
            raise InputError(f"{sheet.place((names == '').idxmax(), column)} is empty: name it")
        keys[role] = names.groupby(names.str.casefold()).transform("first")
    for role in ("fold", "repeat"):
        loose = [c for c, name in enumerate(sheet.names) if _counts(name, role) and c not in long]
        parts = [sheet.text(column) for column in (loose if long else _columns(sheet, role))]
        keys[role] = list(map(" ".join, zip(*parts, strict=True))) if parts else ""
    return keys


def _melted(sheet: Sheet, datasets: list[int]) -> tuple[pd.DataFrame, list[str]]:
    """A wide table as a long one."""
    key = datasets[0] if datasets else _unnamed_key(sheet)
    keys = _keys(sheet, set(), dataset=key)
    taken = {key, *datasets, *_columns(sheet, "fold", "repeat")}
    # pandas and R write the row numbers first, under an empty name.
    taken |= set() if sheet.names[0] else {0}
    parts, remarks = [], []
    for column in sorted(set(range(len(sheet.names))) - taken):
        if not (name := sheet.names[column]):
            raise InputError(f"{sheet.place(column=column)} has no name: name its method")
        if sheet.is_numeric(column) or any(map(_FIGURE.match, sheet.distinct(column)[1])):
            parts.append(keys.assign(method=name, score=sheet.numbers(column)))
        else:
            remarks.append(name)
    if not parts:
        raise InputError(f"{sheet.path} has no column of scores: {_LAYOUT}")
    notes = [f"Left out for holding no numbers: {format_names(remarks)}."] if remarks else []
    return pd.concat(parts), notes


def _unnamed_key(sheet: Sheet) -> int:
    """The column that names the rows, when its header does not say so."""
    if not sheet.is_numeric(0):
        return 0
    if not sheet.names[0]:
        return 1 if len(sheet.names) > 1 and not sheet.is_numeric(1) else 0
    raise InputError(
        f"{sheet.place(column=0)} holds numbers, where the names of the datasets belong: add a "
        "column of names, or pass --dataset-column 1 if these are the names"
    )


def _without_summaries(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A row of means would count as one more dataset, and a column as one more method."""
    names = [name for role in CELL for name in rows[role].unique() if _has_role(name, "summary")]
    if not names:
        return rows, []
    note = (
        f"Left out as a summary of the other scores: {format_names(names)}. To keep one, rename it."
    )
    return rows[~rows[CELL].isin(names).any(axis=1)], [note]


def _refuse_repeats(rows: pd.DataFrame, sheet: Sheet) -> None:
    if len(again := rows[rows.duplicated([*CELL, "fold", "repeat"])]):
        dataset, method = again[CELL].iloc[0]
        raise InputError(
            f"{sheet.place(again.index[0])} gives a second score for {method} on {dataset}: "
            "keep the rows of one metric and setting, and number any repeats in a column named "
            "run; in a long table, name the columns with --dataset-column and --method-column"
        )


def _averaged(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The mean of each cell, or NaN where it lacks a fold or a run that its dataset has."""
    # With folds, a method may be repeated more often than another; each repeat must be whole.
    unit = [*CELL, "repeat"] if (rows["fold"] != "").any() else CELL
    counts = rows.groupby(unit)["score"].agg(["count", "size"])
    due = counts["size"].groupby("dataset").transform("max")
    if "due" in rows:
        due = rows.groupby(unit)["due"].max()
    whole = (counts["count"] >= due).groupby(CELL).all()
    means = by_cell(rows, "score", "mean")
    table = means.where(whole.unstack(fill_value=False))
    partial = means.where(table.isna()).stack().dropna().index
    where = format_names(f"{method} on {dataset}" for dataset, method in partial)
    notes = [f"Counted as missing, for lack of some folds or runs: {where}."] if where else []
    return table.loc[list(rows["dataset"].unique()), list(rows["method"].unique())], notes
