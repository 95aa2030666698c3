"""The prior of a Gaussian process over cells, fitted by maximising the marginal likelihood.

likelihood.py defines the covariance, and its terms K and B.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.dyads.likelihood import EXPLAINED, OWN, FullTable, SomeCells
from mlplr.learners.dyads.parts import (
    MAX_NUMERIC_LABEL_PARTS,
    Part,
    find_parts,
    label_kernels,
    row_kernel,
)

CONSTANT, IDENTITY = range(2)  # the first two label kernels

# The log-weights have a normal hyperprior. It expects each term of B to have about a quarter of the
# variance, shared evenly among its kernels, and more for the level of a row and for noise.
HYPERPRIOR_DEVIATION = 1.5
EVEN_SHARE = 0.25
LEVEL_AND_NOISE_WEIGHT = 0.15
LOG_WEIGHT_BOUNDS = (-12, 3)
JITTER = 1e-3  # the least variance of the noise
MAX_ITERATIONS = 25

# These bound the cost of fitting the weights.
MAX_ROWS = 500
MIN_FULL_SHARE = 0.95  # A table with this share of its cells is treated as full.
MAX_CELLS = 700  # of any other table
MAX_CELLS_PER_ROW = 64


@dataclass(eq=False)
class Prior(Stored):
    """The mean and the covariance of a table's cells, before any of them is seen."""

    mean: float
    deviation: float  # B is for targets that are divided by this
    row_parts: list[Part]
    label_parts: list[Part]
    weights: Floats  # (3, n_kernels): the weight of each label kernel in each term of B

    @classmethod
    def unfitted(cls, rows: FeatureTable, labels: FeatureTable, targets: Floats) -> Self:
        """Return the prior whose weights are the centre of the hyperprior."""
        label_parts = find_parts(labels, MAX_NUMERIC_LABEL_PARTS)
        n_kernels = len(label_kernels(label_parts, labels.take(slice(1))))
        weights = np.full((3, n_kernels), EVEN_SHARE / n_kernels)
        weights[[EXPLAINED, OWN, OWN], [CONSTANT, CONSTANT, IDENTITY]] = LEVEL_AND_NOISE_WEIGHT
        mean = float(np.nanmean(targets))
        deviation = float(np.nanstd(targets)) or 1.0
        return cls(mean, deviation, find_parts(rows), label_parts, weights)

    @classmethod
    def fit(
        cls, rows: FeatureTable, labels: FeatureTable, targets: Floats, rng: np.random.Generator
    ) -> Self:
        """Return the prior with the most probable weights."""
        prior = cls.unfitted(rows, labels, targets)
        sample = rng.permutation(np.flatnonzero(np.isfinite(targets).any(axis=1)))[:MAX_ROWS]
        rows = rows.take(sample)
        K = CentredKernel.fit(prior.row_parts, rows)(rows)
        likelihood = _likelihood(K, prior.standardise(targets[sample]), rng)
        kernels = label_kernels(prior.label_parts, labels)
        centre = np.log(prior.weights).ravel()

        def loss_and_gradient(log_weights: Floats) -> tuple[float, Floats]:
            weights = np.exp(log_weights).reshape(3, -1)
            log_likelihood, gradient_in_b = likelihood(_mix(weights, kernels))
            gradient = weights * np.tensordot(gradient_in_b, kernels, axes=([1, 2], [1, 2]))
            z_scores = (log_weights - centre) / HYPERPRIOR_DEVIATION
            loss = 0.5 * z_scores @ z_scores - log_likelihood
            return float(loss), z_scores / HYPERPRIOR_DEVIATION - gradient.ravel()

        best = minimize(
            loss_and_gradient,
            centre,
            jac=True,
            method="L-BFGS-B",
            bounds=[LOG_WEIGHT_BOUNDS] * len(centre),
            options={"maxiter": MAX_ITERATIONS, "ftol": 1e-5},
        )
        return replace(prior, weights=np.exp(best.x).reshape(3, -1))

    def standardise(self, targets: Floats) -> Floats:
        return (targets - self.mean) / self.deviation

    def label_covariances(self, labels: FeatureTable) -> Floats:
        """Return B, of shape (3, n_labels, n_labels)."""
        return _mix(self.weights, label_kernels(self.label_parts, labels))

    @property
    def noise_variance(self) -> float:
        """Return the part of the diagonal of B[OWN] that no two cells share."""
        return float(self.weights[OWN, IDENTITY]) + JITTER


@dataclass(eq=False)
class CentredKernel(Stored):
    """K: the kernel of rows, centred on the training rows and scaled to a mean diagonal of 1."""

    parts: list[Part]
    rows: FeatureTable  # the training rows
    means: Floats  # each one's mean similarity to all of them
    factor: float

    @classmethod
    def fit(cls, parts: list[Part], rows: FeatureTable) -> Self:
        similarities = row_kernel(parts, rows, rows)
        means = similarities.mean(axis=0)
        variance = float(similarities.diagonal().mean() - means.mean())
        # If all rows are alike, their features explain nothing.
        return cls(parts, rows, means, 1 / variance if variance > 1e-9 else 0.0)

    def __call__(self, rows: FeatureTable) -> Floats:
        """Return the kernel of `rows` with the training rows, of shape (len(rows), n_training)."""
        similarities = row_kernel(self.parts, rows, self.rows) - self.means
        return np.asarray(self.factor * (similarities - similarities.mean(axis=1, keepdims=True)))


def _mix(weights: Floats, kernels: Floats) -> Floats:
    B = np.tensordot(weights, kernels, 1)
    B[OWN] += JITTER * np.eye(kernels.shape[1])
    return B


def _likelihood(K: Floats, targets: Floats, rng: np.random.Generator) -> FullTable | SomeCells:
    is_observed = np.isfinite(targets)
    if is_observed.mean() >= MIN_FULL_SHARE and is_observed.any(axis=0).all():
        return FullTable(K, _fill_additively(targets))
    return SomeCells(K, targets, *_sample_cells(targets, rng))


def _fill_additively(targets: Floats) -> Floats:
    """Fill a missing cell with its label's mean, plus its row's mean deviation from those."""
    label_means = np.nanmean(targets, axis=0)
    row_offsets = np.nanmean(targets - label_means, axis=1, keepdims=True)
    return np.where(np.isnan(targets), label_means + row_offsets, targets)


def _sample_cells(targets: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return the rows and labels of some observed cells, from the first rows.

    All rows prefer the same labels, since only cells that share a row or a label show the effects
    of those.
    """
    label_order = rng.permutation(targets.shape[1])
    is_observed = np.isfinite(targets[:, label_order])
    is_sampled = is_observed & (is_observed.cumsum(axis=1) <= MAX_CELLS_PER_ROW)
    rows, places = np.nonzero(is_sampled)
    return rows[:MAX_CELLS], label_order[places[:MAX_CELLS]]
