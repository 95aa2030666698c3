"""A table with further or other columns, each still read, and blamed, where it came from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr.io.tables.records import CELL_END
from mlplr.io.tables.sheet import NUMBER_CURE, Declared, Sheet


class Origin(NamedTuple):
    """A column of some sheet, and its row for each of ours."""

    sheet: Sheet
    column: int
    rows: Ints


class DerivedSheet(Sheet):
    """`base` with columns `added` at its end, and others in the place of those `replaced`."""

    def __init__(
        self, base: Sheet, added: Sequence[Origin] = (), replaced: Mapping[int, Origin] = {}
    ) -> None:
        every = np.arange(len(base))
        own = [replaced.get(c, Origin(base, c, every)) for c in range(len(base.names))]
        self._origins = [*own, *added]
        self._own_width = base.own_width
        declared = Declared(rankings=base.declared.rankings)
        for column, (sheet, source, _) in enumerate(self._origins):
            declared.text |= {column} if source in sheet.declared.text else set()
            declared.numeric |= {column} if source in sheet.declared.numeric else set()
        names = [origin.sheet.names[origin.column] for origin in self._origins]
        super().__init__(base.records, names, base.has_header, base.decimal, base.counts, declared)
        self.headings = [*base.headings, *([] for _ in added)] if base.headings else []

    @property
    def own_width(self) -> int:
        return self._own_width

    def place(self, row: int | None = None, column: int | None = None) -> str:
        if column is None:
            return super().place(row)
        sheet, source, rows = self._origins[column]
        return sheet.place(None if row is None else int(rows[row]), source)

    def of_cells(self, column: int, words: list[str]) -> Sheet:
        sheet, source, rows = self._origins[column]
        alone = sheet.of_cells(source, words)
        alone.records = replace(alone.records, lines=np.array(sheet.records.lines)[rows].tolist())
        return alone

    def load_text(self, columns: Collection[int]) -> None:
        wanted = {c: self._origins[c] for c in columns if c not in self._distinct}
        for sheet in {origin.sheet for origin in wanted.values()}:
            sheet.load_text([origin.column for origin in wanted.values() if origin.sheet is sheet])
        for column, (sheet, source, rows) in wanted.items():
            codes, words = sheet.distinct(source)
            codes, used = pd.factorize(codes[rows])
            self._distinct[column] = codes, [words[code] for code in used]

    def head(self, column: int) -> list[str]:
        sheet, source, _ = self._origins[column]
        return sheet.head(source)

    def is_plain(self, column: int) -> bool:
        sheet, source, _ = self._origins[column]
        return sheet.is_plain(source)

    def numbers(self, column: int, cure: str = NUMBER_CURE) -> Floats:
        sheet, source, rows = self._origins[column]
        return sheet.numbers(source, cure).take(rows)


def with_text(sheet: Sheet, name: str, cells: list[str]) -> Sheet:
    """With one more column, which stands on the same lines."""
    records = replace(sheet.records, rows=cells, separator=CELL_END)
    alone = Sheet(records, [name], declared=Declared(text={0}))
    return DerivedSheet(sheet, [Origin(alone, 0, np.arange(len(sheet)))])


def rewritten(sheet: Sheet, columns: Collection[int], rewrite: Callable[[str], str]) -> Sheet:
    """With other cells in these columns."""
    sheet.load_text(columns)
    replaced = {}
    for column in columns:
        codes, words = sheet.distinct(column)
        if (new := list(map(rewrite, words))) != words:
            cells = np.array(new, object)[codes].tolist()
            replaced[column] = Origin(sheet.of_cells(column, cells), 0, np.arange(len(sheet)))
    return DerivedSheet(sheet, replaced=replaced) if replaced else sheet
