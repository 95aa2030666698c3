"""Four ways to estimate each label's score, from quantile attributes and scores from 0 to 1.

Each estimates the scores themselves, since a timeout must weigh what it costs, and also their
ranks among all scores, in which it shows better which rows are alike.
"""

from typing import Any, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import gen_batches

from mlplr._arrays import Floats
from mlplr.learners.forest.trees import grow, leaf_means, legacy, subsets
from mlplr.learners.network import training
from mlplr.rankers.base.training_data import TrainingData

NEIGHBOURS, MAX_NEIGHBOUR_ROWS = 32, 10_000
MAX_CELLS = 2**23  # held at once in the search for neighbours
RAMPS, MAX_RAMPS, RAMP_GAIN = 4, 1024, 0.85
RANK_WEIGHT = 4  # in the network's loss
SCORES, RANKS = range(2)  # Tables and estimates are rows x these x labels.

Model: TypeAlias = dict[str, Any]


def fit_constant(rows: TrainingData, rng: np.random.Generator) -> Model:
    return {"kind": "constant", "means": np.average(_table(rows), 0, rows.weights)}


def fit_trees(
    rows: TrainingData,
    rng: np.random.Generator,
    trees: int = 30,
    leaf_size: int = 2,
    attribute_share: float = 0.3,
) -> Model:
    table = _table(rows)
    targets = np.add(*(each / (each.std() or 1) for each in table.swapaxes(0, 1)))
    learner = ExtraTreeRegressor(
        min_samples_leaf=leaf_size,
        max_features=max(1, round(attribute_share * rows.X.shape[1])),
        random_state=legacy(rng),
    )
    samples = subsets(len(table), trees, rng, bagged=False)
    forest = grow(learner, rows.X, targets, np.arange(len(table)), samples)
    return {"kind": "trees", "forest": forest, "table": table}


def fit_neighbours(rows: TrainingData, rng: np.random.Generator) -> Model:
    kept = rows.take(rng.permutation(len(rows.y))[:MAX_NEIGHBOUR_ROWS])
    return {"kind": "neighbours", "points": kept.X, "table": _table(kept)}


def fit_network(
    rows: TrainingData,
    rng: np.random.Generator,
    hidden: tuple[int, ...] = (64, 64),
    penalty: float = 3,
    steps: int | None = None,
) -> Model:
    """A logistic loss on each score, which starts from its label's mean."""
    inputs, (count, labels) = _ramps(rows.X), rows.y.shape
    targets = _table(rows).reshape(count, -1).astype(np.float32)
    centre, start = inputs.mean(axis=0), logit(targets.mean(axis=0).clip(1e-4, 1 - 1e-4))
    emphasis = np.repeat(np.array([1, RANK_WEIGHT], np.float32), labels)
    sizes = np.array([inputs.shape[1], *hidden, 2 * labels])
    parameters = training.initial_parameters(sizes, rng)
    training.train(
        parameters,
        sizes,
        inputs - centre,
        targets,
        rows.weights,
        loss=lambda outputs, due: (expit(outputs + start) - due) * emphasis,
        penalty=penalty / count,
        decay=0.1,
        rate=0.01,
        steps=steps or max(100, int(20 * count**0.5)),
        batch=64,
        rng=rng,
    )
    network = {"parameters": parameters, "sizes": sizes, "centre": centre}
    return {"kind": "network", **network, "start": start}


def estimate(model: Model, X: Floats) -> Floats:
    match model["kind"]:
        case "trees":
            flat = leaf_means(model["forest"], X, model["table"].reshape(len(model["table"]), -1))
        case "network":
            inputs = _ramps(X) - model["centre"]
            flat = expit(
                training.outputs(model["parameters"], model["sizes"], inputs) + model["start"]
            )
        case "neighbours":
            batches = gen_batches(len(X), 1 + MAX_CELLS // model["table"].size)
            return np.concatenate([_mean_of_neighbours(model, X[batch]) for batch in batches])
        case _:
            return np.tile(model["means"], (len(X), 1, 1))
    return flat.reshape(len(X), 2, -1)


def _mean_of_neighbours(model: Model, X: Floats) -> Floats:
    """By Manhattan distance, with weights that fall to nearly 0 at the farthest."""
    distances = cdist(X, model["points"], "cityblock")
    nearest = distances.argpartition(min(NEIGHBOURS, distances.shape[1]) - 1)[:, :NEIGHBOURS]
    distances = np.take_along_axis(distances, nearest, axis=1)
    weights = (1.0001 - distances / (distances.max(axis=1, keepdims=True) + 1e-9)) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray(np.einsum("rn,rnpl->rpl", weights, model["table"][nearest]))


def _table(rows: TrainingData) -> Floats:
    """The scores, and each one's place among all of them, from 0 to 1."""
    scores = rows.known_scores
    return np.stack([scores, rankdata(scores).reshape(scores.shape) / scores.size], axis=1)


def _ramps(X: Floats) -> Floats:
    """A ramp from -1 to 1 over each quarter of each attribute, or fewer if there are very many."""
    ramps = min(RAMPS, max(1, MAX_RAMPS // X.shape[1]))
    middles = range(1 - ramps, ramps, 2)
    return np.hstack([RAMP_GAIN * (X * ramps - middle).clip(-1, 1) for middle in middles])
