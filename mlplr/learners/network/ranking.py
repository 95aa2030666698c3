"""A network that predicts a utility for each label, and how long and how fast it is trained."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored
from mlplr.learners.network import layers, training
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
        parameters = layers.initial_parameters(sizes, rng)
        learning_rate, batch_size = _rate_and_batch_size(settings, n_samples)
        training.train(
            parameters,
            sizes,
            inputs,
            mean_positions(y).astype(np.float32),
            sample_weight,
            loss_gradient=LOSSES[loss] if offset is None else partial(davidson, offset),
            penalty=settings.penalty / n_samples,  # A fixed prior, which more rows outweigh.
            weight_decay=0.1 if settings.hidden else 0.0,
            learning_rate=learning_rate,
            n_steps=steps or _default_steps(settings, n_samples),
            batch_size=batch_size,
            rng=rng,
        )
        return cls(encoding, sizes, parameters, offset)

    def utilities(self, X: Floats) -> Floats:
        """Return utilities and any tie strengths, of shape (n_samples, 1 or 2, n_labels)."""
        outputs = layers.predict(self.parameters, self.sizes, self.encoding.transform(X))
        if self.offset is None:
            return outputs[:, None]
        # The halves and the offset turn the outputs of `davidson` into what `utility_logits` takes.
        shifted = outputs.reshape(len(X), 2, -1) + np.array([[0], [self.offset]])
        return np.asarray(shifted / 2)

    def pair_logits(self, X: Floats) -> Floats:
        """Return each pair's log-odds or, if it predicts ties, the logits of its outcomes."""
        return utility_logits(self.utilities(X))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        layers.check_parameters(self.parameters, self.sizes)


def _tie_offset(y: Floats, rng: np.random.Generator) -> float:
    """Return the logit at which an untrained network ties as many pairs as a sample of `y` does."""
    stride = 1 + len(y) // ROWS_FOR_TIE_OFFSET
    sampled_rows = y[::stride]
    sample = np.take_along_axis(sampled_rows, sample_labels(sampled_rows, rng), axis=1)
    differences = pair_differences(sample)
    n_tied = np.sum(differences == 0)
    n_ordered = np.sum(np.abs(differences) > 0)
    # A win and a loss each have the logit 0, hence the factor 2. The rest is Laplace smoothing.
    return float(np.log(2 * (n_tied + 1) / (n_ordered + 2)))


def _rate_and_batch_size(settings: NetworkSettings, n_samples: int) -> tuple[float, int]:
    is_large = n_samples >= MIN_ROWS_FOR_LARGE_BATCHES
    if not settings.hidden and settings.penalty < 0.1:
        # Exactly linear rankings need huge, precise weights: long steps, and little noise.
        return (1.0, 512) if is_large else (0.3, 64)
    learning_rate = 0.015 if settings.hidden else 0.08
    batch_size = 128 if is_large else 64
    return learning_rate, batch_size


def _default_steps(settings: NetworkSettings, n_samples: int) -> int:
    """Return the number of training steps, which gives few rows many epochs and many rows few."""
    # A weakly penalised network takes longest to converge.
    factor = 50 if settings.hidden and settings.penalty < 0.5 else 25
    steps = min(factor * n_samples**0.5, 4000)
    return int(max(steps, n_samples / 16, 100))
