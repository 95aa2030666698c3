"""`LongForestRanker`: a random forest on the long table, the usual baseline for screens."""

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mlplr.learners.dyads.long_forest import LongForest
from mlplr.rankers.dyads.candidates import DyadCandidate, DyadTable
from mlplr.rankers.dyads.ranker import DyadRanker
from mlplr.rankers.parameters import MAX_TREES, Rule, integer, one_of

# The trees are grown in batches of at most this many. A validation fold needs only one batch.
MAX_TREES_PER_BATCH = 20


class LongForestRanker(DyadRanker):
    """A random forest [1]_ on the long table, which has a line for each observed row and label.

    A line holds the features of the row and those of the label, with text one-hot encoded. The
    forest has the defaults of scikit-learn's `RandomForestRegressor`. This is how reaction yields
    are commonly predicted [2]_. The number of lines times that of the features may be at most
    200,000,000.

    Parameters
    ----------
    trees : int, default=100
        The number of trees, from 1 to 100,000. It is rounded up, so that they grow in equal batches
        of at most 20.
    label_features : array-like or data frame of shape (n_labels, n_label_features), default=None
        What describes each label, as text or numbers. If `y` names its labels, they are looked up
        in the index. Without them, the labels are one-hot encoded.
    objective : {"tau", "regret"}, default="tau"
        "tau" learns each label's win share: the share of the row's other labels that it beats.
        "regret" learns the scores, and needs ``fit(X, y, scores=...)``.
    random_state : int, RandomState instance or None, default=None
        Seeds the trees.

    Attributes
    ----------
    dyads_ : DyadEnsemble
        The fitted trees, with the labels and their features.
    weights_ : dict of str to float
        The forest is the only member, with the weight 1.
    residuals_ : ResidualModel or None
        Under "regret", the errors on held-out rows, for intervals and for measured scores.

    References
    ----------
    .. [1] L. Breiman, "Random forests", Machine Learning, 45(1), 5-32, 2001.
    .. [2] D. T. Ahneman, J. G. Estrada, S. Lin, S. D. Dreher and A. G. Doyle, "Predicting reaction
           performance in C-N cross-coupling using machine learning", Science, 360, 186-190, 2018.

    Examples
    --------
    >>> from mlplr import LongForestRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = LongForestRanker(trees=10, random_state=0).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    """

    revision = 1
    _rules: ClassVar[dict[str, Rule]] = {
        "trees": integer(1, MAX_TREES),
        "objective": one_of("tau", "regret"),
    }

    def __init__(
        self,
        *,
        trees: int = 100,
        label_features: Any = None,
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.trees = trees
        self.label_features = label_features
        self.objective = objective
        self.random_state = random_state

    def _dyad_candidates(self, table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
        n_batches = math.ceil(self.trees / MAX_TREES_PER_BATCH)
        fit = partial(LongForest.fit_random_forest, n_trees=math.ceil(self.trees / n_batches))
        learns_scores = table.scores is not None
        return [DyadCandidate("random forest on the long table", fit, learns_scores, n_batches)]
