"""Rankings as arrays: the convention, text notation, pairs, aggregation and decoding."""

from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.positions import scores_to_ranks

__all__ = ["borda_votes", "scores_to_ranks"]
