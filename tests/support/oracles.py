"""Slow, literal versions of the paper's rules, in float64 and one network at a time."""

from itertools import combinations

import numpy as np
from scipy.stats import kendalltau, rankdata


def ascending(values):
    """The smallest value has position 1, and equal values are ordered by index."""
    return rankdata(values, method="ordinal")


def forward(hidden_weights, output_weights, x):
    inputs = np.append(x, 1)
    hidden = np.append(1 / (1 + np.exp(-hidden_weights @ inputs)), 1)
    return inputs, hidden, output_weights @ hidden


def ranking_error(truth, predicted):
    ordered = [(a, b) for a, b in combinations(range(len(truth)), 2) if truth[a] != truth[b]]
    wrong = [(truth[a] < truth[b]) != (predicted[a] < predicted[b]) for a, b in ordered]
    return np.mean(wrong) if wrong else 0


def signals(approach, mix, truth, predicted, seen, output_weights):
    """One row for each observed label: a single signal, or one for each of its weights."""
    e, local = ranking_error(truth, predicted), truth - predicted
    if approach == "IWSGA":
        position = ascending(output_weights.ravel()).reshape(output_weights.shape)
        return np.where(position > output_weights.size / 2, -e, e)[seen]
    by_weight = ascending(output_weights.mean(axis=1))
    combined = {
        "product": local * e,
        "square": local * e**2,
        "sign": np.sign(local) * e,
        "sum": local + np.sign(local) * e,
    }
    return {
        "GA": np.full(len(truth), e),
        "LA": local,
        "CA": combined[mix],
        "WSGA": -e * np.sign(by_weight - (len(by_weight) + 1) / 2)[seen],
        "SSGA": -e * np.sign(predicted - (len(predicted) + 1) / 2),
    }[approach][:, None]


def learn_row(hidden_weights, output_weights, x, ranking, approach, rate, mix, top_weight):
    inputs, hidden, outputs = forward(hidden_weights, output_weights, x)
    seen = ~np.isnan(ranking)
    truth, predicted = rankdata(ranking[seen]), ascending(outputs[seen])
    if ranking_error(truth, predicted) == 0:
        return
    emphasis = truth**-top_weight / np.mean(truth**-top_weight)
    c = np.zeros_like(output_weights)
    plain = signals(approach, mix, truth, predicted, seen, output_weights)
    shift = np.average(plain, axis=0, weights=emphasis) - plain.mean(axis=0)
    c[seen] = (plain - shift) * emphasis[:, None]
    gradient = hidden * (1 - hidden) * (c * output_weights).sum(axis=0)
    output_weights += rate * c * hidden
    hidden_weights += rate * np.outer(gradient[:-1], inputs)


def training_tau(hidden_weights, output_weights, X, y):
    taus = []
    for x, ranking in zip(X, y, strict=True):
        seen = ~np.isnan(ranking)
        if len(set(ranking[seen])) > 1:
            outputs = forward(hidden_weights, output_weights, x)[2]
            taus.append(kendalltau(ranking[seen], ascending(outputs[seen])).statistic)
    return round(np.mean(taus), 10)


def train_mlp(X, y, approach, *, seed, epochs, restarts, hidden=3, mix="product", top_weight=0.0):
    """The weights with the best training tau, of those after each epoch of each restart."""
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    rng = np.random.RandomState(seed)
    candidates = []
    for _ in range(restarts):
        weights = [
            rng.standard_normal((hidden, X.shape[1] + 1)),
            rng.standard_normal((y.shape[1], hidden + 1)),
        ]
        for _ in range(epochs):
            for x, ranking in zip(X, y, strict=True):
                learn_row(*weights, x, ranking, approach, 0.2, mix, top_weight)
            candidates.append([layer.copy() for layer in weights])
    return max(candidates, key=lambda weights: training_tau(*weights, X, y))
