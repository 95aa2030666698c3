import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from synthetic import rankings

from mlplr.learners.forest.trees import Forest


def test_a_weighted_tree_on_one_hot_classes_is_scikit_learns_classifier():
    X, y = rankings(80)
    X_test, _ = rankings(50, seed=1)
    classes = y.argmin(axis=1) % 3
    weights = np.random.default_rng(0).uniform(1, 9, 80)
    settings = {"min_samples_leaf": 6, "random_state": 0}
    samples = [(slice(None), weights)] * 2
    forest = Forest.fit(DecisionTreeRegressor(**settings), X, np.eye(3)[classes], classes, samples)
    expected = DecisionTreeClassifier(**settings).fit(X, classes, weights).predict_proba(X_test)
    np.testing.assert_allclose(forest.leaf_means(X_test, np.eye(3)), expected, atol=1e-6)
