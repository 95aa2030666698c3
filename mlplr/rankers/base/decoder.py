"""From what a ranker believes to the ranking that it predicts."""

from typing import NamedTuple

from mlplr.arrays import Floats, Ints
from mlplr.rankings import strict_positions


class Beliefs(NamedTuple):
    """A higher-is-better score for each row and label."""

    scores: Floats


def decode(beliefs: Beliefs) -> Ints:
    return strict_positions(beliefs.scores)
