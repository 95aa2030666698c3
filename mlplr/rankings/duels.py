"""Duels, in which a row compares only two labels, and their Bradley-Terry (1952) model.

Votes and win rates mislead on duels, since a label that meets weak opponents wins often. The model
gives each label a utility, such that the difference of two is the log-odds that the first wins.
A small heat counts as a duel between each two of its labels, and a tie as half a win.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from mlplr._arrays import Floats, Ints, Mask
from mlplr.rankings.pairs import pair_differences

MAX_HEAT_SIZE = 8
# It keeps the utility of an unbeaten label finite, and is too small to move any other.
L2_PENALTY = 0.001
DECIMALS = 9  # Utilities are rounded, so that the order of summation cannot split a tie.


def are_duels(y: Floats) -> bool:
    """Tell whether the rows are duels or small heats among a larger number of labels.

    A heat is small if it has at most half of the labels, and at most `MAX_HEAT_SIZE`.
    """
    n_labels = y.shape[1]
    largest_row = np.isfinite(y).sum(axis=1).max(initial=0)
    if largest_row == 2:
        return bool(n_labels > 2)
    return bool(2 < largest_row <= min(n_labels / 2, MAX_HEAT_SIZE))


class Duels(NamedTuple):
    """Every two labels that a row observes. Each array has the shape (n_duels,)."""

    row: Ints
    first: Ints
    second: Ints
    won: Floats  # 1 if the first label won, 1/2 for a tie, and 0 if it lost
    n_labels: int

    @classmethod
    def from_positions(cls, y: Floats) -> Self:
        """List the duels in positions of shape (n_samples, n_labels)."""
        rows, labels = np.nonzero(np.isfinite(y))
        # These cells are sorted by row, so a row's labels are fewer than MAX_HEAT_SIZE cells apart.
        distances = np.arange(1, MAX_HEAT_SIZE)
        starts = [np.flatnonzero(rows[:-distance] == rows[distance:]) for distance in distances]
        ends = [start + distance for start, distance in zip(starts, distances, strict=True)]
        row = rows[np.concatenate(starts)]
        first = labels[np.concatenate(starts)]
        second = labels[np.concatenate(ends)]
        won = (1 + np.sign(y[row, second] - y[row, first])) / 2
        return cls(row, first, second, won, y.shape[1])

    @property
    def tie_rate(self) -> float:
        return float(np.mean(self.won == 0.5))

    def take(self, index: Mask) -> Self:
        """Return the duels that `index` selects."""
        return self._replace(
            row=self.row[index],
            first=self.first[index],
            second=self.second[index],
            won=self.won[index],
        )

    def log_odds(self, utilities: Floats) -> Floats:
        """Return the log-odds of each duel, given utilities of shape (n_samples, n_labels)."""
        return np.asarray(utilities[self.row, self.first] - utilities[self.row, self.second])

    def losses(self, log_odds: Floats) -> Floats:
        """Return the negative log-likelihood of each duel."""
        return np.asarray(np.logaddexp(0, log_odds) - self.won * log_odds)

    def surprises(self, log_odds: Floats) -> Floats:
        """Return how much more the first label of each duel won than was expected."""
        return np.asarray(self.won - expit(log_odds))

    def gradient(self, log_odds: Floats) -> Floats:
        """Return the gradient of the total loss in the labels' utilities, of shape (n_labels,)."""
        surprises = self.surprises(log_odds)
        as_first = np.bincount(self.first, surprises, self.n_labels)
        as_second = np.bincount(self.second, surprises, self.n_labels)
        return np.asarray(as_second - as_first)

    def hessian(self, log_odds: Floats) -> Floats:
        """Return the Hessian of that loss, of shape (n_labels, n_labels)."""
        probabilities = expit(log_odds)
        by_pair = np.zeros((self.n_labels, self.n_labels))
        np.add.at(by_pair, (self.first, self.second), probabilities * (1 - probabilities))
        by_pair += by_pair.T
        return np.asarray(np.diag(by_pair.sum(axis=1)) - by_pair)


def bradley_terry(duels: Duels) -> Floats:
    """Return the likeliest utilities, of shape (n_labels,). Their mean is 0."""

    def log_odds(utilities: Floats) -> Floats:
        return np.asarray(utilities[duels.first] - utilities[duels.second])

    def loss(utilities: Floats) -> float:
        return float(duels.losses(log_odds(utilities)).sum() + L2_PENALTY / 2 * sum(utilities**2))

    def gradient(utilities: Floats) -> Floats:
        return duels.gradient(log_odds(utilities)) + L2_PENALTY * utilities

    def hessian(utilities: Floats) -> Floats:
        return duels.hessian(log_odds(utilities)) + L2_PENALTY * np.eye(duels.n_labels)

    start = np.zeros(duels.n_labels)
    best = minimize(loss, start, method="trust-ncg", jac=gradient, hess=hessian, tol=1e-8)
    return np.asarray(best.x.round(DECIMALS))


def duel_outcomes(utilities: Floats, tie_rate: float) -> Floats:
    """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).

    `utilities` has the shape (n_samples, n_labels). A pair ties at the `tie_rate`, or less often if
    its weaker label is expected to earn too few points for that.
    """
    points = expit(pair_differences(utilities))
    tie = np.minimum(tie_rate, 2 * np.minimum(points, 1 - points))
    return np.stack([points - tie / 2, tie, 1 - points - tie / 2], axis=1)
