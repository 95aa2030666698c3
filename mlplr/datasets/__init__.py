"""`Dataset`, and its sources: named benchmarks, ASlib scenarios and users' own tables."""

from mlplr.datasets.dataset import Dataset
from mlplr.datasets.loading import load_dataset

__all__ = ["Dataset", "load_dataset"]
