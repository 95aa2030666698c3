"""`Predictions`: what a ranker predicts for some rows, with each quantity computed on demand."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlplr._arrays import Features, Floats, Mask
from mlplr.errors import InputError
from mlplr.io.frames import check_row_order
from mlplr.rankers.base.joint import JointPrediction
from mlplr.rankers.base.names import match_observed
from mlplr.rankers.base.top_pick import NO_RESIDUALS, residuals_of
from mlplr.rankers.dyads.ranker import label_set_of
from mlplr.rankings.positions import dense_positions, strict_positions


@dataclass
class Predictions:
    """Each array has the shape (n_samples, len(kept)), unless it says otherwise."""

    ranker: Any
    X: Features
    kept: list[int]  # the labels that are available
    observed: Any = None  # the measured scores of all labels, in the units of `expected`
    # What will be asked for beside the positions, so that one run of the model can serve it too.
    with_scores: bool = False
    with_chances: bool = False

    def __post_init__(self) -> None:
        if self.observed is None:
            return
        if residuals_of(self.ranker) is None:
            raise InputError(NO_RESIDUALS)
        scores = match_observed(self.ranker.label_names_, self.observed, len(self.X))
        check_row_order(X=self.X, observed=self.observed)
        self.observed = self._negated_if_costs(scores)

    @cached_property
    def positions(self) -> Any:
        """Return the positions. With `observed` they are floats, with NaN for a measured label."""
        if self.observed is not None:
            is_open = np.isnan(self.observed[:, self.kept])
            return dense_positions(np.where(is_open, strict_positions(self.scores), np.nan))
        predicted = self._joint.positions if self._joint else self.ranker.predict(self.X)
        positions: Any = np.asarray(predicted)
        if len(self.kept) == positions.shape[1]:
            return positions
        return dense_positions(positions[:, self.kept]).astype(np.intp)

    @cached_property
    def scores(self) -> Floats:
        """Return the scores by which the labels are ordered."""
        if self._joint:
            scores = self._joint.scores
        elif self.observed is None:
            scores = self.ranker.decision_function(self.X)
        else:
            scores = self.ranker._conditional_scores(self.X, self.observed)
        return np.asarray(scores[:, self.kept])

    @cached_property
    def chances(self) -> Floats:
        """Return each label's probability of being first."""
        if not hasattr(self.ranker, "predict_first_proba"):
            raise InputError(
                "this model gives no probabilities: train auto, deep, gp or long-forest, or forest "
                "with --objective regret"
            )
        if self._joint and self._joint.first_probabilities is not None:
            return self._joint.first_probabilities
        arguments = self._observed_argument
        if len(self.kept) < len(self.ranker.label_names_):
            arguments["among"] = self.kept
        return np.asarray(self.ranker.predict_first_proba(self.X, **arguments))

    @property
    def expected(self) -> Floats:
        """Return the expected scores, or costs if the model was trained on those."""
        if not hasattr(self.ranker, "predict_expected"):
            raise InputError(
                "this model has no expected scores: train auto, deep, forest, gp or long-forest on "
                "--scores, with --objective regret"
            )
        expected = self.ranker.predict_expected(self.X, **self._observed_argument)
        return self._negated_if_costs(expected[:, self.kept])

    @property
    def interval(self) -> Floats:
        """Return the low and the high ends, of shape (2, n_samples, len(kept)), or else NaN."""
        if residuals_of(self.ranker) is None:
            return np.full((2, *self.positions.shape), np.nan)
        ends = self.ranker.predict_interval(self.X, **self._observed_argument)
        return np.sort(self._negated_if_costs(ends[:, :, self.kept]), axis=0)

    @property
    def _observed_argument(self) -> dict[str, Any]:
        # A third party's methods may take no further arguments.
        return {} if self.observed is None else {"observed": self.observed}

    @property
    def has_numbers(self) -> Mask:
        """Tell where there is something to predict: the label is supported, and is not measured."""
        labels = label_set_of(self.ranker)
        is_supported = True if labels is None else labels.is_supported[self.kept]
        return np.asarray(np.isfinite(self.positions) & is_supported)

    @cached_property
    def _joint(self) -> JointPrediction | None:
        """Return what one run of the model gives, or None if each method is to be called alone."""
        if self.observed is not None or not (self.with_scores or self.with_chances):
            return None
        if not getattr(self.ranker, "_can_predict_jointly", False):
            return None
        among = self.kept if self.with_chances else None
        joint: JointPrediction = self.ranker._predict_jointly(self.X, among)
        return joint

    def _negated_if_costs(self, values: Floats) -> Floats:
        """Convert the ranker's scores to the units of the training file, or back."""
        if self.ranker.schema_.low_is_best:
            return 0.0 - values  # A plain minus would turn 0 into -0.0.
        return values
