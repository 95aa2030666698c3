"""Utilities: a prediction for each label, for problems with too many labels to predict each pair.

The difference of two labels' utilities is the log-odds that the first precedes the second. An
array of utilities has the shape (n_samples, 1, n_labels). If a model predicts ties, the shape is
(n_samples, 2, n_labels): each label's utility, and then its tie strength. The sum of two labels'
tie strengths is the logit of their tie. With d for the difference of their utilities, the logits of
a win and of a loss are then d and -d (Davidson 1970).
"""

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.rankings.pairs import pair_differences

# With more than `MAX_PAIRED_LABELS` labels, a row is represented by `SAMPLED_LABELS` of them.
MAX_PAIRED_LABELS = 32
SAMPLED_LABELS = 16


def has_many_labels(y: Floats) -> bool:
    """Tell whether there are too many labels to work with all their pairs."""
    return bool(y.shape[1] > MAX_PAIRED_LABELS)


def utility_logits(utilities: Floats) -> Floats:
    """Return each pair's log-odds, of shape (n_samples, n_pairs).

    With tie strengths, return the logits of win, tie and loss, of shape (n_samples, 3, n_pairs).
    """
    win = pair_differences(utilities[:, 0])
    if utilities.shape[1] == 1:
        return win
    tie_strengths = utilities[:, 1]
    first, second = np.triu_indices(utilities.shape[2], 1)
    tie = tie_strengths[:, first] + tie_strengths[:, second]
    return np.stack([win, tie, -win], axis=1)


def sample_labels(y: Floats, rng: np.random.Generator) -> Ints:
    """Return the indices of a sample of each row's labels, of shape (n_samples, n_sampled).

    If `has_many_labels`, the sample is random and prefers observed labels. Otherwise all are kept.
    """
    if not has_many_labels(y):
        return np.broadcast_to(np.arange(y.shape[1]), y.shape)
    # The random keys are below 1, so adding the mask sorts the unobserved labels last.
    sort_keys = rng.random(y.shape) + np.isnan(y)
    return sort_keys.argpartition(SAMPLED_LABELS)[:, :SAMPLED_LABELS]
