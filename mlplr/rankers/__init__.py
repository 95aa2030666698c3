"""The scikit-learn estimators, a module for each, and the machinery that they share."""
