"""KEBI's iris and wine, rebuilt from the UCI tables that scikit-learn ships.

KEBI ranked the classes of each row by their probability under WEKA's naive Bayes (Cheng, Huehn
and Huellermeier 2009). The rankings here are identical to KEBI's, and the attributes agree to 2e-6.
"""

import numpy as np
from scipy.special import ndtr
from sklearn.datasets import load_iris, load_wine

from mlplr._arrays import Floats, Ints
from mlplr.datasets.dataset import Dataset
from mlplr.rankings.positions import strict_positions


def rebuild(name: str) -> Dataset:
    X, classes = {"iris": load_iris, "wine": load_wine}[name](return_X_y=True)
    if name == "iris":  # scikit-learn corrects three cells that KEBI took from UCI as they were.
        X[34, 3], X[37, 1], X[37, 2] = 0.1, 3.1, 1.5
    scaled = 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1
    # Without this rounding to six digits, one iris ranking flips.
    X = np.array([[float(f"{value:.6g}") for value in row] for row in scaled.round(12)])
    y = strict_positions(_naive_bayes(X, classes).round(3)).astype(np.float64)
    features = [f"A{index + 1}" for index in range(X.shape[1])]
    return Dataset(name, X, y, features, [f"L{index + 1}" for index in range(y.shape[1])])


def _naive_bayes(X: Floats, classes: Ints) -> Floats:
    """Class probabilities as WEKA gives them, which rounds each attribute to a precision."""
    precision = np.ptp(X, axis=0) / [len(np.unique(column)) - 1 for column in X.T]
    rounded = np.rint(X / precision) * precision
    joint = []
    for label in np.unique(classes):
        members = rounded[classes == label]
        distance = rounded - members.mean(axis=0)
        deviation = np.maximum(members.std(axis=0), precision / 6)
        upper, lower = (ndtr((distance + side * precision) / deviation) for side in (0.5, -0.5))
        joint.append((len(members) + 1) * (upper - lower).prod(axis=1))
    probabilities: Floats = np.transpose(joint / np.sum(joint, axis=0))
    return probabilities
