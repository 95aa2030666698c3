"""Group the rows of a long table, which has one row for each id and label, by their id."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Ints
from mlplr._names import excerpt, format_names
from mlplr.datasets.from_table.columns import as_flag_value, quoted_names
from mlplr.errors import InputError
from mlplr.io.tables import Sheet


@dataclass(frozen=True)
class IdGroups:
    """The rows of a long table, grouped by id. Each id becomes one sample."""

    column: int  # the id column
    codes: Ints  # for each row, the index of its id in `ids`
    ids: list[str]  # in order of appearance

    @classmethod
    def from_column(cls, sheet: Sheet, column: int) -> Self:
        """Group the rows by the cells of this column."""
        codes, ids = factorize_required_column(sheet, column)
        return cls(column, codes, ids)

    def one_value_per_id(
        self, sheet: Sheet, column: int, values: NDArray[Any], cure: str
    ) -> NDArray[Any]:
        """Reduce a column's `values` from shape (n_rows,) to (n_ids,).

        If the rows of an id disagree, raise an error that ends in `cure`.
        """
        value_by_id, differing_row = self.collapse(values)
        if differing_row is not None:
            difference = self._describe_difference(sheet, differing_row, column)
            raise InputError(f"{difference}, but the rows of one id must agree: {cure}")
        return value_by_id

    def features_per_id(
        self, sheet: Sheet, features: Mapping[int, NDArray[Any]]
    ) -> dict[int, NDArray[Any]]:
        """Reduce each feature from shape (n_rows,) to (n_ids,). They are keyed by column.

        One error names all the features that vary within an id.
        """
        collapsed = {}
        differing_rows = {}
        for column, values in features.items():
            collapsed[column], differing_row = self.collapse(values)
            if differing_row is not None:
                differing_rows[column] = differing_row
        if not differing_rows:
            return collapsed

        first, *others = differing_rows
        difference = self._describe_difference(sheet, differing_rows[first], first)
        if others:
            names = quoted_names(sheet, others)
            difference += f", and there are such differences in {names} too"
        raise InputError(
            f"{difference}, but the rows of one id must agree: leave such columns out with "
            f"--ignore {as_flag_value(sheet, differing_rows)}. If one says how a run ended, failed "
            "runs need a bad score first; if it describes the label, bring it with --label-join; "
            "if it is a factor of its own, add it to --id or --label-column"
        )

    def collapse(self, values: NDArray[Any]) -> tuple[NDArray[Any], int | None]:
        """Reduce `values` from shape (n_rows,) to (n_ids,), by taking each id's first value.

        Also return the first row that disagrees with its id's value, or None. Missing values are
        skipped, and never disagree.
        """
        first_values = pd.Series(values, dtype=values.dtype).groupby(self.codes).first()
        value_by_id = first_values.to_numpy(na_value=np.nan)
        differs = pd.notna(values) & (values != value_by_id[self.codes])
        differing_row = int(differs.argmax()) if differs.any() else None
        return value_by_id, differing_row

    def _describe_difference(self, sheet: Sheet, row: int, column: int) -> str:
        id_code = self.codes[row]
        cells = pd.unique(sheet.text(column)[self.codes == id_code])
        return (
            f"{sheet.place(row, column)} differs from the other rows of {self.ids[id_code]!r} "
            f"(they hold {format_names(map(excerpt, filter(None, cells)), limit=5)})"
        )


def factorize_required_column(sheet: Sheet, column: int) -> tuple[Ints, list[str]]:
    """Return `sheet.distinct(column)` for the id or the label column, and refuse an empty cell."""
    codes, cells = sheet.distinct(column)
    if "" in cells:
        complaint = " is empty: a long table needs the id and the label in every row"
        raise sheet.row_error(codes == cells.index(""), column, complaint)
    return codes, cells
