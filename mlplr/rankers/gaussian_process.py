"""`GaussianProcessRanker`: a Gaussian process over the cells of a table of rows and labels."""

from typing import Any, ClassVar

import numpy as np

from mlplr.rankers.dyads.candidates import DyadCandidate, DyadTable, gaussian_process_candidates
from mlplr.rankers.dyads.ranker import DyadRanker
from mlplr.rankers.parameters import Rule, one_of


class GaussianProcessRanker(DyadRanker):
    """A Gaussian process [1]_ over pairs of a row and a label, for sparse and small tables.

    Two cells are correlated as far as their rows and their labels are alike, so it learns from the
    observed cells alone, and can rank labels that were never observed [2]_. It maximises the
    marginal likelihood to find how much each part of a label matters. It uses every row up to
    1,000, or fewer if there are many labels, and a random subset of the rows beyond that.

    Parameters
    ----------
    label_features : array-like or data frame of shape (n_labels, n_label_features), default=None
        What describes each label, as text or numbers. If `y` names its labels, they are looked up
        in the index. Without them, all labels are equally alike, and no new one can be ranked.
    objective : {"tau", "regret"}, default="tau"
        "tau" learns each label's win share: the share of the row's other labels that it beats.
        "regret" also learns the scores, and needs ``fit(X, y, scores=...)``.
    random_state : int, RandomState instance or None, default=None
        Seeds the validation folds, and the samples of a large table.

    Attributes
    ----------
    dyads_ : DyadEnsemble
        The fitted processes, with the labels and their features.
    weights_ : dict of str to float
        The weight of the process of each target, from held-out rows.
    residuals_ : ResidualModel or None
        Under "regret", the errors on held-out rows, for intervals and for measured scores.

    Notes
    -----
    The covariance of row i under label a with row j under label b is::

        B0[a, b] + K[i, j] * B1[a, b] + [i = j] * B2[a, b]

    A *part* is a categorical feature, together with its *descriptors*: the numeric features that it
    determines. The other numeric features make parts of their own.

    - K has an RBF kernel for each part of the rows' features. Their mean and their product are
      averaged, and centred on the training rows.
    - Each B is its own positive mixture of label kernels: the constant, the identity, equality in
      each part, RBFs of three widths on each part's descriptors, and the product of each two parts.
    - The mixtures' weights maximise the marginal likelihood under a log-normal prior, on at most
      500 rows or, if over 5% of the cells are missing, 700 cells.
    - A row to predict counts as a training row, so that i = j, if it has the same features, and if
      the features tell the training rows apart.

    The posterior mean comes from conjugate gradients, which stop after a few seconds at most. It
    uses at most 1,000 rows, and at most ``sqrt(40_000_000 / n_labels)``. The model holds those
    rows.

    Under "regret" there are two processes, one of the scores and one of the win shares. On duels, a
    win share is the share among all labels that a Bradley-Terry model expects.

    References
    ----------
    .. [1] C. E. Rasmussen and C. K. I. Williams, "Gaussian Processes for Machine Learning", MIT
           Press, 2006.
    .. [2] D. Schaefer and E. Huellermeier, "Dyad ranking using Plackett-Luce models based on joint
           feature representations", Machine Learning, 107(5), 903-941, 2018.

    Examples
    --------
    Small cakes do best in a hot oven, and large ones in a cool one. None was baked at 160 degrees:

    >>> import pandas as pd
    >>> from mlplr import GaussianProcessRanker
    >>> X = pd.DataFrame({"kg": [0.2, 0.3, 0.4, 1.5, 1.8, 2.0]})
    >>> y = pd.DataFrame([[3, 2, 1]] * 3 + [[1, 2, 3]] * 3, columns=["cool", "warm", "hot"])
    >>> ovens = pd.DataFrame({"degrees": [150, 180, 220]}, index=y.columns)
    >>> ranker = GaussianProcessRanker(label_features=ovens, random_state=0).fit(X, y)
    >>> ranker = ranker.with_labels(pd.DataFrame({"degrees": [160]}, index=["mild"]))
    >>> ranker.label_names_
    ['cool', 'warm', 'hot', 'mild']
    >>> ranker.predict(pd.DataFrame({"kg": [1.6]}))
    array([[1, 3, 4, 2]])
    """

    revision = 1
    _rules: ClassVar[dict[str, Rule]] = {"objective": one_of("tau", "regret")}

    def __init__(
        self, *, label_features: Any = None, objective: str = "tau", random_state: Any = None
    ) -> None:
        self.label_features = label_features
        self.objective = objective
        self.random_state = random_state

    def _dyad_candidates(self, table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
        return gaussian_process_candidates(table, rng)
