"""The features of rows or of labels, with the numeric and the categorical ones kept apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import Stored, require

MISSING = -1  # the code of a missing category, which equals no other


@dataclass(eq=False)
class FeatureTable(Stored):
    """The features of some items, which are rows or labels."""

    numbers: Floats  # (n_items, n_numeric): standardised, with missing values imputed
    codes: Ints  # (n_items, n_categorical)
    # The number of one-hot columns of each categorical feature. A rare or new category has a code
    # beyond that, so that two items can still be seen to share it.
    n_categories: list[int]

    @classmethod
    def from_one_hot(cls, X: Floats, n_categories: list[int]) -> Self:
        """Split preprocessed features, in which the one-hot columns follow the numeric ones."""
        n_numeric = X.shape[1] - sum(n_categories)
        codes = np.full((len(X), len(n_categories)), MISSING)
        start = n_numeric
        for feature, width in enumerate(n_categories):
            items, categories = np.nonzero(X[:, start : start + width])
            codes[items, feature] = categories
            start += width
        return cls(X[:, :n_numeric], codes, n_categories)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, items: Ints | slice) -> Self:
        return type(self)(self.numbers[items], self.codes[items], self.n_categories)

    def one_hot(self) -> Floats:
        """Return the numeric features, followed by the one-hot encoded categorical ones."""
        blocks = [self.numbers]
        for codes, width in zip(self.codes.T, self.n_categories, strict=True):
            blocks.append(codes[:, None] == np.arange(width))
        return np.hstack(blocks)

    def fingerprints(self) -> list[bytes]:
        """Return a key for each item, which is equal for items with the same features."""
        values = np.hstack([self.numbers + 0.0, self.codes])  # Adding 0.0 turns -0.0 into 0.0.
        return [item.tobytes() for item in values]

    def check(self) -> None:
        """Raise an error unless the arrays fit together."""
        require(self.codes.shape == (len(self.numbers), len(self.n_categories)))
        require(np.isfinite(self.numbers).all())
