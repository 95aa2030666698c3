"""Phrases that several documents share."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from mlplr.analysis.scores import CELL, Scores, finished
from mlplr.errors import listing
from mlplr.metric_table import METRICS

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
    """Three decimals, unless scores in someone's own units would all but vanish in some row."""
    largest = scores.table.abs().max(axis=1)
    own_units = scores.metric not in METRICS or METRICS[scores.metric].needs_scores
    return ".4g" if own_units and largest.between(0, 0.01, "neither").any() else ".3f"


def direction(scores: Scores) -> str:
    return "lower is better" if scores.lower_is_better else "higher is better"


def joined(names: Iterable[object], most: int = 25) -> str:
    """`a, b and c`, cut short when there are many."""
    words = [str(name) for name in names]
    if len(words) < 2 or len(words) > most:
        return listing(words, most)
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
    return f"{_splits(results)}, {times}, seed {joined(sorted(results['seed'].unique()))}"


def split_phrase(split: str, folds: int) -> str:
    kind, _, source = split.partition(" ")
    return _SPLITS.get(kind, _SPLITS[""]).format(folds=folds, source=source or "the dataset")


def _splits(results: pd.DataFrame) -> str:
    datasets = defaultdict(list)
    for name, split, folds in results[["dataset", "split", "folds"]].drop_duplicates().to_numpy():
        datasets[split_phrase(split, folds)].append(name)
    if len(datasets) == 1:
        return next(iter(datasets))
    return "; ".join(f"{how} for {joined(names, most=3)}" for how, names in datasets.items())


def rate_title(rate: float) -> str:
    return f"With {100 * rate:g}% of the training labels dropped"
