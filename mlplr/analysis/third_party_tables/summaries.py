"""Recognise the rows and columns that summarise the other scores, such as their mean or a rank.

A summary would count as one more dataset or method. A name alone is often not enough, since `mean`
is also a way to impute, and `Total-Text` is a dataset. A *line* is the scores of one dataset or one
method, which is a column of the `table` that these functions take.
"""

import re
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pandas as pd

from mlplr.analysis.third_party_tables.columns import without_brackets, words_of
from mlplr.analysis.third_party_tables.questions import ask_whether_compared

_AVERAGE_WORDS = {"mean", "average", "avg", "ave", "overall"}
# The methods of a data frame that each word may stand for.
_STATISTICS_BY_WORD = {
    **dict.fromkeys(_AVERAGE_WORDS, ("mean",)),
    "median": ("median",),
    "sum": ("sum",),
    "total": ("sum", "mean"),
}
_EXTREME_WORDS = {"best", "worst", "max", "maximum", "min", "minimum"}
_RANK_WORDS = {"rank", "ranks", "ranking", "position", "pos", "place"}
_SUMMARY_WORDS = {*_STATISTICS_BY_WORD, *_EXTREME_WORDS, *_RANK_WORDS}
# Words that say what is summarised, and so do not make a name into that of a dataset or a method.
_QUALIFIER = re.compile(
    r"(data)?sets?|data|tasks?|benchmarks?|methods?|models?|scores?|results?|perf(ormance)?"
    r"|acc(uracy)?|tau|f|auc|err(or)?|wer|macro|micro|weighted|geometric|harmonic"
    r"|of|on|over|across|all|the"
)
# The words of a name that no score has. R_j is the usual symbol for the average rank.
_NOT_A_SCORE = re.compile(
    r"(mean|average|avg|ave|median|overall|total|sum) (of )?(rank(s|ing)?|win rate)|r j"
    r"|sd|std( ?dev)?|stdev|standard deviation|p value|δ|improv(ement)?"
    r"|(total )?wins|w t l|w d l|wins? (ties?|draws?) loss(es)?"
)

# A line this close to a statistic, in standard deviations of the others, is taken to equal it.
_TOLERANCE = 0.02
# An agreement that is less likely than this is not taken for a coincidence.
_MAX_COINCIDENCE = 0.001
# Of three lines, one is too often halfway between the others.
_MIN_LINES_FOR_UNNAMED_MEAN = 4


def find_summaries(place: str, table: pd.DataFrame, kind: str, *, mean_may_lead: bool) -> list[str]:
    """Return the columns of `table` that summarise the others, and ask about the doubtful ones.

    `kind` is what the columns are, "dataset" or "method". The rows are the other kind. A mean that
    is not named as one is looked for in the last column, and with `mean_may_lead` in the first.
    """
    summary_rows = list(filter(_is_summary_name, filter(_has_summary_word, table.index)))
    if len(summary_rows) < len(table):
        table = table.drop(index=summary_rows)
    ordinary_names = [name for name in table if not _has_summary_word(name)]
    summaries = []
    doubtful = []
    for name in table.columns.drop(ordinary_names):
        is_summary = _is_summary(name, table[name], table[ordinary_names], kind)
        if is_summary is None:
            doubtful.append(name)
        elif is_summary:
            summaries.append(name)
    finding = f"named like a summary of the other scores, but may be a {kind}"
    ask_whether_compared(place, kind, doubtful, finding)

    positions = [0, -1] if mean_may_lead else [-1]
    unnamed_means = _unnamed_means(table.drop(columns=summaries + doubtful), positions)
    ask_whether_compared(place, kind, unnamed_means, f"equal to the mean of the other {kind}s")
    return summaries


def find_group_averages(records: pd.DataFrame) -> list[str]:
    """Return the datasets that average others, as `mmlu` does `mmlu_law` in OpenCompass's table.

    Their metric is named like `naive_average`. They do no harm unless their parts are listed too.
    """
    averaging_metrics = [name for name in records["metric"].unique() if name.endswith("_average")]
    is_average = records["metric"].isin(averaging_metrics)
    averages = list(records.loc[is_average, "dataset"].unique())
    others = records.loc[~is_average, "dataset"].unique()
    has_parts = any(average in other for average in averages for other in others)
    return averages if has_parts else []


def is_average_name(name: str) -> bool:
    """Return whether a name is that of an average of scores, such as `Average WER`."""
    words = set(words_of(name))
    return bool(words & _AVERAGE_WORDS) and not words & _RANK_WORDS


