"""Bradley-Terry models whose utilities depend on the features, and the choice among them.

A family of models is a path: a function that fits ever more flexible models to the duels, and
yields the utilities that each gives to `X_new`, of shape (n_new_samples, n_labels). Every path
starts from the model that ignores the features.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import minimize
from sklearn.tree import DecisionTreeRegressor

from mlplr._arrays import Floats
from mlplr.rankings.duels import Duels, bradley_terry
from mlplr.splitting.inner import FoldRows

LINEAR_PENALTIES = (256, 64, 16, 4, 1, 0.25)
MAX_LINEAR_ITERATIONS = 50
MAX_TREES = 60
TREES_PER_STEP = 3
MAX_ROWS_PER_TREE = 3000  # for finding its splits. Its leaves are fitted to all rows.
MIN_LEAF_SIZE = 5
LEARNING_RATE = 0.5
LEAF_PENALTY = 2.0
PATIENCE = 2  # A path is given up after this many steps that do not lower the held-out loss.

Path: TypeAlias = Callable[[Floats, Duels, Floats], Iterator[Floats]]


class _Model(NamedTuple):
    """A step on a path, and how much lower each held-out duel's loss is than at the start."""

    path: Path
    step: int
    gains: Floats

    @property
    def is_significant(self) -> bool:
        """Whether the total gain exceeds the standard error that it has if its mean is 0."""
        standard_error = np.linalg.norm(self.gains)
        return bool(self.gains.sum() > standard_error)


def fitted_utilities(X: Floats, y: Floats, folds: list[FoldRows]) -> Floats:
    """Return each row's utilities, shaped as `y`, by the model that predicts the folds best."""
    duels = Duels.from_positions(y)
    paths: list[Path] = [
        _linear_path,
        partial(_boosting_path, n_leaves=2),
        partial(_boosting_path, n_leaves=8),
    ]
    models = [_best_model(path, X, y, folds) for path in paths if folds and X.shape[1]]
    models = [model for model in models if model.is_significant]
    if not models:
        return np.tile(bradley_terry(duels), (len(X), 1))
    best = max(models, key=lambda model: model.gains.sum())
    return next(islice(best.path(X, duels, X), best.step, None))


def _best_model(path: Path, X: Floats, y: Floats, folds: list[FoldRows]) -> _Model:
    """Follow a path in all folds at once, for as long as the held-out loss falls."""
    by_fold = [_held_out_losses(path, X, y, fold) for fold in folds]
    losses_by_step = map(np.concatenate, zip(*by_fold, strict=True))
    first_losses = next(losses_by_step)
    best = _Model(path, 0, np.zeros_like(first_losses))
    for step, losses in enumerate(losses_by_step, start=1):
        gains = first_losses - losses
        if gains.sum() > best.gains.sum():
            best = _Model(path, step, gains)
        elif step - best.step >= PATIENCE:
            break
    return best


def _held_out_losses(path: Path, X: Floats, y: Floats, fold: FoldRows) -> Iterator[Floats]:
    training = Duels.from_positions(y[fold.training])
    held_out = Duels.from_positions(y[fold.test])
    for utilities in path(X[fold.training], training, X[fold.test]):
        yield held_out.losses(held_out.log_odds(utilities))


def _linear_path(X: Floats, duels: Duels, X_new: Floats) -> Iterator[Floats]:
    """Add a linear function of the features to each utility, with an ever smaller L2 penalty."""
    base = bradley_terry(duels)
    yield np.tile(base, (len(X_new), 1))

    inputs = np.column_stack([X, np.ones(len(X))])  # The last weight is the bias.
    shape = (inputs.shape[1], duels.n_labels)

    def loss_and_gradient(flat_weights: Floats, penalty: float) -> tuple[float, Floats]:
        log_odds = duels.log_odds(base + inputs @ flat_weights.reshape(shape))
        loss = duels.losses(log_odds).sum() + penalty / 2 * flat_weights @ flat_weights
        gradient = -inputs.T @ _residuals(duels, log_odds, len(X))
        return float(loss), gradient.ravel() + penalty * flat_weights

    flat_weights = np.zeros(shape).ravel()
    options = {"maxiter": MAX_LINEAR_ITERATIONS}
    for penalty in LINEAR_PENALTIES:
        flat_weights = minimize(
            loss_and_gradient, flat_weights, (penalty,), "L-BFGS-B", jac=True, options=options
        ).x
        weights = flat_weights.reshape(shape)
        yield base + X_new @ weights[:-1] + weights[-1]


def _boosting_path(X: Floats, duels: Duels, X_new: Floats, *, n_leaves: int) -> Iterator[Floats]:
    """Add regression trees by gradient boosting, with a Newton step in each leaf."""
    base = bradley_terry(duels)
    utilities = np.tile(base, (len(X), 1))
    new_utilities = np.tile(base, (len(X_new), 1))
    yield new_utilities

    rng = np.random.RandomState(0)
    tree = DecisionTreeRegressor(
        max_leaf_nodes=n_leaves, min_samples_leaf=MIN_LEAF_SIZE, random_state=rng
    )
    for n_trees in range(1, MAX_TREES + 1):
        log_odds = duels.log_odds(utilities)
        sample = rng.permutation(len(X))[:MAX_ROWS_PER_TREE]
        tree.fit(X[sample], _residuals(duels, log_odds, len(X))[sample])
        leaf_of_row = tree.apply(X)
        steps = np.zeros((tree.tree_.node_count, duels.n_labels))
        for leaf in np.unique(leaf_of_row):
            is_in_leaf = leaf_of_row[duels.row] == leaf
            steps[leaf] = LEARNING_RATE * _newton_step(duels.take(is_in_leaf), log_odds[is_in_leaf])
        utilities += steps[leaf_of_row]
        new_utilities = new_utilities + steps[tree.apply(X_new)]
        if n_trees % TREES_PER_STEP == 0:
            yield new_utilities


def _newton_step(duels: Duels, log_odds: Floats) -> Floats:
    """Return the change of the utilities that fits these duels better, of shape (n_labels,)."""
    hessian = duels.hessian(log_odds) + LEAF_PENALTY * np.eye(duels.n_labels)
    return -np.linalg.solve(hessian, duels.gradient(log_odds))


def _residuals(duels: Duels, log_odds: Floats, n_samples: int) -> Floats:
    """Return each label's wins minus its expected wins, of shape (n_samples, n_labels)."""
    surprises = duels.surprises(log_odds)
    residuals = np.zeros((n_samples, duels.n_labels))
    np.add.at(residuals, (duels.row, duels.first), surprises)
    np.subtract.at(residuals, (duels.row, duels.second), surprises)
    return residuals
