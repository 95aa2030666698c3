"""The scikit-learn estimators, one in each module, and the machinery that they share."""
