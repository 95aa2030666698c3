"""What `deep` and `auto` share: racing candidates on inner folds, and averaging the survivors."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.metaestimators import available_if
from threadpoolctl import threadpool_limits

from mlplr.arrays import Attributes, Floats, Ints
from mlplr.rankers.base import generator
from mlplr.rankers.base.pairs import halved, in_blocks, majority_scores, square
from mlplr.rankers.base.picks import PickingRanker
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.base.validation import held_out_folds
from mlplr.rankers.blend.stacking import ThreeWays, TwoWays, Ways, first_scale, first_scores, stack
from mlplr.rankers.picking import Learner, best_chances, expected_scores, fit_picker

ENOUGH_HELD_OUT_ROWS = 500  # No further fold is run once this many have been predicted.
MOST_HELD_OUT_ROWS = 4000
MOST_HELD_OUT_PAIRS = 2**21
# Once this many rows are in, a candidate without weight leaves if its error is this far behind.
ROWS_BEFORE_DROPPING = 60
HOPELESS = 1.1


@dataclass
class Candidate:
    """A way to fit a model, which is plain data, and its record in the race."""

    name: str
    fit: Callable[[Rows, np.random.Generator], dict[str, Any]]
    # How many models it would fit to all rows if it had all the weight.
    copies: int
    models: list[dict[str, Any]] = field(default_factory=list)
    odds: list[Floats] = field(default_factory=list)
    scale: Any = None
    weight: float = 0.0

    def chances(self, ways: Ways) -> Floats:
        """Of the pairs of every row held out so far, calibrated."""
        return ways.chances(np.concatenate(self.odds), self.scale)


class BlendedRanker(PickingRanker):
    """A weighted average of calibrated models' probabilities that one label precedes another."""

    random_state: Any

    @abstractmethod
    def _candidates(self, rows: Rows) -> list[Candidate]:
        """What may be blended."""

    @abstractmethod
    def _model_odds(self, model: dict[str, Any], X: Floats) -> Floats:
        """The log-odds that one fitted model gives each pair, or the logits of its outcomes."""

    @abstractmethod
    def _learners(self) -> dict[str, Learner]:
        """What may be blended under the objective regret, by its description."""

    @available_if(lambda self: self.objective != "regret")  # type: ignore[untyped-decorator]
    def predict_pairwise_proba(self, X: Attributes) -> Floats:
        """`[i, a, b]` is the probability that label a precedes label b in row i of `X`.

        A tie counts half, so `[i, a, b]` and `[i, b, a]` sum to 1, and the diagonal is 1/2.
        """
        return self._from_odds(lambda odds, k: expit(square(odds, k)), self._prepared(X))

    def _gives_chances(self) -> bool:
        return True

    def _chances(self, X: Floats, among: list[int]) -> Floats:
        def chances(odds: Floats, labels: int) -> Any:
            rivals = square(odds, labels)[:, among][:, :, among]
            return softmax(self.first_scale_ * first_scores(rivals), axis=1)

        if self.objective == "regret":
            return best_chances(self.picker_, X, among)
        return self._from_odds(chances, X)

    def _scores(self, X: Floats) -> Floats:
        if self.objective == "regret":
            return expected_scores(self.picker_, X)
        return self._from_odds(majority_scores, X)

    def _fit_rows(self, rows: Rows) -> None:
        rng = generator(self.random_state)
        if self.objective == "regret":
            self.picker_ = fit_picker(rows, learners := self._learners(), rng)
            weights = dict(zip(learners, self.picker_["weights"][:, 0].tolist(), strict=True))
        else:
            rows = _informative(rows)
            with threadpool_limits(1):
                chosen = self._race(self._candidates(rows), rows, rng)
                self.members_ = [_member(candidate, rows, rng) for candidate in chosen]
            weights = {candidate.name: candidate.weight for candidate in chosen}
        heaviest = sorted(weights, key=lambda name: -weights[name])
        self.weights_ = {name: weights[name] for name in heaviest if weights[name]}

    def _race(
        self, field: list[Candidate], rows: Rows, rng: np.random.Generator
    ) -> list[Candidate]:
        """The candidates that earn a weight, heaviest first. Calibrates their blend as well."""
        ways = self._ways
        self.pair_scale_, self.first_scale_ = ways.neutral, 1.0
        if not (folds := _folds(rows, rng)):  # There is nothing to judge by.
            for candidate in field:
                candidate.weight, candidate.scale = 1 / len(field), ways.neutral
            return field
        seen = np.empty(0, np.intp)
        for known, held_out in folds:
            training = rows.take(known)
            for candidate in field:
                candidate.models.append(candidate.fit(training, rng))
                candidate.odds.append(self._model_odds(candidate.models[-1], rows.X[held_out]))
            seen = np.append(seen, held_out)
            field = _survivors(field, rows.take(seen), ways)
        y, weights = rows.y[seen], rows.weights[seen]
        odds = ways.odds(np.sum([each.weight * each.chances(ways) for each in field], axis=0))
        self.pair_scale_ = ways.calibration(odds, ways.truth(y), weights)
        self.first_scale_ = first_scale(self._calibrated_odds(odds), y, weights)
        return sorted((each for each in field if each.weight), key=lambda each: -each.weight)

    @property
    def _ways(self) -> Ways:
        return ThreeWays if self.objective == "tau_x" else TwoWays

    def _outcomes(self, X: Floats) -> Floats:
        return ThreeWays.chances(self._blended_odds(X), self.pair_scale_)

    def _from_odds(self, convert: Callable[[Floats, int], Floats], X: Floats) -> Floats:
        labels = len(self.label_names_)
        return in_blocks(
            lambda rows: convert(self._calibrated_odds(self._blended_odds(rows)), labels), X, labels
        )

    def _blended_odds(self, X: Floats) -> Floats:
        chances = sum(
            share * self._ways.chances(self._model_odds(model, X), member["scale"])
            for member in self.members_
            for model, share in zip(member["models"], member["shares"], strict=True)
        )
        return self._ways.odds(np.asarray(chances))

    def _calibrated_odds(self, odds: Floats) -> Floats:
        """The log-odds of each pair, a tie counting half."""
        if self.objective == "tau_x":
            return halved(ThreeWays.chances(odds, self.pair_scale_))
        return np.asarray(self.pair_scale_ * odds)


