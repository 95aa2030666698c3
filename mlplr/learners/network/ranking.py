"""A network that predicts a utility for each label, and how long and how fast it is trained."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored
from mlplr.learners.network import training
from mlplr.learners.network.encoding import Encoding
from mlplr.learners.network.losses import LOSSES, davidson
from mlplr.rankings.pairs import pair_differences
from mlplr.rankings.positions import mean_positions
from mlplr.rankings.utilities import sample_labels, utility_logits

MIN_ROWS_FOR_LARGE_BATCHES = 3000
ROWS_FOR_TIE_OFFSET = 1000


class NetworkSettings(NamedTuple):
    """The architecture and the regularisation of a network."""

    hidden: tuple[int, ...]  # the widths of the hidden layers; none for a linear model
    encoding: str
    penalty: float  # L2, against the loss summed over rows

    def __str__(self) -> str:
        shape = f"network {'x'.join(map(str, self.hidden))}" if self.hidden else "linear model"
        return f"{shape}, {self.encoding}, penalty {self.penalty:g}"


@dataclass(eq=False)
class RankingNetwork(Stored):
    """A ReLU network on encoded features, trained with a ranking loss."""

    encoding: Encoding
    sizes: Ints  # the widths of the layers, from the input to the output
    parameters: Floats
    offset: float | None = None  # If it predicts ties, the logit of a tie before training.

    @classmethod
    def fit(
        cls,
        X: Floats,
        y: Floats,
        sample_weight: Floats,
        rng: np.random.Generator,
        settings: NetworkSettings,
        *,
        loss: str,
        ties: bool,
        steps: int | None = None,
    ) -> Self:
        """Train a network. With `ties`, Davidson's (1970) likelihood takes the place of `loss`."""
        n_samples, n_labels = y.shape
        encoding = Encoding.fit(settings.encoding, X)
        inputs = encoding.transform(X)
        n_outputs = 2 * n_labels if ties else n_labels
        sizes = np.array([inputs.shape[1], *settings.hidden, n_outputs])
        offset = _tie_offset(y, rng) if ties else None
        parameters = training.initial_parameters(sizes, rng)
        learning_rate, batch_size = _rate_and_batch_size(settings, n_samples)
        training.train(
            parameters,
            sizes,
            inputs,
            mean_positions(y).astype(np.float32),
            sample_weight,
            loss=LOSSES[loss] if offset is None else partial(davidson, offset),
            penalty=settings.penalty / n_samples,  # A fixed prior, which more rows outweigh.
            decay=0.1 if settings.hidden else 0.0,
            rate=learning_rate,
            steps=steps or _default_steps(settings, n_samples),
            batch=batch_size,
            rng=rng,
        )
        return cls(encoding, sizes, parameters, offset)

    def utilities(self, X: Floats) -> Floats:
        """Return utilities and any tie strengths, of shape (n_samples, 1 or 2, n_labels)."""
        outputs = training.outputs(self.parameters, self.sizes, self.encoding.transform(X))
        if self.offset is None:
            return outputs[:, None]
        shifted = outputs.reshape(len(X), 2, -1) + np.array([[0], [self.offset]])
        return np.asarray(shifted / 2)

    def pair_logits(self, X: Floats) -> Floats:
        """Return each pair's log-odds or, if it predicts ties, the logits of its outcomes."""
        return utility_logits(self.utilities(X))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        training.check_parameters(self.parameters, self.sizes)


def _tie_offset(y: Floats, rng: np.random.Generator) -> float:
    """Return the logit at which an untrained network ties as many pairs as a sample of `y` does."""
    y = y[:: 1 + len(y) // ROWS_FOR_TIE_OFFSET]
    differences = pair_differences(np.take_along_axis(y, sample_labels(y, rng), axis=1))
    n_tied = np.sum(differences == 0)
    n_ordered = np.sum(np.abs(differences) > 0)
    return float(np.log(2 * (n_tied + 1) / (n_ordered + 2)))


def _rate_and_batch_size(settings: NetworkSettings, n_samples: int) -> tuple[float, int]:
    is_large = n_samples >= MIN_ROWS_FOR_LARGE_BATCHES
    if not settings.hidden and settings.penalty < 0.1:
        # Exactly linear rankings need huge, precise weights: long steps on a quiet gradient.
        return (1.0, 512) if is_large else (0.3, 64)
    learning_rate = 0.015 if settings.hidden else 0.08
    batch_size = 128 if is_large else 64
    return learning_rate, batch_size


def _default_steps(settings: NetworkSettings, n_samples: int) -> int:
    """Few rows need many epochs and many rows few. A weakly penalised network converges last."""
    factor = 50 if settings.hidden and settings.penalty < 0.5 else 25
    steps = min(factor * n_samples**0.5, 4000)
    return int(max(steps, n_samples / 16, 100))
