"""Phrases that several documents share."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd

from mlplr.analysis.scores import CELL, Scores, finished
from mlplr.errors import format_names
from mlplr.metrics.registry import METRICS

# Beyond this, nobody reads a list of all pairs, or a figure with a line for each method.
MANY_METHODS = 40
_SPLITS = {
    "": "{folds}-fold cross-validation",
    "group": "{folds}-fold cross-validation grouped by {source}",
    "time": "{folds}-fold validation forward in time by {source}",
    "fold-column": "the {folds} folds given in {source}",
    "test": "a test on {source}",
}


def metric_name(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def number_spec(scores: Scores) -> str:
    """Three decimals, unless scores in someone's own units are tiny or huge in some row."""
    largest = scores.table.abs().max(axis=1)
    own_units = scores.metric not in METRICS or METRICS[scores.metric].needs_scores
    is_extreme = largest.between(0, 0.01, "neither") | (largest >= 1e9)
    return ".4g" if own_units and is_extreme.any() else ".3f"


def direction(scores: Scores) -> str:
    return "lower is better" if scores.lower_is_better else "higher is better"


def joined(names: Iterable[object], most: int = 25) -> str:
    """`a, b and c`, cut short when there are many."""
    words = [str(name) for name in names]
    if len(words) < 2 or len(words) > most:
        return format_names(words, most)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def p_value(p: float) -> str:
    return f"p = {p:.3g}" if p else "p < 1e-300"


def protocol(results: pd.DataFrame) -> str:
    """How the rows were made, such as `10-fold cross-validation, 3 repeats, seed 0`."""
    repeats = finished(results).groupby(CELL, observed=True)["repeat"].nunique()
    least, most = (repeats.min(), repeats.max()) if len(repeats) else (0, 0)
    times = f"{f'{least} to ' if least < most else ''}{counted(most, 'repeat')}"
    seeds = joined(sorted(results["seed"].unique()))
    return f"{_by_split(results, split_phrase, 'for')}, {times}, seed {seeds}"


def split_phrase(split: str, folds: int) -> str:
    kind, _, source = split.partition(" ")
    if kind == "fold-column" and folds == 1:
        return f"a test on the rows marked in {source or 'the dataset'}"
    return _SPLITS.get(kind, _SPLITS[""]).format(folds=folds, source=source or "the dataset")


def estimate_target(split: str, folds: int) -> str:
    """Return what a split holds out, which is what its estimate is for: `a new row`, say."""
    kind, _, source = split.partition(" ")
    if kind == "group":
        return f"a new `{source}`" if source else "a new group"
    if kind == "time":
        return f"a later time, by `{source}`" if source else "a later time"
    if kind == "test":
        return f"the rows of the test file {source}" if source else "the test rows"
    if kind == "fold-column" and folds == 1:
        return f"the test rows, as marked in `{source}`" if source else "the test rows"
    if kind == "fold-column" and source:
        return f"the rows of a new fold, like those given in `{source}`"
    return "a new row"


def estimate_sentence(results: pd.DataFrame) -> str:
    return f"The estimate is for {_by_split(results, estimate_target, 'on')}."


def _by_split(results: pd.DataFrame, phrase: Callable[[str, int], str], link: str) -> str:
    """Return the phrase for the datasets' split or, if they differ, for each with its datasets."""
    datasets = defaultdict(list)
    for name, split, folds in results[["dataset", "split", "folds"]].drop_duplicates().to_numpy():
        datasets[phrase(split, folds)].append(name)
    if len(datasets) == 1:
        return next(iter(datasets))
    return "; ".join(f"{how} {link} {joined(names, most=3)}" for how, names in datasets.items())


def victories(pairs: Iterable[tuple[str, str]]) -> str:
    """Return a phrase such as `A and B are better than C; C is better than D`."""
    beaten: dict[str, list[str]] = {}
    for better, worse in pairs:
        beaten.setdefault(better, []).append(worse)
    winners: dict[tuple[str, ...], list[str]] = {}
    for better, losers in beaten.items():
        winners.setdefault(tuple(losers), []).append(better)
    return "; ".join(
        f"{joined(names)} {'is' if len(names) == 1 else 'are'} better than {joined(losers)}"
        for losers, names in winners.items()
    )


def rate_title(rate: float) -> str:
    return f"With {100 * rate:g}% of the training labels dropped"
