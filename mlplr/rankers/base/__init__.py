"""The base class of all rankers, and what it gives to a subclass."""

from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.base.training_data import TrainingData

__all__ = ["LabelRanker", "Rows", "TrainingData"]
