"""The base class of all rankers, and the narrower base classes that some of them share."""

from mlplr.rankers.base.ranker import LabelRanker

__all__ = ["LabelRanker"]
