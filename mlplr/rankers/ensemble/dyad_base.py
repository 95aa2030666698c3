"""Base class of the rankers that can use label features. They predict with a `DyadEnsemble`."""

from abc import abstractmethod
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Floats, Mask
from mlplr.errors import InputError
from mlplr.learners.dyads.gaussian_process import GaussianProcess
from mlplr.learners.dyads.long_forest import MAX_SAMPLED_LINES, LongForest
from mlplr.learners.dyads.prior import Prior
from mlplr.preprocessing.label_table import new_label_table
from mlplr.rankers.ensemble.base import EnsembleRanker, rows_with_a_pair
from mlplr.rankers.ensemble.dyads import DyadCandidate, DyadEnsemble, DyadTable, OpaqueMember
from mlplr.rankers.ensemble.selection import rows_with_scores
from mlplr.rankers.ensemble.stacking import StackedWinShares
from mlplr.rankers.label_set import LabelSet
from mlplr.rankers.residuals.model import ResidualModel
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import dense_positions

N_FORESTS = 4  # in a final fit. A validation fold has one.
TREES_PER_FOREST = 15
# Missing scores are imputed for the opaque member only if the table reaches one of these.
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
    _has_opaque_member = False  # whether the candidates of `EnsembleRanker` take part too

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
            already is skipped.

        Returns
        -------
        ranker : object
            The copy, whose `label_names_` end with the new labels.
        """
        check_is_fitted(self)
        labels = self._label_set
        if labels is None:
            raise InputError(NO_LABEL_FEATURES)
        new = new_label_table(label_features, self.label_names_)
        extended = labels.with_labels(new)
        ranker = copy(self)
        ranker.label_names_ = [*self.label_names_, *new.index]
        ranker.unobserved_labels_ = [*self.unobserved_labels_, *new.index]
        ranker.dyads_ = replace(self._ensemble, labels=extended)
        if self.residuals_:
            ranker.residuals_ = self.residuals_.for_labels(extended, labels.is_known)
        return ranker

    @property
    def _label_set(self) -> LabelSet | None:
        """Return the labels with their features, or None if the model uses none."""
        if self.dyads_ is None or self.dyads_.labels.table.empty:
            return None
        return self.dyads_.labels

    @property
    def _ensemble(self) -> Any:
        return self.dyads_ or super()._ensemble

    @property
    def _is_supported(self) -> Mask:
        labels = self._label_set
        return super()._is_supported if labels is None else labels.is_supported

    def _fit_ensemble(self, data: TrainingData, rng: np.random.Generator) -> dict[str, float]:
        if not self._uses_dyads(data):
            return super()._fit_ensemble(data, rng)
        data, labels = self._known_labels(data)
        opaque, opaque_weights = self._fit_opaque(data, rng)
        n_categories = [len(categories) for categories in self.preparation_.categories]
        candidates: list[DyadCandidate] = []

        def candidates_for(table: DyadTable) -> list[DyadCandidate]:
            candidates.extend(self._dyad_candidates(table, rng))
            return candidates

        self.dyads_, held_out = DyadEnsemble.fit(
            data, labels, n_categories, candidates_for, opaque, rng
        )
        if self._training_objective.needs_scores:
            prior = self.dyads_.score_prior(data)
            self.residuals_ = ResidualModel.fit_to_labels(held_out, rng, labels, prior)

        shares = self.dyads_.weights.tolist()
        weights = {each.name: share for each, share in zip(candidates, shares, strict=False)}
        if self.dyads_.opaque:
            weights |= {name: shares[-1] * weight for name, weight in opaque_weights.items()}
        return weights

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

    def _fit_opaque(
        self, data: TrainingData, rng: np.random.Generator
    ) -> tuple[OpaqueMember | None, dict[str, float]]:
        """Return the ensemble that ignores the label features, and the weights of its members."""
        n_labels = data.y.shape[1]
        if not self._has_opaque_member or n_labels < 2:
            return None, {}
        if self._training_objective.needs_scores:
            if _imputation_hurts(data.known_scores):
                return None, {}
            selector, held_out, weights = self._fit_selector(data, rng)
            return OpaqueMember(selector, held_out), weights
        members, result, weights = self._fit_stacked(data, rng)
        stack = StackedWinShares(members, self.by_merits_, n_labels, result.pair_scale)
        held_out = result.held_out
        if held_out.folds:
            held_out = held_out._replace(predictions=stack.of_average(held_out.predictions))
        return OpaqueMember(stack, held_out), weights


def _imputation_hurts(scores: Floats) -> bool:
    """Tell whether the table is too small and sparse for a `Selector`, which imputes its scores.

    It would learn little but the labels' means. Those include the held-out rows, so validation
    would not show that either.
    """
    is_observed = np.isfinite(scores)
    is_sparse = is_observed.mean() < MIN_OBSERVED_SHARE
    return bool(is_sparse and is_observed.sum(axis=0).mean() < MIN_SCORES_PER_LABEL)


def gaussian_process_candidates(table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
    """Return a Gaussian process for each kind of target.

    Its prior has few parameters. So it is fitted once, to all training rows, and the validation
    folds share it.
    """
    candidates = []
    for kind, targets in _targets_by_kind(table).items():
        prior = Prior.fit(table.rows, table.labels, targets, rng)
        fit = partial(GaussianProcess.fit, prior=prior)
        candidates.append(DyadCandidate(f"Gaussian process of {kind}", fit, kind == "scores"))
    return candidates


def extra_trees_candidates(table: DyadTable) -> list[DyadCandidate]:
    """Return extra trees on the long table for each kind of target.

    Of a large table they see only a sample, and seldom earn a weight. One forest then has to do.
    """
    kinds = list(_targets_by_kind(table))
    n_forests = N_FORESTS
    if np.isfinite(table.targets).sum() > MAX_SAMPLED_LINES:
        kinds = kinds[:1]
        n_forests = 1
    fit = partial(LongForest.fit_extra_trees, n_trees=TREES_PER_FOREST)
    return [
        DyadCandidate(f"extra trees on the long table of {kind}", fit, kind == "scores", n_forests)
        for kind in kinds
    ]


def _targets_by_kind(table: DyadTable) -> dict[str, Floats]:
    targets = {}
    if table.scores is not None:
        targets["scores"] = table.scores
    if np.isfinite(table.win_shares).any():  # Rows with a single score have none.
        targets["win shares"] = table.win_shares
    return targets
