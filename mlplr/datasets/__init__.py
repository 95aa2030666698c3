"""`Dataset`, and the ways to get one: the catalogue, ASlib scenarios and users' tables."""

from mlplr.datasets.dataset import Dataset
from mlplr.datasets.loading import load_dataset

__all__ = ["Dataset", "load_dataset"]