def _informative(rows: Rows) -> Rows:
    """The rows that have weight and compare two labels, their weights averaging 1."""
    useful = np.flatnonzero((np.isfinite(rows.y).sum(axis=1) > 1) & (rows.weights > 0))
    if not len(useful):  # One empty row trains every kind of model to indifference.
        return Rows(rows.X[:1], np.full_like(rows.y[:1], np.nan))
    rows = rows.take(useful)
    return rows._replace(sample_weight=rows.weights / rows.weights.mean())


def _folds(rows: Rows, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
    most = min(MOST_HELD_OUT_ROWS, 1 + MOST_HELD_OUT_PAIRS // math.comb(rows.y.shape[1], 2))
    return held_out_folds(rows, rng, enough=ENOUGH_HELD_OUT_ROWS, most=most)


def _survivors(field: list[Candidate], held_out: Rows, ways: Ways) -> list[Candidate]:
    """Calibrate and weigh the candidates, and keep those that may yet matter."""
    truth, weights = ways.truth(held_out.y), held_out.weights
    for candidate in field:
        candidate.scale = ways.calibration(np.concatenate(candidate.odds), truth, weights)
    shares, errors = stack([ways.errors(each.chances(ways), truth, weights) for each in field])
    for candidate, share in zip(field, shares, strict=True):
        candidate.weight = float(share)
    stays = (shares > 0) | (errors <= HOPELESS * errors.min()) | (len(truth) < ROWS_BEFORE_DROPPING)
    return [candidate for candidate, stay in zip(field, stays, strict=True) if stay]


def _member(candidate: Candidate, rows: Rows, rng: np.random.Generator) -> dict[str, Any]:
    """Fresh models of all rows. The inner folds' models are paid for, so they vote too, by half."""
    fresh = [
        candidate.fit(rows, rng) for _ in range(math.ceil(candidate.weight * candidate.copies))
    ]
    votes = np.repeat([1, 0.5], [len(fresh), len(candidate.models)])
    return {
        "models": fresh + candidate.models,
        "shares": candidate.weight * votes / votes.sum(),
        "scale": candidate.scale,
    }
