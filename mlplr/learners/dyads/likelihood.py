"""The marginal likelihood of a Gaussian process over the cells of a table, and its gradient.

The covariance of row i under label a with row j under label b is

    B[SHARED, a, b] + K[i, j] * B[EXPLAINED, a, b] + [i = j] * B[OWN, a, b]

The three terms are what all rows share, what their features explain, and what is a row's own. K is
a centred kernel of the rows, and B has the shape (3, n_labels, n_labels). Both classes take K and
the targets, and are then called with B. They return the log-likelihood, up to a constant, and its
gradient with respect to B.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from mlplr._arrays import Floats, Ints

SHARED, EXPLAINED, OWN = range(3)


class FullTable:
    """The likelihood of a table without missing cells, in O(n_samples^3 + n_labels^3).

    Since K is centred, the column means are independent of the deviations from them. The
    eigenvectors of K, and the generalised ones of B[EXPLAINED] and B[OWN], make those deviations
    independent too (Rakitsch et al., "It is all in the noise", NeurIPS 2013).
    """

    def __init__(self, K: Floats, targets: Floats) -> None:
        self._n_samples = len(targets)
        contrasts = linalg.helmert(self._n_samples)  # orthonormal, and orthogonal to the mean
        row_variances, rotation = np.linalg.eigh(contrasts @ K @ contrasts.T)
        self._row_variances = row_variances.clip(0)
        self._row_basis = contrasts.T @ rotation
        self._means = targets.mean(axis=0)
        self._deviations = self._row_basis.T @ targets

    def __call__(self, B: Floats) -> tuple[float, Floats]:
        variances, label_basis = self._diagonalise(B)
        independent = self._deviations @ label_basis
        log_determinant = np.log(variances).sum() + len(variances) * np.linalg.slogdet(B[OWN])[1]
        of_deviations = -0.5 * ((independent**2 / variances).sum() + log_determinant)
        dual = (independent / variances) @ label_basis.T

        def gradient(row_weights: Floats) -> Floats:
            fit = (dual.T * row_weights) @ dual
            complexity = (label_basis * (row_weights @ (1 / variances))) @ label_basis.T
            return np.asarray(0.5 * (fit - complexity))

        of_means, shared_gradient = _normal_likelihood(self._covariance_of_means(B), self._means)
        explained_gradient = gradient(self._row_variances)
        own_gradient = gradient(np.ones(len(variances))) + shared_gradient / self._n_samples
        gradients = np.array([shared_gradient, explained_gradient, own_gradient])
        return float(of_deviations + of_means), gradients

    def solver(self, B: Floats) -> Callable[[Floats], Floats]:
        """Return a function that multiplies a table by the inverse covariance of its cells."""
        variances, label_basis = self._diagonalise(B)
        precision_of_means = np.linalg.inv(self._covariance_of_means(B))

        def solve(table: Floats) -> Floats:
            independent = self._row_basis.T @ table @ label_basis
            of_deviations = self._row_basis @ (independent / variances) @ label_basis.T
            of_means = precision_of_means @ table.mean(axis=0) / self._n_samples
            return np.asarray(of_deviations + of_means)

        return solve

    def _diagonalise(self, B: Floats) -> tuple[Floats, Floats]:
        """Return the variances of the independent deviations, and the basis of the labels."""
        label_variances, label_basis = linalg.eigh(B[EXPLAINED], B[OWN])
        return 1 + np.outer(self._row_variances, label_variances.clip(0)), label_basis

    def _covariance_of_means(self, B: Floats) -> Floats:
        return np.asarray(B[SHARED] + B[OWN] / self._n_samples)


class SomeCells:
    """The likelihood of the cells at `rows` and `labels`, in O(n_cells^3)."""

    def __init__(self, K: Floats, targets: Floats, rows: Ints, labels: Ints) -> None:
        self._values = targets[rows, labels]
        self._labels = labels
        # The factor of each term of B, for each pair of cells.
        self._row_factors = [1.0, K[np.ix_(rows, rows)], rows[:, None] == rows]
        n_cells = len(rows)
        entries = np.ones(n_cells), (labels, np.arange(n_cells))
        self._sum_by_label = sparse.csr_array(entries, shape=(targets.shape[1], n_cells))

    def __call__(self, B: Floats) -> tuple[float, Floats]:
        covariance = np.zeros((len(self._labels), len(self._labels)))
        for factor, term in zip(self._row_factors, B, strict=True):
            covariance += factor * term[self._labels][:, self._labels]
        log_likelihood, cell_gradient = _normal_likelihood(covariance, self._values)
        gradients = []
        for factor in self._row_factors:
            by_first_label = self._sum_by_label @ (factor * cell_gradient)
            gradients.append(self._sum_by_label @ by_first_label.T)
        return log_likelihood, np.array(gradients)


def _normal_likelihood(covariance: Floats, values: Floats) -> tuple[float, Floats]:
    """Return the log-density of a zero-mean normal, and its gradient in the covariance."""
    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    lower_precision, _ = linalg.lapack.dpotri(factor, lower=True)
    precision = lower_precision + np.tril(lower_precision, -1).T
    dual = precision @ values
    log_density = -0.5 * values @ dual - np.log(factor.diagonal()).sum()
    return float(log_density), 0.5 * (np.outer(dual, dual) - precision)
