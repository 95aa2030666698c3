"""The built-in datasets iris and wine, rebuilt from the UCI tables that scikit-learn ships.

KEBI, the repository of the standard label-ranking benchmarks, ranked the classes of each row by
their probability under WEKA's naive Bayes (Cheng, Huehn and Huellermeier 2009). The rankings here
are identical to KEBI's, and the features agree to 2e-6.
"""

import numpy as np
from scipy.special import ndtr
from sklearn.datasets import load_iris, load_wine

from mlplr._arrays import Floats, Ints
from mlplr._names import default_feature_names, default_label_names
from mlplr.datasets.dataset import Dataset
from mlplr.rankings.positions import strict_positions

_LOADERS = {"iris": load_iris, "wine": load_wine}


def rebuild(name: str) -> Dataset:
    """Return "iris" or "wine" as KEBI published it."""
    X, classes = _LOADERS[name](return_X_y=True)
    if name == "iris":
        # Restore three errors in UCI's table, which KEBI kept and scikit-learn corrects.
        X[34, 3] = 0.1
        X[37, 1] = 3.1
        X[37, 2] = 1.5
    scaled = 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1  # to the range from -1 to 1
    # Without this rounding, one iris ranking flips.
    X = _round_to_six_digits(scaled)
    # Probabilities that agree to three decimals tie, and the earlier class then comes first.
    probabilities = _naive_bayes_probabilities(X, classes).round(3)
    y = strict_positions(probabilities).astype(np.float64)
    feature_names = default_feature_names(X.shape[1])
    label_names = default_label_names(y.shape[1])
    return Dataset(name, X, y, feature_names, label_names)


def _round_to_six_digits(X: Floats) -> Floats:
    """Round to six significant digits. A rounding error such as 1e-17 becomes zero."""
    values = [float(f"{value:.6g}") for value in X.round(12).ravel()]
    return np.reshape(values, X.shape)


def _naive_bayes_probabilities(X: Floats, classes: Ints) -> Floats:
    """Return the class probabilities of WEKA's naive Bayes, of shape (n_samples, n_classes).

    WEKA rounds each feature to a precision, the mean distance between its neighbouring values. A
    value's likelihood is then the mass of a normal distribution over an interval of that width.
    """
    n_intervals = [len(np.unique(column)) - 1 for column in X.T]
    precision = np.ptp(X, axis=0) / n_intervals
    rounded = np.rint(X / precision) * precision
    joint_likelihoods = []
    for label in np.unique(classes):
        class_rows = rounded[classes == label]
        distance = rounded - class_rows.mean(axis=0)
        std = np.maximum(class_rows.std(axis=0), precision / 6)  # WEKA's lower limit
        upper = ndtr((distance + 0.5 * precision) / std)
        lower = ndtr((distance - 0.5 * precision) / std)
        smoothed_count = len(class_rows) + 1  # the class prior, with Laplace smoothing
        joint_likelihoods.append(smoothed_count * (upper - lower).prod(axis=1))
    probabilities: Floats = np.transpose(joint_likelihoods / np.sum(joint_likelihoods, axis=0))
    return probabilities
