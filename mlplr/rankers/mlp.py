"""`MLPLabelRanker`: MLP-LR, of the paper "Multilayer Perceptron for Label Ranking"."""

from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from mlplr._arrays import Floats, Ints
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES
from mlplr.learners.paper_mlp.training import InitialNetwork, TrainedNetwork, prepare_data, train
from mlplr.preprocessing.scaling import mean_and_inverse_scale
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import (
    FLAG,
    MAX_COUNT,
    MAX_ITERATIONS,
    POSITIVE,
    Rule,
    integer,
    number,
    one_of,
)
from mlplr.rankers.preparation import Preparation

NO_FOLD = -1  # No row is in this fold, so a network that holds it out trains on all rows.


class MLPLabelRanker(LabelRanker):
    """MLP-LR: a multilayer perceptron with one logistic hidden layer and an output for each label.

    Sorting the outputs gives the ranking. The weights are updated after each training row, by
    back-propagating an error signal that is computed from the predicted ranking. They are evaluated
    after every epoch of every restart, and those with the best Kendall's tau on the training rows
    are kept. The defaults of `hidden`, `learning_rate`, `epochs` and `restarts` are the paper's.

    Parameters
    ----------
    approach : {"GA", "LA", "CA", "WSGA", "SSGA", "IWSGA"}, default="CA"
        The error signal of a label's output. Let e be the fraction of the row's label pairs that
        are predicted in the wrong order, and d the label's true position minus its predicted one.

        - "GA" (global) is e.
        - "LA" (local) is d.
        - "CA" (combined) is ``d * e``.
        - "WSGA" (weight-based signed global) is e, signed by the rank of the output's mean weight.
        - "SSGA" (score-based signed global) is e, signed by the rank of the output's value.
        - "IWSGA" (individual weight-based signed global) is e, signed for each weight by its rank.
    hidden : int, default=3
        The number of hidden units, from 1 to 10,000.
    learning_rate : float, default=0.2
        The step size of each update, above 0.
    epochs : int, default=5
        The number of passes over the training rows, from 1 to 1,000,000.
    restarts : int, default=5
        The number of networks that are trained, each from its own random weights, from 1 to 10,000.
    mix : {"product", "square", "sign", "sum"}, default="product"
        How "CA" combines d and e. "product" is the paper's ``d * e``, "square" is ``d * e**2``,
        "sign" is ``sign(d) * e``, and "sum" is ``d + sign(d) * e``.
    top_weight : float, default=0.0
        How much to stress the top of the ranking, from 0 (as in the paper) to 10. Each label's
        signal is multiplied by ``true_position ** -top_weight``, scaled to average 1 over the row.
        The signals are first shifted so that their sum stays what it was. Otherwise all outputs
        drift one way, and the hidden units saturate.
    shuffle : bool, default=True
        Whether to shuffle the rows, once, before the first epoch.
    random_state : int, RandomState instance or None, default=None
        Seeds the initial weights and the shuffle.

    Attributes
    ----------
    hidden_weights_ : ndarray of shape (hidden, n_preprocessed_features + 1)
        The incoming weights of each hidden unit, with its bias last.
    output_weights_ : ndarray of shape (n_labels, hidden + 1)
        The incoming weights of each output, with its bias last.

    Notes
    -----
    `search_space`, which `TunedRanker` follows in this order, has `learning_rate` at 0.2, 0.05,
    0.01 and 0.002, `hidden` at 3, 10 and 30, `epochs` at 5 and 25, and `restarts` at 1, 5 and 10.

    The paper [1]_ leaves details open. The normalisation, the two activations, the order of the
    rows and the weights that are kept were chosen by comparison with its Table 2, so agreement with
    that table is no independent evidence for them. docs/methods.md lists the alternatives that were
    tried. The finer points are these:

    - The outputs are linear, and the signal is their local gradient. Nothing is updated where e is
      0. GA gives every output the same signal, so their order depends on the initial weights and
      the hidden layer.
    - The lowest output has position 1, and `decision_function` negates the outputs. Equal values
      are ordered by index.
    - Both layers have biases, which count as weights in WSGA and IWSGA.
    - The hidden layer's gradient is taken before the output weights change.
    - Positions are counted among a row's observed labels, and tied labels share their mean
      position. Only the pairs that the truth orders count in e, and an unobserved label gets no
      signal.
    - Training is in single precision, with a rational approximation of the logistic function that
      is within 1e-6 of it.

    References
    ----------
    .. [1] G. Ribeiro, W. Duivesteijn, C. Soares and A. Knobbe, "Multilayer perceptron for label
           ranking", ICANN, Lecture Notes in Computer Science 7553, 25-32, 2012.

    Examples
    --------
    >>> from sklearn.model_selection import train_test_split
    >>> from mlplr import MLPLabelRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> X_train, X_test, y_train, y_test = train_test_split(data.X, data.y, random_state=0)
    >>> ranker = MLPLabelRanker("CA", random_state=0).fit(X_train, y_train)
    >>> ranker.score(X_test, y_test) > 0.6  # the mean Kendall's tau
    True
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {
        "learning_rate": (0.2, 0.05, 0.01, 0.002),
        "hidden": (3, 10, 30),
        "epochs": (5, 25),
        "restarts": (1, 5, 10),
    }
    _rules: ClassVar[dict[str, Rule]] = {
        "approach": one_of(*APPROACHES),
        "hidden": integer(1, MAX_COUNT),
        "learning_rate": POSITIVE,
        "epochs": integer(1, MAX_ITERATIONS),
        "restarts": integer(1, MAX_COUNT),
        "mix": one_of(*MIXES),
        "top_weight": number(0, 10),
        "shuffle": FLAG,
    }
    _slow_from_n_labels = 100

    def __init__(
        self,
        approach: str = "CA",
        *,
        hidden: int = 3,
        learning_rate: float = 0.2,
        epochs: int = 5,
        restarts: int = 5,
        mix: str = "product",
        top_weight: float = 0.0,
        shuffle: bool = True,
        random_state: Any = None,
    ) -> None:
        self.approach = approach
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.restarts = restarts
        self.mix = mix
        self.top_weight = top_weight
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        rng = check_random_state(self.random_state)
        n_samples, n_features = X.shape
        # X is standardised already, so the networks' own scaling must change nothing.
        mean = np.zeros(n_features)
        inverse_scale = np.ones(n_features)
        networks = self._initial_networks(rng, NO_FOLD, mean, inverse_scale, y.shape[1])
        if self.shuffle:
            order = rng.permutation(n_samples)
            X = X[order]
            y = y[order]
        fold_of_row = np.zeros(n_samples, dtype=int)  # Any fold but NO_FOLD would do.
        self._keep_best(self._train(X, y, fold_of_row, networks))

    def _fit_folds(
        self, X: Floats, y: Floats, fold_of_row: Ints, seeds: Mapping[int, int]
    ) -> list[Self]:
        """Return a fitted ranker for each fold in `seeds`, all trained in one fast batch.

        Each predicts exactly as after `fit` on the other folds' rows, with the fold's seed and
        `shuffle=False`. X holds the raw features. They must be finite numbers, so that each fold's
        preprocessing is only a scaling, which its networks can apply as they read a row.
        """
        rankers = []
        networks = []
        rng = np.random.RandomState()  # Seeding it again is much faster than making another.
        for fold, seed in seeds.items():
            mean, inverse_scale = mean_and_inverse_scale(X.compress(fold_of_row != fold, axis=0))
            ranker = copy(self)
            ranker.random_state = seed
            ranker.shuffle = False
            ranker.n_features_in_ = X.shape[1]
            # `Preparation.fit` would also find each feature's range, which only saved models need.
            ranker.preparation_ = Preparation(
                mean, inverse_scale, text_columns=[], categories=[], has_fixed_units=True
            )
            rankers.append(ranker)
            rng.seed(seed)
            networks += self._initial_networks(rng, fold, mean, inverse_scale, y.shape[1])

        trained = self._train(X, y, fold_of_row, networks)
        for index, ranker in enumerate(rankers):
            first = index * self.restarts
            ranker._keep_best(trained[first : first + self.restarts])
        return rankers

    def _initial_networks(
        self,
        rng: np.random.RandomState,
        held_out_fold: int,
        mean: Floats,
        inverse_scale: Floats,
        n_labels: int,
    ) -> list[InitialNetwork]:
        """Return a network with standard normal weights for each restart."""
        n_features = len(mean)
        networks = []
        for _ in range(self.restarts):
            hidden_weights = rng.standard_normal((self.hidden, n_features + 1))
            output_weights = rng.standard_normal((n_labels, self.hidden + 1))
            networks.append(
                InitialNetwork(held_out_fold, mean, inverse_scale, hidden_weights, output_weights)
            )
        return networks

    def _train(
        self, X: Floats, y: Floats, fold_of_row: Ints, networks: list[InitialNetwork]
    ) -> list[TrainedNetwork]:
        """Train each network on the rows outside its held-out fold, and return its best weights."""
        return train(
            prepare_data(X, y, fold_of_row, self.top_weight),
            networks,
            approach=self.approach,
            mix=self.mix,
            rate=self.learning_rate,
            epochs=self.epochs,
        )

    def _keep_best(self, trained: list[TrainedNetwork]) -> None:
        """Store the weights of the restart with the lowest cost: the highest training tau."""
        best = min(trained, key=lambda network: network.cost)
        self.hidden_weights_ = best.hidden_weights.copy()
        self.output_weights_ = best.output_weights.copy()

    def _scores(self, X: Floats) -> Floats:
        activations = expit(_linear_layer(X, self.hidden_weights_))
        outputs = _linear_layer(activations, self.output_weights_)
        return -outputs  # In the paper's formulas the lowest output comes first.


def _linear_layer(inputs: Floats, weights: Floats) -> Floats:
    """Apply weights of shape (n_units, n_inputs + 1), whose last column holds the biases."""
    return np.asarray(inputs @ weights[:, :-1].T + weights[:, -1])
