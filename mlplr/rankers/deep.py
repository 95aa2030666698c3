"""`DeepLabelRanker`: an ensemble of networks that chooses its own regularisation and encoding."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Features
from mlplr.learners.network.encoding import ENCODINGS
from mlplr.learners.network.losses import LOSSES
from mlplr.learners.network.ranking import NetworkSettings
from mlplr.learners.score_regression import MeanRegressor, NetworkRegressor
from mlplr.rankers.ensemble.base import EnsembleRanker
from mlplr.rankers.ensemble.candidates import NETWORKS, Candidate, linear_models, network_candidate
from mlplr.rankers.ensemble.selection import RegretCandidate
from mlplr.rankers.objectives import REGRET, TAU, TAU_X
from mlplr.rankers.parameters import (
    MAX_COUNT,
    MAX_ITERATIONS,
    OBJECTIVE,
    Rule,
    either,
    integer,
    number,
    one_of,
)
from mlplr.rankers.training_data import TrainingData


def _are_layer_widths(value: Any) -> bool:
    if not isinstance(value, list | tuple):
        return False
    return all(integer(1, MAX_COUNT).allows(width) for width in value)


AUTO = one_of("auto")
WIDTHS = Rule(_are_layer_widths, f"a list of layer widths up to {MAX_COUNT:,}")


class DeepLabelRanker(EnsembleRanker):
    """An ensemble of multilayer perceptrons that chooses its own regularisation and encoding.

    Networks and linear models with several settings are cross-validated on the training rows,
    calibrated, and combined by stacking [1]_ [2]_. Those that get a weight are the members. Setting
    `hidden`, `encoding` or `penalty` fixes that choice for all candidates, and those that are then
    alike count once. The Notes list what "auto" tries.

    Parameters
    ----------
    loss : {"pairwise", "plackett-luce", "squared", "top-weighted"}, default="pairwise"
        The training loss, over each row's observed labels. Only for the objective "tau". Whatever
        it is, the members are weighted by the Brier score of all pairs.

        - "pairwise" is the logistic loss of each pair of labels. A tie is half a win.
        - "plackett-luce" is the negative log-likelihood of drawing the labels best first. Ties
          follow Breslow's rule.
        - "squared" is the squared error of the positions. Tied labels share their mean position.
        - "top-weighted" is "pairwise", with the weight ``1/p + 1/q`` for positions p and q.

        With ``hidden=()``, the first three give the log-linear model, the linear Plackett-Luce
        model and linear regression.
    hidden : "auto", int or list of int, default="auto"
        The widths of the hidden layers, or the width of a single one, each up to 10,000. 0 or
        ``()`` leaves only the linear candidates, and any other value only the networks. "auto"
        tries both two layers of 64 units and linear models.
    encoding : {"auto", "plain", "squares", "bins"}, default="auto"
        The inputs of every candidate. "auto" tries all three. Not for the objective "regret".

        - "plain" is the standardised features.
        - "squares" is those, smoothly clipped to lie between -3 and 3, and their squares.
        - "bins" adds to "squares" a piecewise-linear encoding: a ramp over each quantile interval
          of each feature. There are at most 256 ramps in all, and at least 12 rows to each. With
          over 128 features, or under 24 rows, there are none.
    penalty : "auto" or float, default="auto"
        The L2 penalty on the weights of every candidate, from 0 up. It is added to the sum of the
        rows' losses, and so matters less the more rows there are. "auto" tries values from 0.001 to
        10.
    steps : "auto" or int, default="auto"
        The number of minibatches on which each network trains, from 1 to 1,000,000. "auto" is
        ``25 * sqrt(n_samples)``, or twice that for a network with a penalty under 0.5. It is kept
        between 100 and 4,000, but is never under one step for every 16 rows, which is at least 8
        epochs. Under "regret" it is ``20 * sqrt(n_samples)``, and at least 100.
    networks : int, default=3
        Roughly how many networks the final fit to all rows trains, from 1 to 10,000. The members
        share them by weight.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        "tau" predicts a strict order, and "tau_x" an order with ties. "regret" sorts the labels by
        their expected score, and needs ``fit(X, y, scores=...)``.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds, the initial weights and the order of the rows.

    Attributes
    ----------
    weights_ : dict of str to float
        A description of each chosen member and its weight, heaviest first. The weights sum to 1.
    members_ : list of Member
        The fitted models of those members. Not under "regret".
    residuals_ : ResidualModel or None
        Under "regret", the errors on held-out rows, for intervals and for measured scores.
    picker_ : Selector
        Under "regret", the fitted regressors of scores and their weights.
    by_merits_ : bool
        Whether the members predict a utility for each label, as they do beyond 32 labels, instead
        of a probability for each pair.
    pair_scale_ : float or tuple of (float, float)
        The inverse temperature that calibrates the pairwise probabilities. Under "tau_x" it comes
        with a shift of the tie's logit. Not under "regret".
    first_scale_ : float
        The inverse temperature that calibrates the probabilities of being first. Not under
        "regret".

    Notes
    -----
    No one setting suits all data: noisy rankings need a linear model or a strong penalty, and clean
    ones hardly any. The candidates are:

    - Networks of two 64-unit layers: on "squares" with the penalties 0.2 and 3, on "bins" with 0.5,
      and on "plain" with 1.
    - Linear models on "plain", with the penalties 0.001, 0.5 and 10. Under "tau_x" there is another
      on "bins", with 1.
    - Under "regret", just each label's mean and one network of two 64-unit layers. That has the
      penalty 3, a logistic loss, and up to four ramps for each feature as its inputs.

    A network has ReLU units, and a linear skip connection from its input to its output, so that it
    has only the departure from a linear model to learn. Adam trains it in single precision on
    minibatches of 64 rows or, for a ranking of 3,000 rows or more, larger ones. The learning rate
    warms up and then falls to 0. There is no early stopping, so a network can use every row. Beyond
    32 labels, each label is compared with only 8 others in a step, which change from row to row.

    The Notes of `AutoRanker` say how the candidates are weighted.

    References
    ----------
    .. [1] D. H. Wolpert, "Stacked generalization", Neural Networks, 5(2), 241-259, 1992.
    .. [2] L. Breiman, "Stacked regressions", Machine Learning, 24(1), 49-64, 1996.

    Examples
    --------
    >>> from mlplr import DeepLabelRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = DeepLabelRanker(hidden=16, penalty=1.0, random_state=0).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    >>> ranker.predict_first_proba(data.X[:1]).round()
    array([[1., 0., 0.]])
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "loss": one_of(*LOSSES),
        "hidden": either(AUTO, integer(0, MAX_COUNT), WIDTHS),
        "encoding": one_of("auto", *ENCODINGS),
        "penalty": either(AUTO, number(0)),
        "steps": either(AUTO, integer(1, MAX_ITERATIONS)),
        "networks": integer(1, MAX_COUNT),
        "objective": OBJECTIVE,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"loss": tuple(LOSSES)}

    def __init__(
        self,
        *,
        loss: str = "pairwise",
        hidden: Any = "auto",
        encoding: str = "auto",
        penalty: float | str = "auto",
        steps: int | str = "auto",
        networks: int = 3,
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.loss = loss
        self.hidden = hidden
        self.encoding = encoding
        self.penalty = penalty
        self.steps = steps
        self.networks = networks
        self.objective = objective
        self.random_state = random_state

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        scores: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the labels. A fit that fails leaves the ranker unfitted.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features, which may hold text and missing values.
        y : array-like or data frame of shape (n_samples, n_labels)
            Each label's position. 1 is best, equal numbers tie, and NaN is unobserved.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row, in training and in validation. Only their ratios matter. The
            features are standardised without them.
        scores : array-like of shape (n_samples, n_labels), default=None
            The higher-is-better scores behind the positions. The objective "regret" needs them.
        groups : array-like of shape (n_samples,), default=None
            Validation inside the fit keeps the rows of one group together.
        times : array-like of shape (n_samples,), default=None
            Numbers or dates. Validation inside the fit predicts later rows from earlier ones.

        Returns
        -------
        self : object
            The fitted ranker.
        """
        return self._validate_and_fit(
            X, y, sample_weight=sample_weight, scores=scores, groups=groups, times=times
        )

    def _unused_parameters(self) -> set[str]:
        unused = {TAU: set(), TAU_X: {"loss"}, REGRET: {"loss", "encoding"}}
        return unused[self._training_objective]

    def _regret_candidates(self) -> list[RegretCandidate]:
        fixed = self._fixed_parameters("hidden", "penalty", "steps")
        fit_network = partial(NetworkRegressor.fit, **fixed)
        return [
            RegretCandidate("the single best label", MeanRegressor.fit),
            RegretCandidate("network", fit_network, self.networks),
        ]

    def _ranking_candidates(self, data: TrainingData) -> list[Candidate]:
        steps = None if self.steps == "auto" else int(self.steps)
        ties = self._training_objective.predicts_ties
        return [
            network_candidate(settings, self.networks, loss=self.loss, ties=ties, steps=steps)
            for settings in self._network_settings()
        ]

    def _network_settings(self) -> list[NetworkSettings]:
        """Return the distinct settings that remain once the user's choices are fixed."""
        fixed = self._fixed_parameters("hidden", "encoding", "penalty")
        linear = linear_models(ties=self._training_objective.predicts_ties)
        defaults = NETWORKS + linear
        if "hidden" in fixed:
            defaults = NETWORKS if fixed["hidden"] else linear  # No hidden layer means linear.
        overridden = [settings._replace(**fixed) for settings in defaults]
        return list(dict.fromkeys(overridden))

    def _fixed_parameters(self, *names: str) -> dict[str, Any]:
        """Return those of these parameters that the user has set to something other than "auto"."""
        fixed = {name: getattr(self, name) for name in names if getattr(self, name) != "auto"}
        if "hidden" in fixed:  # One width or a list becomes a tuple, and 0 an empty one.
            fixed["hidden"] = tuple(int(width) for width in np.ravel(self.hidden) if width)
        return fixed
