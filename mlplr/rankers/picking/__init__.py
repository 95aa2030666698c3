"""The objective regret: models of each label's expected score, blended by held-out regret.

A `Picker` is plain data. Inside it, scores run from 0 for the worst in training to 1 for the
best, and attributes are quantiles: so neither has a unit, an offset or a heavy tail.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from mlplr.arrays import Floats
from mlplr.rankers.base.pairs import in_blocks
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.base.validation import held_out_folds
from mlplr.rankers.picking.models import Model, estimate
from mlplr.rankers.trees.growing import leaf_means
from mlplr.rankings import best_shares, mean_scores

ENOUGH_HELD_OUT_ROWS, MOST_HELD_OUT_ROWS = 2000, 4000
RESAMPLES = 100
MOST_QUANTILES = 2000
TEMPERATURES = 2.0 ** np.arange(-12, 3, 0.5)

Picker: TypeAlias = dict[str, Any]
Learner: TypeAlias = Callable[[Rows, np.random.Generator], Model]


def fit_picker(rows: Rows, learners: Mapping[str, Learner], rng: np.random.Generator) -> Picker:
    """The inner folds' models stay, beside one of all rows. A lone learner needs no folds."""
    picker, rows = _without_units(rows)
    limits = {"enough": ENOUGH_HELD_OUT_ROWS, "most": MOST_HELD_OUT_ROWS}
    folds = held_out_folds(rows, rng, **limits) if len(learners) > 1 else []
    parts = [*(rows.take(training) for training, _ in folds), rows]
    with threadpool_limits(1):
        models = [[learn(part, rng) for part in parts] for learn in learners.values()]
        weights, temperature = np.full(len(models), 1 / len(models)), 1.0
        if folds:
            tests = [test for _, test in folds]
            held_out = rows.take(np.concatenate(tests))
            estimates = np.array(
                [np.vstack([*map(estimate, each, (rows.X[t] for t in tests))]) for each in models]
            )
            weights = _weights(estimates, held_out, rng)
            temperature = _temperature(np.tensordot(weights, estimates, 1), held_out.known_scores)
    sizes = np.array([len(part.y) for part in parts])
    members = dict(zip(learners, models, strict=True))
    return picker | {
        "members": members,
        "weights": dict(zip(learners, weights.tolist(), strict=True)),
        "shares": sizes / sizes.sum(),
        "temperature": temperature,
    }


def expected_scores(picker: Picker, X: Floats) -> Floats:
    expected: Floats = picker["low"] + picker["span"] * _blend(picker, _quantiles(picker, X))
    return expected


def best_chances(picker: Picker, X: Floats, among: Sequence[int]) -> Floats:
    """How often each label is best in the row's leaves or, with no trees, a softmax of scores."""
    X = _quantiles(picker, X)
    for models in picker["members"].values():
        if models[0]["kind"] == "trees":
            each = [leaf_means(m["forest"], X, best_shares(m["scores"][:, among])) for m in models]
            chances = np.tensordot(picker["shares"], each, 1)
            return np.asarray(chances / chances.sum(axis=1, keepdims=True))
    return np.asarray(softmax(_blend(picker, X)[:, among] / picker["temperature"], axis=1))


def _without_units(rows: Rows) -> tuple[Picker, Rows]:
    useful = np.flatnonzero(np.isfinite(rows.known_scores).any(axis=1) & (rows.weights > 0))
    if len(useful):
        rows = rows.take(useful)
    else:  # One tied row trains every kind of model to indifference.
        rows = Rows(rows.X[:1], rows.y[:1], scores=np.zeros_like(rows.y[:1]))
    low = float(np.nanmin(rows.known_scores))
    span = float(np.nanmax(rows.known_scores)) - low or 1.0
    steps = np.sort(rows.X, axis=0)[:: 1 + len(rows.X) // MOST_QUANTILES]
    picker = {"low": low, "span": span, "steps": steps}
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
    columns = [
        (steps.searchsorted(values) + steps.searchsorted(values, "right")) / len(steps) - 1
        for steps, values in zip(picker["steps"].T, X.T, strict=True)
        if steps[0] < steps[-1]
    ]
    return np.column_stack(columns or [np.zeros(len(X))]).astype(np.float32)


def _blend(picker: Picker, X: Floats) -> Floats:
    def blend(block: Floats) -> Any:
        return sum(
            weight * share * estimate(model, block)
            for name, weight in picker["weights"].items()
            if weight
            for model, share in zip(picker["members"][name], picker["shares"], strict=True)
        )

    return in_blocks(blend, X, 1)


def _weights(estimates: Floats, held_out: Rows, rng: np.random.Generator) -> Floats:
    """How often each learner has the least regret in a Bayesian bootstrap (Rubin 1981).

    Regret hangs on a few costly rows, so the weights that minimise it outright would fit noise.
    """
    scores = held_out.known_scores
    regrets = scores.max(axis=1) - scores[np.arange(len(scores)), estimates.argmax(axis=2)]
    totals = (regrets * held_out.weights) @ rng.exponential(size=(len(scores), RESAMPLES))
    wins = totals <= totals.min(axis=0) * (1 + 1e-9)
    return np.asarray((wins / wins.sum(axis=0)).mean(axis=1))


def _temperature(estimates: Floats, scores: Floats) -> float:
    truth = best_shares(scores)
    return float(
        min(TEMPERATURES, key=lambda t: np.square(softmax(estimates / t, 1) - truth).sum())
    )
