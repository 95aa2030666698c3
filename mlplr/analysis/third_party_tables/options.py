"""The flags of `stats` and `report` that say how to read a third-party table."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class TableOptions:
    """The flags' values. Each item of a sequence is one name, or a list of names with commas.

    A name in `ignore` that matches no column is taken for a dataset or a method.
    """

    metric: str | None = None
    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    lower_is_better: bool | None = None
    ignore: Sequence[str] = ()
    transpose: bool | None = None
    dataset_column: str | None = None
    method_columns: Sequence[str] = ()
