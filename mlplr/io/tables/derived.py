"""Sheets (tables read from a file) with joined or rewritten columns.

Each column is still parsed by the sheet that it came from, with that file's decimal mark, and an
error in it names the cell's place in that file.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.io.tables.column_types import ColumnType
from mlplr.io.tables.declared import Declared
from mlplr.io.tables.records import CELL_SEPARATOR
from mlplr.io.tables.sheet import NUMBER_CURE, Sheet


class Origin(NamedTuple):
    """Where a column of a `DerivedSheet` comes from."""

    sheet: Sheet
    column: int
    rows: Ints  # (n_rows,): for each row of the derived sheet, its row in `sheet`


class DerivedSheet(Sheet):
    """The sheet `base` plus the columns `added`. `replaced` maps a column's index to its origin.

    `kept` are the columns of `base` to keep, in their new order. The default is all of them.
    """

    def __init__(
        self,
        base: Sheet,
        added: Sequence[Origin] = (),
        replaced: Mapping[int, Origin] = {},
        kept: Sequence[int] | None = None,
    ) -> None:
        if kept is None:
            kept = range(len(base.names))
        all_rows = np.arange(len(base))
        self._origins = [replaced.get(column, Origin(base, column, all_rows)) for column in kept]
        self._origins += added
        self._n_file_columns = sum(column < base.n_file_columns for column in kept)

        sources = [(origin.sheet.declared, origin.column) for origin in self._origins]
        declared = Declared.gather(sources)
        # Only the base sheet may declare the target, and never a joined one.
        declared.rankings = base.declared.only(kept).rankings
        names = [origin.sheet.names[origin.column] for origin in self._origins]
        headings = []
        if base.headings:
            headings = [base.headings[column] for column in kept] + [[] for _ in added]
        super().__init__(
            base.records,
            names,
            base.has_header,
            base.decimal,
            base.declared_shape,
            declared,
            headings,
            base.skipped,
            base.named_formats,
        )

    @property
    def n_file_columns(self) -> int:
        return self._n_file_columns

    def place(self, row: int | None = None, column: int | None = None) -> str:
        if column is None:
            return super().place(row)
        origin = self._origins[column]
        origin_row = None if row is None else int(origin.rows[row])
        return origin.sheet.place(origin_row, origin.column)

    def is_parsed_as_numbers(self, column: int) -> bool:
        origin = self._origins[column]
        return origin.sheet.is_parsed_as_numbers(origin.column)

    def column_type(self, column: int) -> ColumnType:
        origin = self._origins[column]
        return origin.sheet.column_type(origin.column)

    def expect_type(self, column: int, expected: ColumnType) -> None:
        origin = self._origins[column]
        origin.sheet.expect_type(origin.column, expected)

    def head(self, column: int) -> list[str]:
        origin = self._origins[column]
        return origin.sheet.head(origin.column)

    def load_text(self, columns: Collection[int]) -> None:
        uncached = [column for column in columns if column not in self._distinct_cache]
        origins = {column: self._origins[column] for column in uncached}
        # Each source sheet loads all its columns in one pass.
        for sheet in {origin.sheet for origin in origins.values()}:
            sheet.load_text([origin.column for origin in origins.values() if origin.sheet is sheet])
        for column, origin in origins.items():
            origin_codes, origin_values = origin.sheet.distinct(origin.column)
            # A join may repeat, reorder or leave out the source's rows, so the codes are new.
            codes, used_codes = pd.factorize(origin_codes[origin.rows])
            values = [origin_values[code] for code in used_codes]
            self._distinct_cache[column] = codes, values

    def numbers(self, column: int, cure: str = NUMBER_CURE) -> Floats:
        origin = self._origins[column]
        return origin.sheet.numbers(origin.column, cure).take(origin.rows)

    def select_columns(self, columns: Sequence[int]) -> Sheet:
        return DerivedSheet(self, kept=columns)

    def column_with_cells(self, column: int, cells: list[str]) -> Sheet:
        origin = self._origins[column]
        sheet = origin.sheet.column_with_cells(origin.column, cells)
        origin_lines = np.array(origin.sheet.records.lines)[origin.rows]
        sheet.records = replace(sheet.records, lines=origin_lines.tolist())
        return sheet


def with_text_column(sheet: Sheet, name: str, cells: list[str]) -> Sheet:
    """Return the sheet with a text column added at its end. `cells` has one item for each row."""
    records = replace(sheet.records, rows=cells, separator=CELL_SEPARATOR)
    new_column = Sheet(records, [name], declared=Declared(text={0}))
    all_rows = np.arange(len(sheet))
    return DerivedSheet(sheet, added=[Origin(new_column, 0, all_rows)])


def rewrite_columns(sheet: Sheet, columns: Collection[int], rewrite: Callable[[str], str]) -> Sheet:
    """Return the sheet with `rewrite` applied to each distinct value of these columns."""
    sheet.load_text(columns)
    all_rows = np.arange(len(sheet))
    replaced = {}
    for column in columns:
        codes, values = sheet.distinct(column)
        new_values = [rewrite(value) for value in values]
        if new_values != values:
            new_cells = np.array(new_values, object)[codes].tolist()
            new_column = sheet.column_with_cells(column, new_cells)
            replaced[column] = Origin(new_column, 0, all_rows)
    if not replaced:
        return sheet
    return DerivedSheet(sheet, replaced=replaced)
