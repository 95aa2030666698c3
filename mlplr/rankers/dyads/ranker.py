"""Base class of the rankers that can use label features. They predict with a `DyadEnsemble`."""

from abc import abstractmethod
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Floats, Mask
from mlplr.errors import InputError
from mlplr.preprocessing.label_table import new_label_table
from mlplr.rankers.dyads.candidates import DyadCandidate, DyadTable
from mlplr.rankers.dyads.ensemble import DyadEnsemble
from mlplr.rankers.dyads.fitting import BaseEnsemble, fit_dyad_ensemble, score_prior
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.ensemble.base import EnsembleRanker, rows_with_a_pair
from mlplr.rankers.ensemble.selection import rows_with_scores
from mlplr.rankers.ensemble.stacking import StackedWinShares
from mlplr.rankers.fitting.pipelines import predicting_ranker
from mlplr.rankers.residuals.model import ResidualModel
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import dense_positions

# Missing scores are imputed for a base ensemble only if the table reaches one of these.
MIN_OBSERVED_SHARE = 0.9
MIN_SCORES_PER_LABEL = 100
NO_LABEL_FEATURES = (
    "this model has no label features, so it cannot rank a new label: train auto or gp with "
    "--label-join, or with several columns in --label-column"
)


class DyadRanker(EnsembleRanker):
    """An ensemble with the parameter `label_features`, which can rank labels that it never saw."""

    # These defaults are for models of releases before 2.0, which lack the attributes.
    label_features: Any = None
    dyads_: DyadEnsemble | None = None
    _has_base_ensemble = False  # whether the candidates of `EnsembleRanker` take part too

    @abstractmethod
    def _dyad_candidates(self, table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
        """Return the models of dyads to weight."""

    def _uses_dyads(self, data: TrainingData) -> bool:
        """Tell whether to fit a `DyadEnsemble`, and not just what `EnsembleRanker` fits."""
        return True

    def with_labels(self, label_features: Any) -> Self:
        """Return a copy of the fitted ranker that ranks these new labels too, after its own.

        The predictions for the labels that it has already stay as they are.

        Parameters
        ----------
        label_features : DataFrame of shape (n_new_labels, n_label_features)
            The features of the new labels, whose names are the index. The descriptors of a part
            that the ranker has seen, such as a ligand, may be left out. A label that the ranker has
            already must have the same features, and is skipped.

        Returns
        -------
        ranker : object
            The copy, whose `label_names_` end with the new labels.
        """
        check_is_fitted(self)
        labels = label_set_of(self)
        if labels is None:
            raise InputError(NO_LABEL_FEATURES)
        extended = labels.with_labels(new_label_table(label_features))
        new_names = list(extended.table.index[len(self.label_names_) :])
        ranker = copy(self)
        ranker.label_names_ = self.label_names_ + new_names
        ranker.unobserved_labels_ = self.unobserved_labels_ + new_names
        ranker.dyads_ = replace(self._ensemble, labels=extended)
        if self.residuals_:
            ranker.residuals_ = self.residuals_.for_labels(extended, labels.is_known)
        return ranker

    @property
    def _ensemble(self) -> Any:
        return self.dyads_ or super()._ensemble

    @property
    def _is_supported(self) -> Mask:
        labels = label_set_of(self)
        return super()._is_supported if labels is None else labels.is_supported

    def _fit_ensemble(self, data: TrainingData, rng: np.random.Generator) -> dict[str, float]:
        if not self._uses_dyads(data):
            return super()._fit_ensemble(data, rng)
        data, labels = self._known_labels(data)
        base = self._fit_base_ensemble(data, rng)
        table = DyadTable.from_data(data, self.preparation_.n_categories, labels)
        candidates = self._dyad_candidates(table, rng)
        self.dyads_, held_out = fit_dyad_ensemble(data, table, labels, candidates, base, rng)
        if self._training_objective.needs_scores:
            prior = score_prior(self.dyads_, table)
            self.residuals_ = ResidualModel.fit_to_labels(held_out, rng, labels, prior)
        return _weights_by_name(self.dyads_, candidates, base)

    def _known_labels(self, data: TrainingData) -> tuple[TrainingData, LabelSet]:
        """Return the rows and the labels that have a target, and the set of all labels."""
        if self._training_objective.needs_scores:
            data = rows_with_scores(data)
            is_known = np.isfinite(data.known_scores).any(axis=0)
        else:
            data = rows_with_a_pair(data._replace(scores=None))
            if np.isnan(data.y).all():  # Trained on one row of ties, no model prefers a label.
                data = data._replace(y=np.ones_like(data.y))
            is_known = np.isfinite(data.y).any(axis=0)
        scores = None if data.scores is None else data.scores[:, is_known]
        data = data._replace(y=dense_positions(data.y[:, is_known]), scores=scores)

        table = pd.DataFrame(index=self.label_names_)
        if self.label_features is not None:
            table = self._label_table(self.label_features)
        return data, LabelSet.fit(table, np.asarray(is_known))

    def _fit_base_ensemble(
        self, data: TrainingData, rng: np.random.Generator
    ) -> BaseEnsemble | None:
        n_labels = data.y.shape[1]
        if not self._has_base_ensemble or n_labels < 2:
            return None
        if self._training_objective.needs_scores:
            if _imputation_hurts(data.known_scores):
                return None
            selector, validation, weights = self._fit_selector(data, rng)
            return BaseEnsemble(selector, validation.scores, weights)
        members, result, weights = self._fit_stacked(data, rng)
        stack = StackedWinShares(members, self.by_merits_, n_labels, result.pair_scale)
        held_out = result.held_out
        if held_out.folds:
            held_out = held_out._replace(predictions=stack.of_average(held_out.predictions))
        return BaseEnsemble(stack, held_out, weights)


def label_set_of(model: Any) -> LabelSet | None:
    """Return a fitted model's labels with their features, or None if it uses no label features."""
    ensemble: DyadEnsemble | None = getattr(predicting_ranker(model), "dyads_", None)
    if ensemble is None or ensemble.labels.table.empty:
        return None
    return ensemble.labels


def _weights_by_name(
    ensemble: DyadEnsemble, candidates: list[DyadCandidate], base: BaseEnsemble | None
) -> dict[str, float]:
    """Return the weight of each member. Those of a base ensemble divide its weight among them."""
    weights = ensemble.weights.tolist()
    by_name = {candidate.name: weights[index] for index, candidate in enumerate(candidates)}
    if base:
        weight_of_base = weights[-1]
        by_name |= {name: weight_of_base * share for name, share in base.weights.items()}
    return by_name


def _imputation_hurts(scores: Floats) -> bool:
    """Tell whether the table is too small and sparse for a `Selector`, which imputes its scores.

    It would learn little but the labels' means. Those include the held-out rows, so validation
    would not show that either.
    """
    is_observed = np.isfinite(scores)
    is_sparse = is_observed.mean() < MIN_OBSERVED_SHARE
    return bool(is_sparse and is_observed.sum(axis=0).mean() < MIN_SCORES_PER_LABEL)
