"""Two selectors of the ASF library (`pip install asf==0.1.8`) as rankers that a study can run.

They keep ASF's defaults. mlplr imputes missing features first, as ASF's own pipeline does.
"""

import numpy as np
from asf.selectors import PairwiseClassifier, PerformanceModel
from sklearn.base import BaseEstimator


class Selector(BaseEstimator):
    """Ranks the algorithm that ASF picks first, and ties the others."""

    selector_class = None

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y, scores):
        costs = -np.asarray(scores)
        self.selector_ = self.selector_class(random_state=self.random_state)
        self.selector_.fit(np.asarray(X), costs)
        return self

    def predict(self, X):
        schedules = self.selector_.predict(np.asarray(X))
        picks = np.array([algorithm for [(algorithm, _)] in schedules.values()])
        is_pick = picks[:, None] == np.array(self.selector_.algorithms)
        return np.where(is_pick, 1, 2)


class Pairwise(Selector):
    selector_class = PairwiseClassifier


class Performance(Selector):
    selector_class = PerformanceModel
