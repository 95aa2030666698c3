"""Simulated duels with an uneven schedule, and a literal Bradley-Terry fit to judge by."""

import numpy as np
from scipy.stats import kendalltau


def uneven_duels(n_samples, n_labels, *, leagues=1, tie_rate=0.0, seed=0):
    """Return three features, and positions in which each row observes two labels.

    The first feature is the row's league, and each league has strengths of its own. The others are
    noise. A label meets only those of about its own strength, and some play far more than others.
    """
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, 3))
    X[:, 0] = rng.integers(leagues, size=n_samples)
    y = np.full((n_samples, n_labels), np.nan)
    first, second = np.triu_indices(n_labels, 1)
    is_scheduled = second - first <= max(2, n_labels // 5)
    for league in range(leagues):
        rows = np.flatnonzero(X[:, 0] == league)
        best_first = rng.permutation(n_labels)
        activity = rng.lognormal(sigma=0.8, size=n_labels)
        frequency = is_scheduled * activity[first] * activity[second]
        pairs = rng.choice(len(first), len(rows), p=frequency / frequency.sum())
        advantage = 5 * (second[pairs] - first[pairs]) / n_labels
        is_upset = rng.logistic(size=len(rows)) > advantage
        is_tie = rng.random(len(rows)) < tie_rate
        y[rows, best_first[first[pairs]]] = np.where(is_upset & ~is_tie, 2, 1)
        y[rows, best_first[second[pairs]]] = np.where(is_upset | is_tie, 1, 2)
    return X, y


def zermelo(y):
    """Return the maximum-likelihood log-strengths by Zermelo's iteration. A tie is half a win."""
    n_labels = y.shape[1]
    wins = np.zeros((n_labels, n_labels))
    for row in y:
        observed = np.flatnonzero(np.isfinite(row))
        for a in observed:
            for b in observed[observed != a]:
                wins[a, b] += (row[a] < row[b]) + (row[a] == row[b]) / 2
    wins += 1e-6  # Otherwise a label that never wins has no logarithm.
    games = wins + wins.T
    strengths = np.ones(n_labels)
    for _ in range(5000):
        previous = strengths
        strengths = wins.sum(axis=1) / (games / np.add.outer(strengths, strengths)).sum(axis=1)
        if np.abs(strengths / previous - 1).max() < 1e-7:
            break
    return np.log(strengths) - np.log(strengths).mean()


def agreement(positions, X_test, X, y):
    """Return the mean Kendall's tau of `positions` with a Bradley-Terry fit to their league."""
    strengths = {league: zermelo(y[X[:, 0] == league]) for league in np.unique(X[:, 0])}
    taus = [
        kendalltau(-predicted, strengths[league]).statistic
        for predicted, league in zip(positions, X_test[:, 0], strict=True)
    ]
    return np.nan_to_num(taus).mean()
