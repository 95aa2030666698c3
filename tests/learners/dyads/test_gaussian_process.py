"""The Gaussian process against the literal covariance matrix of all its cells."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from mlplr.learners.dyads import gaussian_process
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.dyads.gaussian_process import GaussianProcess
from mlplr.learners.dyads.likelihood import FullTable, SomeCells
from mlplr.learners.dyads.parts import find_parts, label_kernels
from mlplr.learners.dyads.prior import CentredKernel, Prior

N_ROWS, N_LABELS = 7, 4


def features(numbers, codes=None):
    numbers = np.asarray(numbers, float)
    codes = np.empty((len(numbers), 0), int) if codes is None else np.asarray(codes)
    return FeatureTable(numbers, codes, (codes.max(axis=0, initial=0) + 1).tolist())


def random_terms(rng):
    rows = features(rng.normal(size=(N_ROWS, 2)))
    K = CentredKernel.fit(find_parts(rows), rows)(rows)
    roots = rng.normal(size=(3, N_LABELS, N_LABELS))
    return K, roots @ roots.transpose(0, 2, 1) + 0.1 * np.eye(N_LABELS)


def literal_covariance(K, B, cells, other_cells):
    return np.array(
        [
            [B[0, a, b] + K[i, j] * B[1, a, b] + (i == j) * B[2, a, b] for j, b in other_cells]
            for i, a in cells
        ]
    )


@pytest.mark.parametrize("missing", [0, 0.4])
def test_the_likelihood_and_its_gradient_are_those_of_a_normal(missing):
    rng = np.random.default_rng(0)
    K, B = random_terms(rng)
    targets = rng.normal(size=(N_ROWS, N_LABELS))
    rows, labels = np.nonzero(rng.random(targets.shape) >= missing)
    cells = list(zip(rows, labels, strict=True))
    likelihood = SomeCells(K, targets, rows, labels) if missing else FullTable(K, targets)

    def literal(B):
        covariance = literal_covariance(K, B, cells, cells)
        return multivariate_normal(cov=covariance).logpdf(targets[rows, labels])

    _, other = random_terms(rng)
    value, gradient = likelihood(B)
    assert value - likelihood(other)[0] == pytest.approx(literal(B) - literal(other))
    step = 1e-6 * other
    slope = (literal(B + step) - literal(B - step)) / 2
    assert (gradient * step).sum() == pytest.approx(slope, rel=1e-5)


def test_the_solver_of_a_full_table_inverts_the_covariance():
    rng = np.random.default_rng(1)
    K, B = random_terms(rng)
    table = rng.normal(size=(N_ROWS, N_LABELS))
    cells = list(np.ndindex(table.shape))
    expected = np.linalg.solve(literal_covariance(K, B, cells, cells), table.ravel())
    assert FullTable(K, table).solver(B)(table).ravel() == pytest.approx(expected)


@pytest.mark.parametrize("missing", [0, 0.03, 0.5])
def test_the_prediction_is_the_posterior_mean_for_new_rows_and_new_labels(missing):
    rng = np.random.default_rng(2)
    n_training = 12
    rows = features(rng.normal(size=(n_training + 2, 3)))
    labels = features(rng.normal(size=(N_LABELS + 1, 1)), [[0], [0], [1], [1], [0]])
    training, known = rows.take(slice(n_training)), labels.take(slice(N_LABELS))
    targets = 3 + 2 * rng.normal(size=(n_training, N_LABELS))
    targets.flat[rng.permutation(targets.size)[: round(missing * targets.size)]] = np.nan
    prior = Prior.fit(training, known, targets, rng)
    model = GaussianProcess.fit(training, known, targets, rng, prior)

    K = model.kernel(rows)
    B = prior.label_covariances(labels)
    observed = list(zip(*np.nonzero(np.isfinite(targets)), strict=True))
    # The new rows under every label, and a training row under the new label.
    wanted = [(row, label) for row in (12, 13) for label in range(N_LABELS + 1)] + [(0, N_LABELS)]
    values = targets[np.isfinite(targets)] - prior.mean
    dual = np.linalg.solve(literal_covariance(K, B, observed, observed), values)
    expected = prior.mean + literal_covariance(K, B, wanted, observed) @ dual
    predicted = model.predict(rows, labels)
    assert [predicted[cell] for cell in wanted] == pytest.approx(expected, abs=1e-3)


def test_rows_that_share_their_features_are_not_taken_for_one_row():
    rng = np.random.default_rng(3)
    rows = features(np.tile([[0.0], [1.0]], (10, 1)))
    labels = features(np.empty((3, 0)))
    targets = rng.normal(size=(20, 3)) + 5 * rng.normal(size=(20, 1))
    model = GaussianProcess.fit(rows, labels, targets, rng, Prior.fit(rows, labels, targets, rng))
    nearby = features([[1e-9], [1 + 1e-9]])
    assert model.predict(rows.take(slice(2)), labels) == pytest.approx(
        model.predict(nearby, labels)
    )


def test_a_large_table_is_approximated_by_a_subset_of_its_rows(monkeypatch):
    monkeypatch.setattr(gaussian_process, "MAX_ROWS", 30)
    rng = np.random.default_rng(4)
    rows = features(rng.normal(size=(100, 1)))
    labels = features(np.empty((2, 0)))
    targets = rows.numbers * [1, -1]
    model = GaussianProcess.fit(rows, labels, targets, rng, Prior.fit(rows, labels, targets, rng))
    assert model.dual.shape == (30, 2)
    assert np.median(np.abs(model.predict(rows, labels) - targets)) < 0.05


def test_descriptors_join_the_part_that_determines_them():
    ligand, solvent = np.repeat([0, 1, 2], 2), np.tile([0, 1], 3)
    temperature = [1, 2, 3, 1, 3, 2]
    numbers = np.column_stack([ligand**2, temperature, 5 * solvent, np.ones(6)])
    labels = features(numbers, np.column_stack([ligand, solvent]))
    parts = find_parts(labels, max_numeric_parts=1)
    found = [(part.categorical.tolist(), part.numeric.tolist()) for part in parts]
    assert found == [([0], [0]), ([1], [2]), ([], [1])]
    for kernel in label_kernels(parts, labels):
        assert kernel.diagonal() == pytest.approx(1)
        assert np.linalg.eigvalsh(kernel).min() > -1e-9
