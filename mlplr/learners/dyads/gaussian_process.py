"""The posterior mean of a Gaussian process over cells. likelihood.py defines its terms K and B."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from mlplr._arrays import Floats
from mlplr._stored import Stored, require
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.dyads.likelihood import EXPLAINED, OWN, SHARED, FullTable
from mlplr.learners.dyads.prior import MIN_FULL_SHARE, CentredKernel, Prior

# A larger table is approximated by a subset of its rows.
MAX_ROWS = 1000
MAX_WORK = 4e7  # n_samples^2 * n_labels, which is about the cost of a step of the solver
# Sparse tables with little noise need many steps. The solver stops short after a few seconds.
MAX_TOTAL_WORK = 3e10
MAX_STEPS = 5000
TOLERANCE = 1e-5
# Features identify a row if at least this share of the training rows have distinct ones.
MIN_DISTINCT_SHARE = 0.9


@dataclass(eq=False)
class GaussianProcess(Stored):
    """A `Prior`, conditioned on the observed cells of a table."""

    prior: Prior
    kernel: CentredKernel
    dual: Floats  # (n_training_rows, n_labels): the coefficient of each cell, or 0 if unobserved

    @classmethod
    def fit(
        cls,
        rows: FeatureTable,
        labels: FeatureTable,
        targets: Floats,
        rng: np.random.Generator,
        prior: Prior,
    ) -> Self:
        kept = np.sort(rng.permutation(len(rows))[: max_rows(len(labels))])
        kernel = CentredKernel.fit(prior.row_parts, rows.take(kept))
        B = prior.label_covariances(labels)
        dual = _solve(kernel(kernel.rows), B, prior.standardise(targets[kept]))
        return cls(prior, kernel, dual)

    def predict(self, rows: FeatureTable, labels: FeatureTable) -> Floats:
        """Return the expected targets, of shape (len(rows), len(labels))."""
        n_known = self.dual.shape[1]
        B = self.prior.label_covariances(labels)[:, :n_known]
        shared = self.dual.sum(axis=0) @ B[SHARED]
        own_without_noise = B[OWN] - self.prior.noise_variance * np.eye(n_known, len(labels))
        dual_by_similarity = [self.kernel(block) @ self.dual for block in _blocks(rows)]
        explained = np.vstack(dual_by_similarity) @ B[EXPLAINED]
        own = self._dual_of_same_rows(rows) @ own_without_noise
        return np.asarray(self.prior.mean + self.prior.deviation * (shared + explained + own))

    def check(self) -> None:
        """Raise an error unless the arrays fit together."""
        self.kernel.rows.check()
        require(len(self.dual) == len(self.kernel.rows))

    def _dual_of_same_rows(self, rows: FeatureTable) -> Floats:
        """Return the coefficients of the training row that each row is, or 0 for a new row.

        How a substrate took to the known ligands says much about how it will take to a new one.
        """
        training_keys = self.kernel.rows.fingerprints()
        counts = Counter(training_keys)
        pairs = zip(training_keys, self.dual, strict=True)
        dual_of_key = {key: dual for key, dual in pairs if counts[key] == 1}
        duals = np.zeros((len(rows), self.dual.shape[1]))
        if len(counts) >= MIN_DISTINCT_SHARE * len(training_keys):
            for row, key in enumerate(rows.fingerprints()):
                if key in dual_of_key:
                    duals[row] = dual_of_key[key]
        return duals


def max_rows(n_labels: int) -> int:
    """Return the number of training rows beyond which a subset is used."""
    return min(MAX_ROWS, int(math.sqrt(MAX_WORK / n_labels)))


def _blocks(rows: FeatureTable) -> list[FeatureTable]:
    """Cut rows into blocks, whose kernels with the training rows are small enough to hold."""
    starts = range(0, max(len(rows), 1), MAX_ROWS)
    return [rows.take(slice(start, start + MAX_ROWS)) for start in starts]


def _solve(K: Floats, B: Floats, targets: Floats) -> Floats:
    """Multiply the observed targets by the inverse of their covariance, and return them as a table.

    Conjugate gradients need only products with the covariance. Its Kronecker structure makes those
    cheap, so the matrix of all pairs of cells is never built. A table that is nearly full needs few
    steps, since the exact solution for a full one serves as a preconditioner.
    """
    is_observed = np.isfinite(targets)

    def as_table(cells: Floats) -> Floats:
        table = np.zeros(targets.shape)
        table[is_observed] = cells
        return table

    def on_cells(function: Callable[[Floats], Floats]) -> LinearOperator:
        shape = (int(is_observed.sum()),) * 2
        return LinearOperator(
            shape, lambda cells: function(as_table(cells))[is_observed], dtype=float
        )

    def times_covariance(table: Floats) -> Floats:
        return np.asarray(table.sum(axis=0) @ B[SHARED] + K @ table @ B[EXPLAINED] + table @ B[OWN])

    preconditioner = None
    if is_observed.mean() >= MIN_FULL_SHARE:
        preconditioner = on_cells(FullTable(K, np.nan_to_num(targets)).solver(B))
    covariance = on_cells(times_covariance)
    values = targets[is_observed]
    n_steps = min(MAX_STEPS, int(MAX_TOTAL_WORK / (targets.size * sum(targets.shape))))
    solution, _ = cg(covariance, values, rtol=TOLERANCE, maxiter=n_steps, M=preconditioner)
    return as_table(solution)
