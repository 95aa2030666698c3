"""Racing candidates on inner folds, for their calibration and their weight in a blend."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.ensemble.calibration import Ways
from mlplr.rankers.ensemble.stacking import stack
from mlplr.splitting.inner import held_out_folds

ENOUGH_HELD_OUT_ROWS = 500  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 4000
# Once this many rows are in, a candidate without weight leaves if its error is this far behind.
ROWS_BEFORE_DROPPING = 60
ELIMINATION_RATIO = 1.1


@dataclass
class Candidate:
    """A way to fit a model, which is plain data, and its record in the race."""

    name: str
    fit: Callable[[TrainingData, np.random.Generator], dict[str, Any]]
    # How many models it would fit to all rows if it had all the weight.
    copies: int
    models: list[dict[str, Any]] = field(default_factory=list)
    opinions: list[Floats] = field(default_factory=list)  # of each fold's held-out rows
    scale: Any = None
    weight: float = 0.0

    @property
    def opinion(self) -> Floats:
        return np.concatenate(self.opinions)

    def member(self, rows: TrainingData, rng: np.random.Generator) -> dict[str, Any]:
        """Fresh models of all rows. The inner folds' models are paid for, so they vote by half."""
        fresh = [self.fit(rows, rng) for _ in range(math.ceil(self.weight * self.copies))]
        votes = np.repeat([1, 0.5], [len(fresh), len(self.models)])
        shares = self.weight * votes / votes.sum()
        return {"models": fresh + self.models, "shares": shares, "scale": self.scale}


def race_folds(rows: TrainingData, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
    return held_out_folds(rows, rng, enough=ENOUGH_HELD_OUT_ROWS, most=MAX_HELD_OUT_ROWS)


def survivors(
    field: list[Candidate], odds: list[Floats], truth: Floats, weights: Floats, ways: Ways
) -> list[Candidate]:
    """Calibrate and weigh the candidates by their `odds`, and keep those that may yet matter."""
    errors = []
    for candidate, own in zip(field, odds, strict=True):
        candidate.scale = ways.calibration(own, truth, weights)
        errors.append(ways.errors(ways.chances(own, candidate.scale), truth, weights))
    shares, totals = stack(errors)
    for candidate, share in zip(field, shares, strict=True):
        candidate.weight = float(share)
    stays = (
        (shares > 0)
        | (totals <= ELIMINATION_RATIO * totals.min())
        | (len(truth) < ROWS_BEFORE_DROPPING)
    )
    return [candidate for candidate, stay in zip(field, stays, strict=True) if stay]
