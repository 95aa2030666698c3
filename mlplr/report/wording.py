"""Phrases and number formats that several documents share."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd

from mlplr._names import format_names
from mlplr.analysis.scores import DATASET_AND_METHOD, Scores, finished_repeats
from mlplr.metrics.registry import METRICS

# Beyond this, nobody reads a list of all pairs, or a figure with a line for each method.
MAX_METHODS_SHOWN = 40
# Scores outside this range would show too few or too many digits with three decimals.
_MIN_FIXED_POINT_SCORE = 0.01
_MAX_FIXED_POINT_SCORE = 1e9

# The column `split` of a results file holds a kind of split, and then its source: the column or
# the file that defines it, as in "group substrate". It is empty for shuffled folds.
_SPLIT_PHRASES = {
    "": "{folds}-fold cross-validation",
    "group": "{folds}-fold cross-validation grouped by {source}",
    "time": "{folds}-fold validation forward in time by {source}",
    "fold-column": "the {folds} folds given in {source}",
    "test": "a test on {source}",
    "hold-out-labels": "{folds}-fold cross-validation over the labels, grouped by {source}",
}


def metric_name(metric: str) -> str:
    """Return a metric's name in prose. An unknown name is returned as it is."""
    return METRICS[metric].title if metric in METRICS else metric


def number_spec(scores: Scores) -> str:
    """Return the format of these scores: three decimals, unless a dataset's are tiny or huge."""
    is_in_user_units = scores.metric not in METRICS or METRICS[scores.metric].needs_scores
    largest_by_dataset = scores.table.abs().max(axis=1)
    is_tiny = largest_by_dataset.between(0, _MIN_FIXED_POINT_SCORE, inclusive="neither")
    is_huge = largest_by_dataset >= _MAX_FIXED_POINT_SCORE
    if is_in_user_units and (is_tiny | is_huge).any():
        return ".4g"
    return ".3f"


def direction(scores: Scores) -> str:
    """Return "lower is better" or "higher is better"."""
    return "lower is better" if scores.lower_is_better else "higher is better"


def join_names(names: Iterable[object], max_names: int = 25) -> str:
    """Return a phrase such as "a, b and c", cut short if there are more than `max_names`."""
    words = [str(name) for name in names]
    if len(words) < 2 or len(words) > max_names:
        return format_names(words, max_names)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def count_phrase(count: int, noun: str) -> str:
    """Return a phrase such as "1 row" or "1,200 rows"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def p_value(p: float) -> str:
    """Return a phrase such as "p = 0.012", or a bound if p has underflowed to zero."""
    return f"p = {p:.3g}" if p else "p < 1e-300"


def better_than_phrase(pairs: Iterable[tuple[str, str]]) -> str:
    """Return a phrase such as "A and B are better than C; C is better than D".

    Each pair names the better method first. Without pairs, the phrase is empty.
    """
    clauses = []
    for losers, winners in subjects_by_objects(pairs).items():
        verb = "is" if len(winners) == 1 else "are"
        clauses.append(f"{join_names(winners)} {verb} better than {join_names(losers)}")
    return "; ".join(clauses)


def control_verdict(pairs: Iterable[tuple[str, str]], control: str, alpha: float) -> str:
    """Return the sentence on the significant differences from a control method."""
    verdict = better_than_phrase(pairs) or f"no method is shown to differ from {control}"
    return f"Against the control at alpha = {alpha:g}, {verdict}."


def protocol_phrase(results: pd.DataFrame) -> str:
    """Describe the evaluation, as in "10-fold cross-validation, 3 repeats, seed 0"."""
    splits = _describe_splits(results, split_phrase, preposition="for")
    seeds = join_names(sorted(results["seed"].unique()))
    return f"{splits}, {_repeats_phrase(results)}, seed {seeds}"


def split_phrase(split: str, folds: int) -> str:
    """Return a split in words, such as "5-fold cross-validation grouped by substrate"."""
    kind, _, source = split.partition(" ")
    source = source or "the dataset"
    if kind == "fold-column" and folds == 1:
        return f"a test on the rows marked in {source}"
    if split == "hold-out-labels each":
        return f"{folds}-fold cross-validation over the labels"
    template = _SPLIT_PHRASES.get(kind, _SPLIT_PHRASES[""])
    return template.format(folds=folds, source=source)


def holds_out_labels(results: pd.DataFrame) -> bool:
    """Tell whether all folds hold out labels, so that the baseline is a random order."""
    return bool(results["split"].str.startswith("hold-out-labels").all())


def estimate_sentence(results: pd.DataFrame) -> str:
    """Return the sentence that says to what kind of new data the scores apply."""
    targets = _describe_splits(results, estimate_target, preposition="on")
    return f"The estimate is for {targets}."


def estimate_target(split: str, folds: int) -> str:
    """Return the kind of new data for which a split estimates the score, such as "a new row"."""
    kind, _, source = split.partition(" ")
    if kind == "group":
        return f"a new {source!r}" if source else "a new group"
    if kind == "time":
        return f"a later time, by {source!r}" if source else "a later time"
    if kind == "hold-out-labels":
        labels = "new labels" if source == "each" else f"labels with a new {source!r}"
        return f"{labels}, ranked among each other in the rows that were trained on"
    if kind == "test":
        return f"the rows of the test file {source}" if source else "the test rows"
    if kind == "fold-column" and folds == 1:
        return f"the test rows, as marked in {source!r}" if source else "the test rows"
    if kind == "fold-column" and source:
        return f"the rows of a new fold, like those given in {source!r}"
    return "a new row"


def _repeats_phrase(results: pd.DataFrame) -> str:
    """Return "3 repeats", or "1 to 3 repeats" if datasets or methods differ in their number."""
    keys = results[[*DATASET_AND_METHOD, "repeat", "folds"]]  # A copy of every column can be large.
    finished = finished_repeats(keys)
    n_repeats = finished.groupby(DATASET_AND_METHOD, observed=True)["repeat"].nunique()
    if n_repeats.empty:
        return count_phrase(0, "repeat")
    phrase = count_phrase(n_repeats.max(), "repeat")
    if n_repeats.min() < n_repeats.max():
        return f"{n_repeats.min()} to {phrase}"
    return phrase


def _describe_splits(
    results: pd.DataFrame, describe: Callable[[str, int], str], preposition: str
) -> str:
    """Describe the split that all datasets share or, if they differ, each with its datasets."""
    datasets_by_phrase = defaultdict(list)
    splits = results[["dataset", "split", "folds"]].drop_duplicates()
    for dataset, split, n_folds in splits.to_numpy():
        datasets_by_phrase[describe(split, n_folds)].append(dataset)
    if len(datasets_by_phrase) == 1:
        return next(iter(datasets_by_phrase))
    clauses = []
    for phrase, datasets in datasets_by_phrase.items():
        clauses.append(f"{phrase} {preposition} {join_names(datasets, max_names=3)}")
    return "; ".join(clauses)


def subjects_by_objects(pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, ...], list[str]]:
    """Group the subjects of (subject, object) pairs that have the same objects.

    Each group can then share one sentence, as in "A and B are better than C and D".
    """
    objects_by_subject = defaultdict(list)
    for subject, its_object in pairs:
        objects_by_subject[subject].append(its_object)
    groups = defaultdict(list)
    for subject, objects in objects_by_subject.items():
        groups[tuple(objects)].append(subject)
    return groups
