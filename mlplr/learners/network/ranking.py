"""A network that predicts a utility for each label, and its training schedule.

Labels with a higher utility rank first. To predict ties, the network also gives each label a tie
strength: the higher it is, the more often the label ties.
"""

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
MAX_ROWS_FOR_TIE_OFFSET = 1000
# The default number of steps is at least MIN_STEPS. It grows as sqrt(n_samples) up to
# MAX_SQRT_STEPS, and on larger data there is one step for every ROWS_PER_STEP rows.
MIN_STEPS = 100
MAX_SQRT_STEPS = 4000
ROWS_PER_STEP = 16


class NetworkSettings(NamedTuple):
    """The architecture and the regularisation of a network."""

    hidden: tuple[int, ...]  # the widths of the hidden layers; none for a linear model
    encoding: str  # "plain", "squares" or "bins": see encoding.py
    penalty: float  # L2, added to the sum of the rows' losses and not to their mean

    def __str__(self) -> str:
        shape = f"network {'x'.join(map(str, self.hidden))}" if self.hidden else "linear model"
        return f"{shape}, {self.encoding}, penalty {self.penalty:g}"


@dataclass(eq=False)
class RankingNetwork(Stored):
    """A ReLU network on encoded features, trained with a ranking loss."""

    encoding: Encoding
    sizes: Ints  # the widths of the layers, from the input to the output
    parameters: Floats
    offset: float | None = None  # the logit of a tie before training; None if it predicts no ties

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
            # The penalty is a prior, which more rows outweigh. Weight decay does not fade like
            # that, so a network with hidden layers stays regularised on large data.
            penalty=settings.penalty / n_samples,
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
        if self.offset is None:  # It predicts no ties.
            return outputs[:, None]
        # `davidson` trains outputs u and t with the logits (u_a - u_b) / 2 for a win, and
        # offset + (t_a + t_b) / 2 for a tie. Callers take a plain difference and a plain sum, so
        # they get u / 2 and (t + offset) / 2.
        u, t = np.hsplit(outputs, 2)
        return np.stack([u / 2, (t + self.offset) / 2], axis=1)

    def pair_logits(self, X: Floats) -> Floats:
        """Return each pair's log-odds or, if it predicts ties, the logits of its outcomes."""
        return utility_logits(self.utilities(X))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together. Only other models need the arguments."""
        layers.check_parameters(self.parameters, self.sizes)


def _tie_offset(y: Floats, rng: np.random.Generator) -> float:
    """Return the logit at which an untrained network ties as many pairs as a sample of `y` does."""
    stride = 1 + len(y) // MAX_ROWS_FOR_TIE_OFFSET
    sampled_rows = y[::stride]
    sample = np.take_along_axis(sampled_rows, sample_labels(sampled_rows, rng), axis=1)
    differences = pair_differences(sample)
    n_tied = np.sum(differences == 0)
    n_ordered = np.sum(np.abs(differences) > 0)
    # Wins and losses have the logit 0, so exp(offset) / 2 must be the odds of a tie. The counts are
    # Laplace-smoothed.
    return float(np.log(2 * (n_tied + 1) / (n_ordered + 2)))


def _rate_and_batch_size(settings: NetworkSettings, n_samples: int) -> tuple[float, int]:
    is_large = n_samples >= MIN_ROWS_FOR_LARGE_BATCHES
    if not settings.hidden and settings.penalty < 0.1:
        # A linear model with hardly any penalty is for separable data. Those need large weights, so
        # use a high learning rate and, with enough rows, large batches.
        return (1.0, 512) if is_large else (0.3, 64)
    learning_rate = 0.015 if settings.hidden else 0.08
    batch_size = 128 if is_large else 64
    return learning_rate, batch_size


def _default_steps(settings: NetworkSettings, n_samples: int) -> int:
    """Return the number of training steps. Small datasets get more epochs than large ones."""
    # A weakly penalised network takes longest to converge.
    factor = 50 if settings.hidden and settings.penalty < 0.5 else 25
    steps = min(factor * n_samples**0.5, MAX_SQRT_STEPS)
    return int(max(steps, n_samples / ROWS_PER_STEP, MIN_STEPS))
