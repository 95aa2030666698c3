"""Merits: what a model believes of each label, where there are too many to speak of each pair.

An array of merits is rows x 1 x k, of scores whose differences are the pairs' log-odds. For ties it
is rows x 2 x k: the scores, and each label's readiness to tie (Davidson 1970).
"""

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.rankings.pairs import pair_differences

MAX_PAIRED_LABELS = 32
SAMPLED_LABELS = 16


def has_many_labels(y: Floats) -> bool:
    return bool(y.shape[1] > MAX_PAIRED_LABELS)


def utility_logits(merits: Floats) -> Floats:
    """The log-odds of each pair, or the logits of its three outcomes."""
    lead = pair_differences(merits[:, 0])
    if merits.shape[1] == 1:
        return lead
    first, second = np.triu_indices(merits.shape[2], 1)
    return np.stack([lead, merits[:, 1, first] + merits[:, 1, second], -lead], axis=1)


def sample_labels(y: Floats, rng: np.random.Generator) -> Ints:
    """For each row, the labels whose pairs stand for all: of many, a few that it observes."""
    if not has_many_labels(y):
        return np.broadcast_to(np.arange(y.shape[1]), y.shape)
    return (rng.random(y.shape) + np.isnan(y)).argpartition(SAMPLED_LABELS)[:, :SAMPLED_LABELS]
