"""`DyadEnsemble`: the fitted stack, which predicts for known labels and for new ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from mlplr._arrays import Floats, in_blocks
from mlplr._stored import Stored
from mlplr.learners.dyads.features import FeatureTable
from mlplr.rankers.dyads.candidates import DyadModel
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.ensemble.calibration import LOGITS_PER_UNIT
from mlplr.rankers.ensemble.selection import Selector
from mlplr.rankers.ensemble.stacking import StackedWinShares
from mlplr.rankers.rescaling import ScoreRange, in_order_of, with_moments_of

UNSUPPORTED_LOGIT = -1e9  # Unlike minus infinity, it leaves a softmax of such labels defined.


@dataclass(eq=False)
class DyadEnsemble(Stored):
    """A weighted average of models of dyads, and perhaps of a base ensemble.

    Below, `outputs` are what the members predict, of shape (n_members, n_samples, n_labels).
    `predictions` are the targets of the known labels by each member, and last by any base ensemble.
    """

    labels: LabelSet
    n_categories: list[int]  # of each categorical feature of the rows
    score_range: ScoreRange  # from the targets to what `scores` returns
    members: list[list[DyadModel]]  # the fitted models of each candidate
    learns_scores: list[bool]  # for each member, as in `DyadCandidate`
    base: Selector | StackedWinShares | None
    weights: Floats  # of the `predictions`
    stretch: float = 1.0  # on the differences that the base ensemble predicts within a row
    pair_scale: float = LOGITS_PER_UNIT  # turns a difference of targets into log-odds
    first_scale: float = LOGITS_PER_UNIT  # turns `first_place_utilities` into logits

    def scores(self, X: Floats) -> Floats:
        """Return expected scores or win shares, of shape (n_samples, n_labels)."""
        return self.score_range.from_unit(self._map_blocks(self._targets, X))

    def first_probabilities(self, X: Floats, among: Sequence[int]) -> Floats:
        """Return the probabilities of being first, of shape (n_samples, len(among))."""
        has_no_features = self.labels.table.empty and self.labels.is_known.all()
        if isinstance(self.base, Selector) and has_no_features:
            return self.base.first_probabilities(X, among)  # Its leaves count who came first.

        def utilities(block: Floats) -> Floats:
            if not any(self.learns_scores):
                return self._targets(block)
            return self.labels.arrange(self.first_place_utilities(self._outputs(block)))

        logits = self.first_scale * self._map_blocks(utilities, X)
        logits = np.where(self.labels.is_supported, logits, UNSUPPORTED_LOGIT)
        return np.asarray(softmax(logits[:, among], axis=1))

    def pairwise_probabilities(self, X: Floats) -> Floats:
        """Return P(a precedes b), of shape (n_samples, n_labels, n_labels)."""
        logits = self.pair_scale * self._map_blocks(self._targets, X)
        return np.asarray(expit(logits[:, :, None] - logits[:, None, :]))

    def check(self, n_features: int, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.labels.check(n_labels)
        for member in self.members:
            for model in member:
                model.check()
        if self.base:
            self.base.check(n_features, self.labels.n_known)

    # The steps of a prediction. fitting.py takes them too, on the validation folds.

    def predictions(self, outputs: Floats, base_scores: Floats | None) -> list[Floats]:
        """Put the members' outputs, and the scores of any base ensemble, on the targets' scale."""
        predictions = list(self._as_targets(outputs)[:, :, : self.labels.n_known])
        if base_scores is not None:
            targets = self.score_range.to_unit(base_scores)
            levels = targets.mean(axis=1, keepdims=True)
            predictions.append(levels + self.stretch * (targets - levels))
        return predictions

    def average(self, predictions: list[Floats]) -> Floats:
        """Return the weighted average, which decides the order of the known labels."""
        return np.tensordot(self.weights, predictions, 1)

    def known_targets(self, predictions: list[Floats]) -> Floats:
        """Return the `average` or, for scores, what their own members expect, in its order.

        Win shares help to order the labels, but would blur scores with a long tail, as of runtimes.
        """
        weights = self.weights.copy()
        weights[: len(self.members)] *= self.learns_scores
        if not any(self.learns_scores) or not weights.any():
            return self.average(predictions)
        expected = np.tensordot(weights / weights.sum(), predictions, 1)
        return in_order_of(expected, self.average(predictions))

    def first_place_utilities(self, outputs: Floats) -> Floats:
        """Return what best tells how often a label is first: win shares, if a member has them.

        A label that usually wins may still have the lower expected score.
        """
        learns_win_shares = ~np.array(self.learns_scores)
        if learns_win_shares.any():
            outputs = outputs[learns_win_shares]
        return np.asarray(outputs.mean(axis=0))

    def _map_blocks(self, function: Callable[[Floats], Floats], X: Floats) -> Floats:
        return in_blocks(function, X, cells_per_row=len(self.labels.features))

    def _outputs(self, X: Floats) -> Floats:
        rows = FeatureTable.from_one_hot(X, self.n_categories)
        outputs = []
        for member in self.members:
            by_model = [model.predict(rows, self.labels.features) for model in member]
            outputs.append(np.mean(by_model, axis=0))
        return np.array(outputs)

    def _targets(self, X: Floats) -> Floats:
        """Return the ensemble's targets, of shape (n_samples, n_labels), in the ranker's order."""
        outputs = self._outputs(X)
        predictions = self.predictions(outputs, self.base.scores(X) if self.base else None)
        known = self.known_targets(predictions)
        if self.labels.is_known.all():
            return known
        new = self._new_targets(outputs, self.average(predictions), known)
        return self.labels.arrange(np.hstack([known, new]))

    def _new_targets(self, outputs: Floats, average: Floats, known: Floats) -> Floats:
        """Return the targets of the new labels, on the scale of the `known` ones.

        The weights were chosen on new rows, and say little about new labels. So those get the plain
        mean of the members, moved to the level of the `average`.
        """
        mean = self._as_targets(outputs).mean(axis=0)
        of_known, new = np.hsplit(mean, [self.labels.n_known])
        new += (average - of_known).mean(axis=1, keepdims=True)
        # Each is then corrected as the known labels next to it were, by `known_targets`.
        sorted_averages = np.sort(average)
        corrections = np.sort(known) - sorted_averages
        for row, of_row in enumerate(new):
            of_row += np.interp(of_row, sorted_averages[row], corrections[row])
        return np.asarray(new)

    def _as_targets(self, outputs: Floats) -> Floats:
        """Where the target is a score, give win shares the mean and spread of each row's scores.

        Win shares order the labels more steadily, since a few rows with a wide spread cannot
        dominate them. But they ignore how bad a bad score is, so held-out rows judge them as
        predictions of scores.
        """
        learns_scores = np.array(self.learns_scores)
        if not learns_scores.any():
            return outputs
        scores = outputs[learns_scores].mean(axis=0)[:, : self.labels.n_known]
        targets = outputs.copy()
        for member in np.flatnonzero(~learns_scores):
            targets[member] = with_moments_of(outputs[member], scores)
        return targets