def _is_summary(name: str, line: pd.Series, others: pd.DataFrame, kind: str) -> bool | None:
    """Return whether a line whose name has a summary's word is one, or None if that is unclear."""
    words = set(words_of(name))
    is_plainly_named = _is_summary_name(name)
    if _is_never_a_score(name) or line.isna().all():
        return is_plainly_named
    if words & _RANK_WORDS:
        if is_plainly_named:
            return True if _holds_ranks(line, others) else None
        is_whole = (line.dropna() % 1 == 0).all()
        return None if is_whole and _holds_ranks(line, others) else False

    statistics = {statistic for word in words for statistic in _STATISTICS_BY_WORD.get(word, ())}
    if words & _EXTREME_WORDS:
        statistics |= {"min", "max"}
    chance = min(_chance_of_agreement(line, others, statistic) for statistic in statistics)
    if is_plainly_named:
        # A leaderboard's average may be weighted, or cover datasets that it does not show. Hardly
        # a dataset has such a name, but a baseline may.
        is_confirmed = np.isfinite(chance) or (kind == "dataset" and not others.empty)
        return True if is_confirmed else None
    if kind == "method":
        return None if chance < _MAX_COINCIDENCE else False
    if chance < _MAX_COINCIDENCE:
        return True
    may_average_some = bool(words & _AVERAGE_WORDS) and _lies_between(line, others)
    return None if may_average_some else False


def _is_never_a_score(name: str) -> bool:
    name = without_brackets(name)
    has_digits = any(character.isdecimal() for character in name)  # as in "SD 1.5"
    return not has_digits and bool(_NOT_A_SCORE.fullmatch(" ".join(words_of(name))))


@lru_cache(maxsize=2**16)  # Each name is examined as a row, and again as a column.
def _has_summary_word(name: str) -> bool:
    return _is_never_a_score(name) or not _SUMMARY_WORDS.isdisjoint(words_of(name))


def _is_summary_name(name: str) -> bool:
    """Return whether a name says nothing but that it is a summary, as `Mean (Task)` does."""
    words = {word for word in words_of(without_brackets(name)) if not _QUALIFIER.fullmatch(word)}
    is_statistic = bool(words) and words <= {*_STATISTICS_BY_WORD, "rank", "ranks"}
    return is_statistic or _is_never_a_score(name)


def _holds_ranks(line: pd.Series, others: pd.DataFrame) -> bool:
    """Return whether a line holds ranks among the rows, or whole numbers amid fractional scores."""
    values = line.dropna()
    if values.min() < 1:
        return False
    # An excerpt of a leaderboard has ranks beyond its number of rows.
    is_whole = (values % 1 == 0).all()
    others_have_fractions = (others % 1 > 0).any(axis=None)
    return bool(values.max() <= len(line) or (is_whole and others_have_fractions))


def _lies_between(line: pd.Series, others: pd.DataFrame) -> bool:
    is_outside = (line < others.min(axis=1)) | (line > others.max(axis=1))
    return len(others.columns) > 1 and not is_outside.any()


def _unnamed_means(table: pd.DataFrame, positions: list[int]) -> list[str]:
    """Return those of the lines at these positions that equal the mean of the others."""
    if len(table.columns) < _MIN_LINES_FOR_UNNAMED_MEAN:
        return []
    return [
        name
        for name in table.columns[positions]
        if _chance_of_agreement(table[name], table.drop(columns=name), "mean") < _MAX_COINCIDENCE
    ]


def _chance_of_agreement(line: pd.Series, others: pd.DataFrame, statistic: str) -> float:
    """Return roughly how likely an unrelated line is to agree so well with a statistic of others.

    Return infinity if this line does not agree with it, to within the rounding of its digits.
    """
    if others.empty:
        return np.inf
    distances = (line - others.agg(statistic, axis=1)).abs().dropna()
    spreads = others.std(axis=1).fillna(0)[distances.index]
    tolerances = _TOLERANCE * spreads
    tolerances = tolerances.where(distances <= tolerances, _last_digit(line))
    if distances.empty or (distances > tolerances).any():
        return np.inf
    return float((tolerances / spreads).clip(upper=1).prod())


def _last_digit(line: pd.Series) -> float:
    """Return the unit of the finest digit that a line's values have, such as 0.01 for 0.85."""
    exponents = [int(Decimal(f"{value:.9g}").as_tuple().exponent) for value in line.dropna()]
    return 10.0 ** min(exponents, default=0)
