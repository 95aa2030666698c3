"""Intervals and updates, on residuals whose distribution is known."""

import numpy as np
import pytest

from mlplr import TrainingData, scores_to_ranks
from mlplr.rankers.ensemble.held_out import HeldOut
from mlplr.rankers.residuals.covariance import condition, estimate_covariance
from mlplr.rankers.residuals.model import ResidualModel
from mlplr.splitting.inner import FoldRows

N_LABELS = 8
SIDES = np.tile([1, -1], N_LABELS // 2)


def draw(n_rows, shared, seed):
    """Return expected and true scores. The residuals of even and of odd labels move apart."""
    rng = np.random.default_rng(seed)
    expected = rng.normal(size=(n_rows, N_LABELS))
    skewed = rng.exponential(size=expected.shape) - 1
    return expected, expected + shared * rng.normal(size=(n_rows, 1)) * SIDES + skewed


def fitted(expected, scores):
    data = TrainingData(expected, scores_to_ranks(scores), scores=scores)
    rows = np.arange(len(scores))
    held_out = HeldOut(data, [FoldRows(rows, rows)], expected)
    return ResidualModel.fit(held_out, np.random.default_rng(0))


def test_conditioning_is_that_of_a_multivariate_normal():
    rng = np.random.default_rng(0)
    root = rng.normal(size=(4, 6))
    covariance = root @ root.T
    updates, explained = condition(covariance, np.array([[2, np.nan, -1, np.nan], [np.nan] * 4]))
    # By the precision matrix, where `condition` uses the covariance.
    precision = np.linalg.inv(covariance)
    remaining = np.linalg.inv(precision[1::2, 1::2])
    assert updates[0, 1::2] == pytest.approx(-remaining @ precision[1::2, ::2] @ [2, -1])
    assert (covariance.diagonal() - explained[0])[1::2] == pytest.approx(remaining.diagonal())
    assert not updates[1].any()


def test_the_covariance_of_complete_residuals_is_their_shrunk_second_moment():
    residuals = np.random.default_rng(1).normal(size=(12, 3))
    target = np.eye(3) * (residuals**2).mean()
    expected = 0.2 * target + 0.8 * residuals.T @ residuals / 12
    assert estimate_covariance(residuals, 7 * np.eye(3)) == pytest.approx(expected)


@pytest.mark.parametrize("n_measured", [0, 4])
def test_an_interval_holds_four_fifths_of_new_scores(n_measured):
    model = fitted(*draw(400, shared=2, seed=0))
    expected, scores = draw(1000, shared=2, seed=1)
    observed = np.where(np.arange(N_LABELS) < n_measured, scores, np.nan)
    low, high = model.interval(model.posterior(expected, observed), observed)
    assert ((low <= scores) & (scores <= high))[:, n_measured:].mean() == pytest.approx(
        0.8, abs=0.03
    )


def test_measured_scores_move_the_level_of_a_row_even_if_they_change_no_ranking():
    expected, scores = draw(600, shared=0, seed=0)
    scores += 3 * np.random.default_rng(1).normal(size=(600, 1))
    model = fitted(expected[:300], scores[:300])
    observed = np.where(np.arange(N_LABELS) < 4, scores, np.nan)
    informed = model.score_range.from_unit(model.posterior(expected, observed).mean)
    assert np.square(informed - scores)[300:, 4:].mean() < 2.5  # It was 10.


def test_measured_scores_are_trusted_only_where_they_help():
    assert fitted(*draw(300, shared=0, seed=0)).step_size == 0
    model = fitted(*draw(300, shared=2, seed=0))
    expected, scores = draw(200, shared=2, seed=1)
    observed = np.where(np.arange(N_LABELS) < 4, scores, np.nan)
    informed = model.score_range.from_unit(model.posterior(expected, observed).mean)
    assert (
        np.square(informed - scores)[:, 4:].mean() < np.square(expected - scores)[:, 4:].mean() / 2
    )
