"""Choose the split of a dataset that names none, so that its estimate does not flatter.

A case is something that several rows are about, such as a substrate that was run at three
temperatures. Shuffled folds would test a model on cases that it has met, so rows of one case stay
in one fold. Where the data cannot tell, the dataset carries a question for whoever makes an
estimate from it.
"""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from shlex import quote
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.datasets.dataset import SAME_FEATURES, Dataset
from mlplr.datasets.duplicates import find_duplicates
from mlplr.datasets.similarity import drifts, groups_agree
from mlplr.errors import format_names
from mlplr.questions import Question

MIN_CASES, MIN_POSSIBLE_CASES = 10, 5
MIN_RECURRING_SHARE = 1 / 5
MIN_FIXED_FEATURES = 2
# A fixed feature may vary within a case this much of what it does by chance, as through typos.
MAX_VARIATION = 0.05
# A feature that would rarely vary by chance says nothing of whether a column fixes it.
MIN_CHANCE_VARIATIONS = 3
# A measurement has a few values less than the name that it follows from, where two coincide.
NAME_PREFERENCE = 1.5
# A name with more rows than this is an ordinary category, from which a model may well learn.
MAX_ROWS_PER_NAME = 6
MAX_PAIRS, MAX_RANDOM_PAIRS, MAX_SAMPLED_FEATURES = 500, 2000, 200
_SHUFFLE = {"--shuffle": "if the rows are independent, or new rows will be like known ones"}


@dataclass(frozen=True)
class Hints:
    """What a file says of its columns, and its dataset does not."""

    place: str
    id_name: str
    # The values of the id, in one spelling and None where empty.
    ids: Any = None
    id_parts: Collection[str] = ()
    # Features whose numbers are names, such as 007.
    codes: Collection[str] = ()
    dates: Mapping[str, Floats] = field(default_factory=dict)


