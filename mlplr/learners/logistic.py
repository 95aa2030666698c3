"""A logistic regression for each pair of labels."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored, require

# Newton's method needs few steps, but each costs the square of the number of features.
MAX_FEATURES_FOR_NEWTON = 200
UNSEEN_OUTCOME_LOGIT = -30.0  # makes an outcome that no training row has all but impossible
WIN, TIE, LOSS = range(3)


@dataclass(eq=False)
class PairwiseLogistic(Stored):
    """A logistic regression for each pair of labels, fitted to the rows that observe both."""

    # One column for each pair or, with ties, three: all wins, then all ties, then all losses.
    weights: Floats  # (n_features, n_columns)
    biases: Floats  # (n_columns,)

    @classmethod
    def fit(
        cls, X: Floats, pairs: Iterable[tuple[Floats, Floats]], penalty: float, *, ties: bool
    ) -> Self:
        """Fit each pair's outcomes and sample weights, as `pair_targets` yields them.

        An outcome is 1 if the pair's first label won, 1/2 for a tie, 0 for a loss, and NaN if it is
        unobserved. With `ties`, a tie is a third class, and the rows are not weighted.
        """
        if ties:
            by_pair = [_fit_three_classes(X, won, penalty) for won, _ in pairs]
            coefficients = np.stack(by_pair, axis=1).reshape(-1, X.shape[1] + 1)
        else:
            by_pair = [_fit_binary(X, won, weights, penalty) for won, weights in pairs]
            coefficients = np.array(by_pair)
        return cls(weights=coefficients[:, :-1].T.copy(), biases=coefficients[:, -1].copy())

    def pair_logits(self, X: Floats) -> Floats:
        """Return the linear predictors, of shape (n_samples, n_columns)."""
        return np.asarray(X @ self.weights + self.biases)

    def outcomes(self, X: Floats) -> Floats:
        """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs)."""
        logits = self.pair_logits(X).reshape(len(X), 3, -1)
        return np.asarray(softmax(logits, axis=1))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.weights.shape == (n_features, len(self.biases)))


def _fit_three_classes(X: Floats, won: Floats, penalty: float) -> Floats:
    """Return the weights and then the bias of each outcome, of shape (3, n_features + 1)."""
    n_features = X.shape[1]
    observed = np.isfinite(won)
    outcomes = (2 - 2 * won[observed]).astype(int)  # from 1, 1/2 and 0 to WIN, TIE and LOSS
    classes, counts = np.unique(outcomes, return_counts=True)

    coefficients = np.zeros((3, n_features + 1))
    biases = coefficients[:, -1]
    biases[:] = UNSEEN_OUTCOME_LOGIT
    if not len(classes):  # No row observes the pair, so both orders are equally likely.
        biases[[WIN, LOSS]] = 0
    elif not n_features:
        biases[classes] = np.log(counts)
    else:
        biases[classes] = 0
        if len(classes) > 1:
            fitted = _fit_logistic(X[observed], outcomes, np.ones(len(outcomes)), penalty)
            # For two classes, scikit-learn returns only the coefficients of the second.
            coefficients[classes[-len(fitted) :]] = fitted
    return coefficients


def _fit_binary(X: Floats, won: Floats, sample_weight: Floats, penalty: float) -> Floats:
    """Return the weights and then the bias of the log-odds of a win, of shape (n_features + 1,).

    A tie enters twice, as half a win and half a loss.
    """
    n_features = X.shape[1]
    weight_as_win = won * sample_weight
    weight_as_loss = (1 - won) * sample_weight
    wins = np.flatnonzero(weight_as_win > 0)
    losses = np.flatnonzero(weight_as_loss > 0)
    if not (len(wins) and len(losses) and n_features):
        # Only a bias can be fitted, and Laplace smoothing keeps it finite.
        odds = (weight_as_win[wins].sum() + 1) / (weight_as_loss[losses].sum() + 1)
        return np.append(np.zeros(n_features), np.log(odds))

    rows = np.concatenate([wins, losses])
    classes = np.repeat([1, 0], [len(wins), len(losses)])
    weights = np.concatenate([weight_as_win[wins], weight_as_loss[losses]])
    return _fit_logistic(X[rows], classes, weights, penalty).ravel()


def _fit_logistic(X: Floats, classes: Ints, sample_weight: Floats, penalty: float) -> Floats:
    """Return scikit-learn's coefficients, with the intercepts as a last column."""
    solver = "newton-cholesky" if X.shape[1] <= MAX_FEATURES_FOR_NEWTON else "lbfgs"
    model = LogisticRegression(solver=solver, tol=1e-6)
    with warnings.catch_warnings():
        # On separable data the weights never converge, but the decision boundary does.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        # This division has the effect of C=1/penalty, which scikit-learn 1.10 renames.
        model.fit(X, classes, sample_weight=sample_weight / penalty)
    return np.column_stack([model.coef_, model.intercept_])
