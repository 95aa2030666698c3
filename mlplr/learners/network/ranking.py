"""The kinds of network that enter a blend, and how long and how fast each is trained."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.network import training
from mlplr.learners.network.encoding import encode, learn_encoding
from mlplr.learners.network.losses import LOSSES, davidson
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.ensemble.racing import Candidate
from mlplr.rankings.pairs import pair_differences
from mlplr.rankings.positions import mean_positions
from mlplr.rankings.utilities import sample_labels, utility_logits


class Recipe(NamedTuple):
    """One kind of network."""

    hidden: tuple[int, ...]
    encoding: str
    penalty: float

    def __str__(self) -> str:
        shape = f"network {'x'.join(map(str, self.hidden))}" if self.hidden else "linear model"
        return f"{shape}, {self.encoding}, penalty {self.penalty:g}"


NETWORKS: tuple[Recipe, ...] = (
    Recipe((64, 64), "squares", 0.2),
    Recipe((64, 64), "squares", 3),
    Recipe((64, 64), "bins", 0.5),
    Recipe((64, 64), "plain", 1),
)
LINEAR_MODELS = (Recipe((), "plain", 0.001), Recipe((), "plain", 0.5), Recipe((), "plain", 10))

TIES = "davidson"  # in place of a loss: the network also learns which labels tie
TIE_MODELS = (Recipe((), "bins", 1),)


def network_candidate(
    recipe: Recipe, copies: int, loss: str, steps: int | None = None
) -> Candidate:
    """A recipe as an entry in the race. Linear models all come out alike, so one is enough."""
    fit = partial(_fit_network, recipe, loss, steps)
    return Candidate(str(recipe), fit, copies if recipe.hidden else 1)


def network_odds(model: dict[str, Any], X: Floats) -> Floats:
    """The log-odds of each pair or, if it knows ties, the logits of its three outcomes."""
    return utility_logits(network_merits(model, X))


def network_merits(model: dict[str, Any], X: Floats) -> Floats:
    outputs = training.outputs(model["parameters"], model["sizes"], encode(model["encoding"], X))
    if "offset" not in model:
        return outputs[:, None]
    return np.asarray((outputs.reshape(len(X), 2, -1) + np.array([[0], [model["offset"]]])) / 2)


def _fit_network(
    recipe: Recipe, loss: str, steps: int | None, rows: TrainingData, rng: np.random.Generator
) -> dict[str, Any]:
    count, labels = rows.y.shape
    encoding = learn_encoding(recipe.encoding, rows.X)
    inputs = encode(encoding, rows.X)
    sizes = np.array([inputs.shape[1], *recipe.hidden, labels * (2 if loss == TIES else 1)])
    ties = {"offset": _tie_offset(rows.y, rng)} if loss == TIES else {}
    parameters = training.initial_parameters(sizes, rng)
    rate, batch = _rate_and_batch(recipe, count)
    training.train(
        parameters,
        sizes,
        inputs,
        mean_positions(rows.y).astype(np.float32),
        rows.weights,
        loss=partial(davidson, ties["offset"]) if ties else LOSSES[loss],
        penalty=recipe.penalty / count,  # A fixed prior, which more rows outweigh.
        decay=0.1 if recipe.hidden else 0.0,
        rate=rate,
        steps=steps or _steps(recipe, count),
        batch=batch,
        rng=rng,
    )
    return {
        "kind": "network",
        "encoding": encoding,
        "sizes": sizes,
        "parameters": parameters,
    } | ties


def _tie_offset(y: Floats, rng: np.random.Generator) -> float:
    """The logit at which an untrained network ties as many pairs as a sample of the rows does."""
    y = y[:: 1 + len(y) // 1000]
    lead = pair_differences(np.take_along_axis(y, sample_labels(y, rng), axis=1))
    return float(np.log(2 * (np.sum(lead == 0) + 1) / (np.sum(np.abs(lead) > 0) + 2)))


def _rate_and_batch(recipe: Recipe, rows: int) -> tuple[float, int]:
    large = rows >= 3000
    if not recipe.hidden and recipe.penalty < 0.1:
        # Exactly linear rankings need huge, precise weights: long steps on a quiet gradient.
        return (1.0, 512) if large else (0.3, 64)
    return 0.015 if recipe.hidden else 0.08, 128 if large else 64


def _steps(recipe: Recipe, rows: int) -> int:
    """Few rows need many epochs and many rows few. A weakly penalised network settles last."""
    pace = 50 if recipe.hidden and recipe.penalty < 0.5 else 25
    return int(max(min(pace * rows**0.5, 4000), rows / 16, 100))