class _Recurring(NamedTuple):
    """A column whose values recur, and how many of the other varying features they fix."""

    name: str
    groups: Ints
    is_name: bool
    n_fixed: int = 0
    n_others: int = 0

    @property
    def n_values(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def preference(self) -> float:
        """Return a key that sorts the fewest values first, and a name before a number."""
        return self.n_values * (1 if self.is_name else NAME_PREFERENCE)


def with_default_split(dataset: Dataset, hints: Hints | None = None) -> Dataset:
    """Return the dataset grouped by its cases, or with its questions about the folds."""
    if dataset.split or dataset.shuffle or dataset.split_questions:
        return dataset
    X = pd.DataFrame(dataset.X, copy=False)
    X.columns = dataset.feature_names
    hints = hints or _hints_in_memory(dataset, X)
    recurring = _recurring_features(X, hints.codes)
    case = _case_column(_recurring_id(hints.id_name, hints.ids), recurring)
    # An id that recurs in a few rows settles nothing for all the others.
    if case is None or _recurring_share(case.groups) < MIN_RECURRING_SHARE:
        dataset = replace(dataset, split_questions=_questions(dataset, X, recurring, hints))
    if case is not None:
        groups, name, shared = case.groups, case.name, f"a value of {case.name!r}"
    else:
        duplicates = None if dataset.split_questions else find_duplicates(X, dataset.y)
        if duplicates is None:
            return dataset
        groups, name, shared = duplicates.groups, SAME_FEATURES, "all their features"
        if duplicates.condition:
            shared += f" but {duplicates.condition!r}"
    message = "%s: rows that share %s stay in one fold (--shuffle parts them)"
    logging.getLogger(__name__).info(message, hints.place, shared)
    return replace(dataset, groups=groups, split_name=name)


def find_cases(dataset: Dataset, rows: Ints) -> Ints | None:
    """Number the cases among some rows of `dataset.with_test`, whatever the dataset's split."""
    whole = dataset.with_test
    X = pd.DataFrame(whole.X).take(rows).reset_index(drop=True)
    X.columns = dataset.feature_names
    test_ids = dataset.test.ids if dataset.test else None
    ids = [*(dataset.ids or []), *(test_ids or [])]
    known_ids = [ids[row] or None for row in rows] if len(ids) == len(whole.y) else None
    case = _case_column(_recurring_id("id", known_ids), _recurring_features(X, ()))
    found = case or find_duplicates(X, whole.y[rows])
    return None if found is None else found.groups


def _case_column(ids: list[_Recurring], features: list[_Recurring]) -> _Recurring | None:
    cases = [c for c in features if c.n_values >= MIN_CASES and 2 * c.n_fixed > c.n_others]
    return min(ids + cases, key=lambda column: column.preference, default=None)


def _hints_in_memory(dataset: Dataset, X: pd.DataFrame) -> Hints:
    dates = X.select_dtypes(["datetime", "datetimetz"])
    order = {name: column.rank().to_numpy() for name, column in dates.items()}
    ids = None if dataset.ids is None else [None if each == "" else each for each in dataset.ids]
    return Hints(dataset.name, dataset.id_name or "id", ids=ids, dates=order)


def _groups(values: Any) -> Ints:
    """Number the values. Each row without one is a group of its own."""
    groups: Ints = pd.Series(values).factorize()[0]
    is_missing = groups < 0
    groups[is_missing] = groups.max() + 1 + np.arange(is_missing.sum())
    return groups


def _recurring_share(groups: Ints) -> float:
    return float((np.bincount(groups)[groups] > 1).mean())


def _recurring_id(name: str, ids: Any) -> list[_Recurring]:
    if ids is None:
        return []
    column = _Recurring(name, _groups(ids), is_name=True)
    return [column] if 1 < column.n_values < len(ids) else []


def _recurring_features(X: pd.DataFrame, codes: Collection[str]) -> list[_Recurring]:
    """Return the features whose values recur, and fix at least a third of the others."""
    if X.shape[1] <= MIN_FIXED_FEATURES:
        return []
    rng = np.random.default_rng(0)
    sampled = np.unique(np.linspace(0, X.shape[1] - 1, MAX_SAMPLED_FEATURES).astype(int))
    sample = _as_numbers(X if len(sampled) == X.shape[1] else X.iloc[:, sampled])
    chance_rates = _difference_rates(sample, *rng.integers(len(X), size=(2, MAX_RANDOM_PAIRS)))
    found = []
    for index, (name, values) in enumerate(X.items()):
        groups = _groups(values)
        n_values = groups.max() + 1 - values.isna().sum()
        if n_values < MIN_POSSIBLE_CASES or _recurring_share(groups) < MIN_RECURRING_SHARE:
            continue
        rows, partners = _pairs_within(groups, rng)
        varies = (chance_rates * len(rows) >= MIN_CHANCE_VARIATIONS) & (sampled != index)
        is_steady = _difference_rates(sample, rows, partners) <= MAX_VARIATION * chance_rates
        n_fixed, n_others = int((varies & is_steady).sum()), int(varies.sum())
        if n_fixed >= MIN_FIXED_FEATURES and 3 * n_fixed >= n_others:
            is_name = name in codes or values.dtype.kind != "f" or (values % 1 == 0).all()
            found.append(_Recurring(name, groups, bool(is_name), n_fixed, n_others))
    return found


def _as_numbers(X: pd.DataFrame) -> Floats:
    """Return a matrix in which equal values are equal numbers, and missing ones NaN."""
    if all(dtype == np.float64 for dtype in X.dtypes):
        return np.asarray(X)
    codes = np.column_stack([values.factorize()[0] for _, values in X.items()])
    return np.where(codes < 0, np.nan, codes)


def _pairs_within(groups: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return a sample of the rows that repeat a group, and the first row of each one's group."""
    every_row = np.arange(len(groups))
    first_row = np.full(groups.max() + 1, len(groups))
    np.minimum.at(first_row, groups, every_row)
    repeats = np.flatnonzero(first_row[groups] != every_row)
    rows = rng.choice(repeats, min(len(repeats), MAX_PAIRS), replace=False)
    return rows, first_row[groups[rows]]


def _difference_rates(X: Floats, rows: Ints, partners: Ints) -> Floats:
    """Return, for each feature, the share of the pairs whose values are known to differ."""
    own, other = X[rows], X[partners]
    return np.asarray(((own < other) | (own > other)).mean(axis=0))


def _name_of_alike_rows(X: pd.DataFrame, y: Floats, codes: Collection[str]) -> str | None:
    """Return a column of many names, each of a few rows whose rankings are nearly the same."""
    for name, values in X.items():
        if values.dtype.kind == "O" or name in codes:
            has_many_values = values.nunique() >= max(MIN_CASES, values.count() / MAX_ROWS_PER_NAME)
            if has_many_values and groups_agree(y, _groups(values)):
                return str(name)
    return None


def _questions(
    dataset: Dataset, X: pd.DataFrame, recurring: list[_Recurring], hints: Hints
) -> tuple[Question, ...]:
    """Return what the user must settle before an estimate. One answer settles all of it."""
    findings, answers = [], {}
    for name, times in hints.dates.items():
        if drifts(dataset.y, times):
            findings.append(f"rows that are close in {name!r} have similar rankings")
            answers[f"--time {quote(name)}"] = "to estimate for rows that come later"
            answers["--group COLUMN"] = "if such rows share a case that this column names"
    groups = list(hints.id_parts)
    if groups:
        findings.append(f"each row is a combination of {format_names(map(repr, groups))}")
    if recurring:
        column = min(recurring, key=lambda column: column.preference)
        findings.append(
            f"rows that share one of the {column.n_values:,} values of {column.name!r} also share "
            f"{column.n_fixed} of {column.n_others} other features"
        )
        groups.append(column.name)
    alike = None if findings else _name_of_alike_rows(X, dataset.y, hints.codes)
    if alike:
        findings.append(f"the few rows of each {alike!r} have nearly the same ranking")
        groups.append(alike)
    if not findings:
        return ()
    answers |= {f"--group {quote(name)}": f"to estimate for a new {name}" for name in groups}
    finding = f"{', and '.join(findings)}, so shuffled folds may flatter a model"
    return (Question(hints.place, finding, answers | _SHUFFLE),)
