# The public names. __init__.py imports them lazily from this list, which editors can read too.
from .datasets.dataset import Dataset
from .datasets.loading import load_dataset
from .errors import InputError
from .experiments.config import run_study
from .metrics.functions import (
    gap_closed,
    kendall_tau,
    reciprocal_rank,
    regret,
    spearman_rho,
    tau_x,
    top_k_accuracy,
    weighted_tau,
)
from .models.format import load_model, save_model
from .models.prediction_table import predict_table
from .rankers.apriori import AprioriRanker
from .rankers.auto import AutoRanker
from .rankers.base.ranker import LabelRanker
from .rankers.bayes import NaiveBayesRanker
from .rankers.constant import ConstantRanker
from .rankers.constraint import ConstraintRanker
from .rankers.deep import DeepLabelRanker
from .rankers.forest import ForestRanker
from .rankers.gaussian_process import GaussianProcessRanker
from .rankers.labelwise import LabelwiseRanker
from .rankers.long_forest import LongForestRanker
from .rankers.mlp import MLPLabelRanker
from .rankers.neighbors import NeighborsRanker
from .rankers.pairwise import PairwiseRanker
from .rankers.plackett_luce import PlackettLuceRanker
from .rankers.training_data import TrainingData
from .rankers.tree import TreeRanker
from .rankers.tuning import TunedRanker
from .rankings.positions import scores_to_ranks

__version__: str
__all__ = [
    "AprioriRanker",
    "AutoRanker",
    "ConstantRanker",
    "ConstraintRanker",
    "Dataset",
    "DeepLabelRanker",
    "ForestRanker",
    "GaussianProcessRanker",
    "InputError",
    "LabelRanker",
    "LabelwiseRanker",
    "LongForestRanker",
    "MLPLabelRanker",
    "NaiveBayesRanker",
    "NeighborsRanker",
    "PairwiseRanker",
    "PlackettLuceRanker",
    "TrainingData",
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
