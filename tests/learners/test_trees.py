import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from synthetic import rankings

from mlplr.learners.forest.trees import Forest


def test_a_weighted_tree_on_indicators_is_scikit_learns_classifier():
    (X, y), new = rankings(80), rankings(50, seed=1)[0]
    classes, weights = y.argmin(axis=1) % 3, np.random.default_rng(0).uniform(1, 9, 80)
    settings = {"min_samples_leaf": 6, "random_state": 0}
    learner, samples = DecisionTreeRegressor(**settings), [(slice(None), weights)] * 2
    forest = Forest.fit(learner, X, np.eye(3)[classes], classes, samples)
    expected = DecisionTreeClassifier(**settings).fit(X, classes, weights).predict_proba(new)
    np.testing.assert_allclose(forest.leaf_means(new, np.eye(3)), expected, atol=1e-6)
