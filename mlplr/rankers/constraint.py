"""`ConstraintRanker`: constraint classification with an averaged perceptron, the method CC."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from mlplr._arrays import Floats
from mlplr.learners.perceptron import train_perceptron
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import MAX_ITERATIONS, Rule, integer

# Shuffled rows are copied in chunks of about this many, which is much faster than fetching each
# from its own place in memory. The weights are still updated after every row.
CHUNK_SIZE = 2048


class ConstraintRanker(DuelAwareRanker):
    """Constraint classification (CC): a linear utility for each label, fitted by a perceptron.

    Wherever label a should precede label b and does not, the perceptron adds the row to a's
    weights and subtracts it from b's. The model is the mean of the weights over all steps.

    Parameters
    ----------
    epochs : int, default=30
        The number of passes over the training rows, from 1 to 1,000,000. Each is in a new random
        order.
    random_state : int, RandomState instance or None, default=None
        Seeds the order of the rows.

    Attributes
    ----------
    weights_ : ndarray of shape (n_preprocessed_features, n_labels)
        The coefficients of each label's utility.
    bias_ : ndarray of shape (n_labels,)
        The intercept of each label's utility.

    Notes
    -----
    This implementation was written without the full text of the paper [1]_. Its training, an
    averaged perceptron with a bias and `epochs` shuffled passes, was chosen by comparison with the
    published scores. Agreement with those is therefore no independent evidence for it.

    All the constraints of a row are tested before any weight changes, and equal utilities violate a
    constraint. A pair that is tied, or that has an unobserved label, is no constraint.

    References
    ----------
    .. [1] S. Har-Peled, D. Roth and D. Zimak, "Constraint classification for multiclass
           classification and ranking", NIPS, 2002.

    Examples
    --------
    >>> from mlplr import ConstraintRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = ConstraintRanker(random_state=0).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    >>> ranker.weights_.shape
    (4, 3)
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"epochs": (3, 10, 30, 100)}
    _rules: ClassVar[dict[str, Rule]] = {"epochs": integer(1, MAX_ITERATIONS)}
    _slow_from_n_labels = 200

    def __init__(self, *, epochs: int = 30, random_state: Any = None) -> None:
        self.epochs = epochs
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        rng = check_random_state(self.random_state)
        n_samples, n_labels = y.shape
        inputs = np.column_stack([X, np.ones(n_samples)])  # The last weight is the bias.
        weights = np.zeros((inputs.shape[1], n_labels))
        weight_sums = np.zeros_like(weights)
        n_chunks = 1 + n_samples // CHUNK_SIZE
        for _ in range(self.epochs):
            for rows in np.array_split(rng.permutation(n_samples), n_chunks):
                chunk_inputs = inputs.take(rows, axis=0)
                chunk_y = y.take(rows, axis=0)
                train_perceptron(chunk_inputs, chunk_y, weights, weight_sums)
        mean_weights = weight_sums / (self.epochs * n_samples)
        self.weights_ = mean_weights[:-1]
        self.bias_ = mean_weights[-1]

    def _scores(self, X: Floats) -> Floats:
        return np.asarray(X @ self.weights_ + self.bias_)
