"""The objective regret: models of each label's expected score, blended by held-out regret.

A `Picker` is plain data. Inside it, scores run from 0 for the worst in training to 1 for the
best, and attributes are quantiles: so neither has a unit, an offset or a heavy tail.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, Ints, Mask, in_blocks
from mlplr.learners.forest.trees import leaf_means
from mlplr.learners.score_regression import RANKS, SCORES, Model, estimate
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankings.aggregation import first_place_shares, mean_scores
from mlplr.splitting.inner import held_out_folds

ENOUGH_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS = 2000, 4000
RESAMPLES = 200
MAX_QUANTILES = 2000
TEMPERATURES = 2.0 ** np.arange(-12, 3, 0.5)
# How much the estimated ranks may count beside the estimated scores, spread for spread.
RANK_MIXES = (0, 0.1, 0.2, 0.4, 0.8)

Picker: TypeAlias = dict[str, Any]


class Learner(NamedTuple):
    fit: Callable[[TrainingData, np.random.Generator], Model]
    copies: int = 1  # fitted to all rows in the end, and averaged


def fit_picker(
    rows: TrainingData, learners: Mapping[str, Learner], rng: np.random.Generator
) -> Picker:
    """`weights` has a row for each learner: that of its scores, and that of its ranks."""
    picker, rows = _without_units(rows)
    limits = {"enough": ENOUGH_HELD_OUT_ROWS, "most": MAX_HELD_OUT_ROWS}
    weights, temperature = np.tile([1 / len(learners), 0], (len(learners), 1)), 1.0
    with threadpool_limits(1):
        if folds := held_out_folds(rows, rng, **limits) if len(learners) > 1 else []:
            held_out = rows.take(np.concatenate([test for _, test in folds]))
            estimates = np.array([_held_out(each, rows, folds, rng) for each in learners.values()])
            weights = _weights(estimates, held_out, rng)
            ranks = np.tensordot(weights[:, 0], estimates[:, :, RANKS], 1)
            temperature = _temperature(ranks, held_out.known_scores)
        members = [[fit(rows, rng) for _ in range(copies)] for fit, copies in learners.values()]
    return picker | {"members": members, "weights": weights, "temperature": temperature}


def expected_scores(picker: Picker, X: Floats) -> Floats:
    """Where the ranks tip the balance between two labels, those swap their estimates.

    So the order is always that of the expected scores, and these stay among the scores seen.
    """

    def expected(block: Floats) -> Floats:
        estimates, weights = _estimates(picker, block), picker["weights"]
        scores = np.tensordot(weights[:, 0], estimates[:, :, SCORES], 1)
        merits = np.einsum("mp,mrpl->rl", weights, estimates)
        places = merits.argsort(axis=1, kind="stable").argsort(axis=1)
        return np.take_along_axis(np.sort(scores, axis=1), places, axis=1)

    return np.asarray(picker["low"] + picker["span"] * _in_blocks(picker, expected, X))


def best_chances(picker: Picker, X: Floats, among: Sequence[int]) -> Floats:
    """How often each label is best in the row's leaves or, with no trees, a softmax of ranks."""
    forests = [model for models in picker["members"] for model in models if "forest" in model]
    winners = [first_place_shares(model["table"][:, SCORES][:, among]) for model in forests]

    def chances(block: Floats) -> Any:
        if not forests:
            ranks = np.tensordot(picker["weights"][:, 0], _estimates(picker, block)[:, :, RANKS], 1)
            return softmax(ranks[:, among] / picker["temperature"], axis=1)
        wins = sum(leaf_means(m["forest"], block, w) for m, w in zip(forests, winners, strict=True))
        return wins / np.sum(wins, axis=1, keepdims=True)

    return _in_blocks(picker, chances, X)


def varying_attributes(picker: Picker) -> Mask:
    """Those that its models see."""
    return np.asarray(picker["steps"][0] < picker["steps"][-1])


