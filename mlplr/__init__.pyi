# For editors and type checkers, which cannot follow the lazy imports of __init__.py.
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.loading import load_dataset
from mlplr.errors import InputError
from mlplr.experiments.config import run_study
from mlplr.metrics import (
    gap_closed,
    kendall_tau,
    reciprocal_rank,
    regret,
    spearman_rho,
    tau_x,
    top_k_accuracy,
    weighted_tau,
)
from mlplr.models import load_model, save_model
from mlplr.predictions import predict_table
from mlplr.rankers.apriori import AprioriRanker
from mlplr.rankers.auto import AutoRanker
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.bayes import NaiveBayesRanker
from mlplr.rankers.constant import ConstantRanker
from mlplr.rankers.constraint import ConstraintRanker
from mlplr.rankers.deep import DeepLabelRanker
from mlplr.rankers.forest import ForestRanker
from mlplr.rankers.labelwise import LabelwiseRanker
from mlplr.rankers.mlp import MLPLabelRanker
from mlplr.rankers.neighbors import NeighborsRanker
from mlplr.rankers.pairwise import PairwiseRanker
from mlplr.rankers.plackett_luce import PlackettLuceRanker
from mlplr.rankers.tree import TreeRanker
from mlplr.rankers.tuning import TunedRanker
from mlplr.rankings import scores_to_ranks

__version__: str
__all__ = [
    "AprioriRanker",
    "AutoRanker",
    "ConstantRanker",
    "ConstraintRanker",
    "Dataset",
    "DeepLabelRanker",
    "ForestRanker",
    "InputError",
    "LabelRanker",
    "LabelwiseRanker",
    "MLPLabelRanker",
    "NaiveBayesRanker",
    "NeighborsRanker",
    "PairwiseRanker",
    "PlackettLuceRanker",
    "TreeRanker",
    "TunedRanker",
    "gap_closed",
    "kendall_tau",
    "load_dataset",
    "load_model",
    "predict_table",
    "reciprocal_rank",
    "regret",
    "run_study",
    "save_model",
    "scores_to_ranks",
    "spearman_rho",
    "tau_x",
    "top_k_accuracy",
    "weighted_tau",
]
