"""`LabelSet`: the labels that a model of dyads ranks, with their features.

A label is *known* if some training row observes it, and otherwise *new*. The preprocessing is
fitted to the known labels alone, so it does not matter when a new one is added.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints, Mask
from mlplr._names import format_names
from mlplr._stored import Stored, require
from mlplr.errors import InputError
from mlplr.learners.dyads.features import MISSING, FeatureTable
from mlplr.preprocessing.categories import as_text, category_codes
from mlplr.rankers.preparation import Preparation

MAX_LABELS = 2_000  # with the new ones. Their covariance takes memory by the square.


@dataclass(eq=False)
class LabelSet(Stored):
    """The labels in the ranker's order. Learners get the known ones first, and then the new."""

    table: pd.DataFrame  # a row of features for each label. It may have no columns.
    is_known: Mask
    preparation: Preparation
    features: FeatureTable  # preprocessed, and in the learners' order
    is_supported: Mask  # whether a label is known, or has a feature that relates it to those

    @classmethod
    def fit(cls, table: pd.DataFrame, is_known: Mask) -> Self:
        return cls._encode(table, is_known, Preparation.fit(table[is_known]))

    @classmethod
    def _encode(cls, table: pd.DataFrame, is_known: Mask, preparation: Preparation) -> Self:
        known_first = table.iloc[np.argsort(~is_known, kind="stable")]
        n_categories = preparation.n_categories
        features = FeatureTable.from_one_hot(preparation.transform(known_first), n_categories)
        for feature, column in enumerate(preparation.text_columns):
            # A category without a one-hot column gets a code too, since labels may share it.
            codes = features.codes[:, feature]
            other_codes, _ = pd.factorize(as_text(known_first.iloc[:, column]))
            is_other = (codes == MISSING) & (other_codes != MISSING)
            codes[is_other] = n_categories[feature] + other_codes[is_other]
        is_supported = is_known | _relates_to_known(table, is_known, preparation)
        return cls(table, is_known, preparation, features, is_supported)

    @property
    def n_known(self) -> int:
        return int(self.is_known.sum())

    @property
    def known_features(self) -> FeatureTable:
        return self.features.take(slice(self.n_known))

    @property
    def learner_columns(self) -> Ints:
        """Return where the learners have each of the ranker's labels."""
        return np.argsort(~self.is_known, kind="stable").argsort()

    @property
    def categorical_features(self) -> list[str]:
        return list(self.table.columns[self.preparation.text_columns])

    @property
    def imputed_shares(self) -> Floats:
        """Return the share of each new label's numeric features that is missing."""
        numeric = self.table.drop(columns=self.categorical_features)[~self.is_known]
        return np.asarray(numeric.isna().sum(axis=1) / max(numeric.shape[1], 1))

    def arrange(self, scores: Floats) -> Floats:
        """Put the learners' columns into the ranker's order, with unsupported labels lowest."""
        scores = scores[:, self.learner_columns]
        lowest = scores[:, self.is_supported].min(axis=1, keepdims=True)
        return np.where(self.is_supported, scores, lowest - 1)

    def with_labels(self, new: pd.DataFrame) -> Self:
        """Append new labels. A part that others have, such as a ligand, needs only its name."""
        is_repeated = new.index.isin(self.table.index)
        self._check_same_features(new[is_repeated])
        new = new[~is_repeated]
        if len(self.table) + len(new) > MAX_LABELS:
            raise InputError(
                f"that makes {len(self.table) + len(new):,} labels, and the limit is "
                f"{MAX_LABELS:,}: add them in batches"
            )
        completed = self._fill_in_descriptors(new)
        self._check_no_absent_column(completed, given=new.columns)
        is_known = np.append(self.is_known, np.zeros(len(new), bool))
        table = pd.concat([self.table, completed])
        return self._encode(table, is_known, self.preparation)

    def determined_by(self, part: str) -> list[str]:
        """Return the features that vary among the known labels, and that `part` determines."""
        known = self.table[self.is_known]
        is_determined = known.groupby(part, observed=True).nunique().max() <= 1
        is_varying = known.drop(columns=part).nunique() > 1
        return list(is_varying.index[is_determined & is_varying])

    def undescribed_values(self) -> dict[str, list[str]]:
        """Return for each part the new values that have no descriptor, in supported labels."""
        values_of_part = {}
        for part in self.categorical_features:
            values = self.table[part]
            known_values = as_text(values[self.is_known]).dropna().unique().tolist()
            is_new = values.notna() & (category_codes(values, known_values) < 0)
            is_undescribed = self.table[self.determined_by(part)].isna().all(axis=1)
            found = values[is_new & is_undescribed & self.is_supported].unique().tolist()
            if found:
                values_of_part[part] = found
        return values_of_part

    def check(self, n_labels: int) -> None:
        """Raise an error unless the arrays fit together."""
        self.features.check()
        require(len(self.table) == len(self.features) == n_labels)
        require(self.is_known.shape == self.is_supported.shape == (n_labels,))

    def _fill_in_descriptors(self, new: pd.DataFrame) -> pd.DataFrame:
        """Copy the features that new labels lack from a label that has the same part."""
        completed = new.reindex(columns=self.table.columns)
        if completed.notna().all(axis=None):
            return completed
        for part in self.categorical_features:
            examples = self.table.dropna(subset=part).drop_duplicates(part)
            rows = category_codes(completed[part], as_text(examples[part]).tolist())
            for name in self.determined_by(part):
                values = examples[name].reset_index(drop=True).reindex(rows).to_numpy()
                completed[name] = np.where(completed[name].isna(), values, completed[name])
        return completed

    def _check_same_features(self, repeated: pd.DataFrame) -> None:
        """Refuse a label that the model has already, if it is now described in another way."""
        for name in repeated.columns.intersection(self.table.columns):
            given = repeated[name].dropna()
            stored = self.table.loc[given.index, name]
            if name in self.categorical_features:
                categories = as_text(self.table[name]).dropna().unique().tolist()
                differs = category_codes(given, categories) != category_codes(stored, categories)
            else:
                differs = (given != stored).to_numpy()
            if differs.any():
                label = given.index[differs][0]
                raise InputError(
                    f"the model has the label {label!r} already, with {name} = {stored[label]} and "
                    f"not {given[label]}: give the new one another name, or train again"
                )

    def _check_no_absent_column(self, completed: pd.DataFrame, given: pd.Index) -> None:
        """Refuse labels that lack a whole feature, which is more likely forgotten than unknown."""
        is_needed = self.table[self.is_known].notna().all() & ~self.table.columns.isin(given)
        is_lacking = completed.loc[:, is_needed].isna()
        if is_lacking.any(axis=None):
            labels = format_names(map(repr, completed.index[is_lacking.any(axis=1)]), limit=3)
            columns = format_names(map(repr, is_lacking.columns[is_lacking.any()]), limit=3)
            raise InputError(
                f"the new labels {labels} lack label features that the model needs, {columns}: "
                "bring them with --label-join, or add those columns, empty where unknown"
            )


def _relates_to_known(table: pd.DataFrame, is_known: Mask, preparation: Preparation) -> Mask:
    """Tell which labels have a number, or a known category, in a feature that is not constant."""
    relates = np.zeros(len(table), bool)
    for column, (_, values) in enumerate(table.items()):
        known_values = values[is_known].dropna()
        if known_values.nunique() < 2:
            continue
        if column in preparation.text_columns:
            relates |= category_codes(values, as_text(known_values).unique().tolist()) >= 0
        else:
            relates |= values.notna().to_numpy()
    return relates