def _without_units(rows: TrainingData) -> tuple[Picker, TrainingData]:
    useful = np.flatnonzero(np.isfinite(rows.known_scores).any(axis=1) & (rows.weights > 0))
    if len(useful):
        rows = rows.take(useful)
    else:  # One tied row trains every kind of model to indifference.
        rows = TrainingData(rows.X[:1], rows.y[:1], scores=np.zeros_like(rows.y[:1]))
    low = float(np.nanmin(rows.known_scores))
    span = float(np.nanmax(rows.known_scores)) - low or 1.0
    steps = np.sort(rows.X, axis=0)[:: 1 + len(rows.X) // MAX_QUANTILES]
    picker = {"low": low, "span": span, "steps": steps, "labels": rows.y.shape[1]}
    # Rounding lets equal scores stay equal in another unit.
    scores = ((rows.known_scores - low) / span).round(12)
    return picker, rows._replace(X=_quantiles(picker, rows.X), scores=_filled(scores))


def _filled(scores: Floats) -> Floats:
    """A gap gets its label's mean, moved by how far its row's other scores lie from theirs."""
    means = mean_scores(scores)
    guess = (means + np.nanmean(scores - means, axis=1, keepdims=True)).clip(0, 1)
    return np.where(np.isnan(scores), guess * np.isfinite(scores).any(axis=0), scores)


def _quantiles(picker: Picker, X: Floats) -> Floats:
    """Each value's place among the training values, from -1 to 1. Constant columns are dropped."""
    varying = varying_attributes(picker)
    columns = [
        (steps.searchsorted(values) + steps.searchsorted(values, "right")) / len(steps) - 1
        for steps, values in zip(picker["steps"].T[varying], X.T[varying], strict=True)
    ]
    return np.column_stack(columns or [np.zeros(len(X))]).astype(np.float32)


def _in_blocks(picker: Picker, function: Callable[[Floats], Floats], X: Floats) -> Floats:
    return in_blocks(lambda block: function(_quantiles(picker, block)), X, 4 * picker["labels"])


def _estimates(picker: Picker, X: Floats) -> Floats:
    return np.array([np.mean([estimate(m, X) for m in models], 0) for models in picker["members"]])


def _held_out(
    learner: Learner, rows: TrainingData, folds: list[tuple[Ints, Ints]], rng: np.random.Generator
) -> Floats:
    return np.concatenate(
        [estimate(learner.fit(rows.take(known), rng), rows.X[test]) for known, test in folds]
    )


def _weights(estimates: Floats, held_out: TrainingData, rng: np.random.Generator) -> Floats:
    """The mean of the simple blends that have the least regret in Bayesian bootstraps.

    Regret hangs on a few costly rows, so the blend that minimises it outright would fit noise.
    """
    scores, blends = held_out.known_scores, np.array(list(_simple_blends(estimates)))
    picks = [np.einsum("mp,mrpl->rl", blend, estimates).argmax(axis=1) for blend in blends]
    regrets = scores.max(axis=1) - scores[np.arange(len(scores)), picks]
    totals = (regrets * held_out.weights) @ rng.exponential(size=(len(scores), RESAMPLES))
    wins = totals <= totals.min(axis=0) * (1 + 1e-9)
    return np.tensordot((wins / wins.sum(axis=0)).mean(axis=1), blends, 1)


def _simple_blends(estimates: Floats) -> Iterator[Floats]:
    """Each learner alone and each two by halves, leaning more or less on their ranks.

    Failures are rare, and so their rate is hard to estimate; ranks are steadier, but blind to risk.
    """
    mean = estimates.mean(axis=0)
    spread = (mean - mean.mean(axis=2, keepdims=True)).std(axis=(0, 2))
    for two in combinations_with_replacement(range(len(estimates)), 2):
        shares = np.bincount(two, minlength=len(estimates)) / 2
        for leaning in RANK_MIXES:
            yield np.outer(shares, [1, leaning * spread[SCORES] / (spread[RANKS] or 1)])


def _temperature(estimates: Floats, scores: Floats) -> float:
    truth = first_place_shares(scores)
    return float(
        min(TEMPERATURES, key=lambda t: np.square(softmax(estimates / t, 1) - truth).sum())
    )
