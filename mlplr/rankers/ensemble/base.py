"""What `deep` and `auto` share: a race of candidates, and the average of its survivors."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.metaestimators import available_if
from threadpoolctl import threadpool_limits

from mlplr._arrays import Features, Floats, Ints, in_blocks
from mlplr.rankers.base.ranker import generator
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.ensemble.calibration import (
    BinaryCalibration,
    ThreeClassCalibration,
    Ways,
    first_scale,
    first_scores,
)
from mlplr.rankers.ensemble.racing import Candidate, race_folds, survivors
from mlplr.rankers.ensemble.selection import Learner, best_chances, expected_scores, fit_picker
from mlplr.rankings.pairs import half_tie_log_odds, majority_scores, pair_matrix
from mlplr.rankings.utilities import has_many_labels, sample_labels, utility_logits


class EnsembleRanker(TopPickRanker):
    """A weighted average of calibrated models' opinions.

    An opinion is the log-odds of each pair, or the logits of its outcomes, and these are averaged
    as probabilities. With many labels it is merits, which are averaged as they are.
    """

    revision = 2
    _uses_quantile_transform = True
    by_merits_ = False  # What a model from release 1.0.0 goes by.
    random_state: Any

    @abstractmethod
    def _candidates(self, rows: TrainingData) -> list[Candidate]:
        """What may be blended."""

    @abstractmethod
    def _opinion(self, model: dict[str, Any], X: Floats) -> Floats:
        """That of one fitted model."""

    @abstractmethod
    def _learners(self) -> dict[str, Learner]:
        """What may be blended under the objective regret, by its description."""

    @available_if(lambda self: self.objective != "regret")  # type: ignore[untyped-decorator]
    def predict_pairwise_proba(self, X: Features) -> Floats:
        """`[i, a, b]` is the probability that label a precedes label b in row i of `X`.

        A tie counts half, so `[i, a, b]` and `[i, b, a]` sum to 1, and the diagonal is 1/2.
        """
        return self._for_rows(
            partial(self._from_odds, lambda odds, k: expit(pair_matrix(odds, k))), X
        )

    def _gives_chances(self) -> bool:
        return True

    def _chances(self, X: Floats, among: list[int]) -> Floats:
        def chances(odds: Floats, labels: int) -> Any:
            rivals = pair_matrix(odds, labels)[:, among][:, :, among]
            return softmax(self.first_scale_ * first_scores(rivals), axis=1)

        if self.objective == "regret":
            return best_chances(self.picker_, X, among)
        if self.by_merits_:
            return np.asarray(softmax(self.first_scale_ * self._scores(X)[:, among], axis=1))
        return self._from_odds(chances, X)

    def _scores(self, X: Floats) -> Floats:
        if self.objective == "regret":
            return expected_scores(self.picker_, X)
        if self.by_merits_:
            return in_blocks(lambda rows: self._blended(rows)[:, 0], X, len(self.label_names_))
        return self._from_odds(majority_scores, X)

    def _fit_rows(self, rows: TrainingData) -> None:
        rng = generator(self.random_state)
        if self.objective == "regret":
            self.picker_ = fit_picker(rows, learners := self._learners(), rng)
            weights = dict(zip(learners, self.picker_["weights"][:, 0].tolist(), strict=True))
        else:
            rows, self.by_merits_ = _informative(rows), has_many_labels(rows.y)
            with threadpool_limits(1):
                chosen = self._race(self._candidates(rows), rows, rng)
                self.members_ = [candidate.member(rows, rng) for candidate in chosen]
            weights = {candidate.name: candidate.weight for candidate in chosen}
        heaviest = sorted(weights, key=lambda name: -weights[name])
        self.weights_ = {name: weights[name] for name in heaviest if weights[name]}

    def _race(
        self, field: list[Candidate], rows: TrainingData, rng: np.random.Generator
    ) -> list[Candidate]:
        """The candidates that earn a weight, heaviest first. Calibrates their blend as well."""
        ways = self._ways
        self.pair_scale_, self.first_scale_ = ways.neutral, 1.0
        if not (folds := race_folds(rows, rng)):  # There is nothing to judge by.
            for candidate in field:
                candidate.weight, candidate.scale = 1 / len(field), ways.neutral
            return field
        seen, labels = np.empty(0, np.intp), sample_labels(rows.y, rng)
        for known, held_out in folds:
            training = rows.take(known)
            for candidate in field:
                candidate.models.append(candidate.fit(training, rng))
                candidate.opinions.append(self._opinion(candidate.models[-1], rows.X[held_out]))
            seen = np.append(seen, held_out)
            y, weights = rows.y[seen], rows.weights[seen]
            truth = ways.truth(np.take_along_axis(y, labels[seen], axis=1))
            odds = [self._odds(each.opinion, labels[seen]) for each in field]
            field = survivors(field, odds, truth, weights, ways)
        blended = self._pooled((each.weight, each.opinion, each.scale) for each in field)
        self.pair_scale_ = ways.calibration(self._odds(blended, labels[seen]), truth, weights)
        self.first_scale_ = first_scale(self._first_scores(blended, y), y, weights)
        return sorted((each for each in field if each.weight), key=lambda each: -each.weight)

    @property
    def _ways(self) -> Ways:
        return ThreeClassCalibration if self.objective == "tau_x" else BinaryCalibration

    def _outcomes(self, X: Floats) -> Floats:
        return ThreeClassCalibration.chances(self._odds(self._blended(X)), self.pair_scale_)

    def _from_odds(self, convert: Callable[[Floats, int], Floats], X: Floats) -> Floats:
        def converted(rows: Floats) -> Floats:
            return convert(self._calibrated_odds(self._odds(self._blended(rows))), labels)

        labels = len(self.label_names_)
        return in_blocks(converted, X, labels**2)

    def _blended(self, X: Floats) -> Floats:
        return self._pooled(
            (share, self._opinion(model, X), member["scale"])
            for member in self.members_
            for model, share in zip(member["models"], member["shares"], strict=True)
        )

    def _pooled(self, parts: Iterable[tuple[float, Floats, Any]]) -> Floats:
        """One opinion from several, each with its share and its scale."""
        calibrated = self._ways.scaled if self.by_merits_ else self._ways.chances
        mean = np.asarray(sum(share * calibrated(own, scale) for share, own, scale in parts))
        return mean if self.by_merits_ else self._ways.odds(mean)

    def _odds(self, opinion: Floats, labels: Ints | None = None) -> Floats:
        """Of all pairs, or of those among some labels of each row."""
        if not self.by_merits_:
            return opinion
        return utility_logits(
            opinion if labels is None else np.take_along_axis(opinion, labels[:, None], axis=2)
        )

    def _first_scores(self, opinion: Floats, y: Floats) -> Floats:
        """Each label's claim to be first among those that its row observes."""
        if self.by_merits_:
            return opinion[:, 0]
        odds = pair_matrix(self._calibrated_odds(opinion), y.shape[1])
        return first_scores(np.where(np.isfinite(y)[:, None], odds, np.inf))

    def _calibrated_odds(self, odds: Floats) -> Floats:
        """The log-odds of each pair, a tie counting half."""
        if self.objective == "tau_x":
            return half_tie_log_odds(ThreeClassCalibration.chances(odds, self.pair_scale_))
        return np.asarray(self.pair_scale_ * odds)


def _informative(rows: TrainingData) -> TrainingData:
    """The rows that have weight and compare two labels, their weights averaging 1."""
    useful = np.flatnonzero((np.isfinite(rows.y).sum(axis=1) > 1) & (rows.weights > 0))
    if not len(useful):  # One empty row trains every kind of model to indifference.
        return TrainingData(rows.X[:1], np.full_like(rows.y[:1], np.nan))
    rows = rows.take(useful)
    return rows._replace(sample_weight=rows.weights / rows.weights.mean())
