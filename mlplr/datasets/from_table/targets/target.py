"""The target of a table, once it has been read."""

from dataclasses import dataclass

from mlplr._arrays import Floats, Mask


@dataclass(frozen=True)
class Target:
    """The rankings of a table and the names of their labels. Arrays are (n_samples, n_labels)."""

    y: Floats  # each label's position, from 1, with NaN where it is unobserved
    label_names: list[str]
    scores: Floats | None = None  # if the table has scores, negated where low is best
    has_empty_cell: Mask | None = None  # in a long table, whether it has a row without a value
    # Only for duels, of shape (n_samples,): 1 if the first label won, -1 if the second did, 0 for a
    # tie, and NaN without a result.
    outcomes: Floats | None = None
