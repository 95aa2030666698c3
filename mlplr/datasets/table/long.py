"""Long tables, which have a row for each id and label."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr.arrays import Ints
from mlplr.datasets.table.labels import Labels, check_size
from mlplr.errors import InputError, listing
from mlplr.notation import spelling_key
from mlplr.sheets import Sheet


@dataclass(frozen=True)
class Cases:
    """The ids in order of appearance, and each row's index among them."""

    column: int
    codes: Ints
    ids: list[str]

    @classmethod
    def of(cls, sheet: Sheet, column: int) -> Self:
        return cls(column, *_filled(sheet, column))

    def rows_of_labels(
        self, sheet: Sheet, column: int, declared: list[str]
    ) -> tuple[list[str], Ints]:
        """The labels, and for each id and label the row that has it, or -1."""
        codes, words = _filled(sheet, column)
        check_size(len(self.ids), max(len(words), len(declared)), sheet.place(column=column))
        present = np.zeros((len(self.ids), len(words)), dtype=bool)
        present[self.codes, codes] = True
        sets = pd.Series([row.tobytes() for row in present]).value_counts(sort=False)
        labels = Labels(
            [{word: 1 for word, has in zip(words, row, strict=True) if has} for row in sets.index],
            sets.tolist(),
            declared,
            lambda name: sheet.place(int((codes == words.index(name)).argmax()), column),
        )
        indices = np.array([labels.index[word] for word in words])[codes]
        if (again := pd.Index(self.codes * len(labels.names) + indices).duplicated()).any():
            row = int(again.argmax())
            twin = int(((self.codes == self.codes[row]) & (indices == indices[row])).argmax())
            raise InputError(
                f"{sheet.place(row)} is a second row for {sheet.names[self.column]} "
                f"{self.ids[self.codes[row]]!r} and {words[codes[row]]!r}, and they differ in "
                f"{_differences(sheet, row, twin)}: name all the columns that make a case with "
                "--id, and all that make a label with --label-column; of true repeats, keep one"
            )
        if not declared:
            labels.check_spelling(expect_complete=False)
        if (alike := pd.Index(list(map(spelling_key, self.ids))).duplicated()).any():
            place = sheet.place(int(alike[self.codes].argmax()), self.column)
            message = "%s: this id is read as a case of its own, though another is spelt much alike"
            logging.getLogger(__name__).warning(message, place)
        if (alone := np.bincount(self.codes)[self.codes] == 1).any():
            place = sheet.place(int(alone.argmax()), self.column)
            message = "%s: no other row has this id, so it ranks nothing; is it misspelt?"
            logging.getLogger(__name__).warning(message, place)
        rows = np.full((len(self.ids), len(labels.names)), -1)
        rows[self.codes, indices] = np.arange(len(sheet))
        order = list(range(len(labels.names))) if declared else _shared_order(rows)
        return [labels.names[label] for label in order], rows[:, order]

    def shared(self, sheet: Sheet, column: int, values: NDArray[Any], cure: str) -> NDArray[Any]:
        """Each id's value of a column, which all its rows must agree on."""
        shared, row = self.collapse(values)
        if row is not None:
            seen = listing(sheet.distinct(column)[1], most=5)
            raise InputError(
                f"{sheet.place(row, column)} differs from the other rows of "
                f"{self.ids[self.codes[row]]!r} (it holds {seen}), but a case has one value of "
                f"each attribute: {cure}"
            )
        return shared

    def collapse(self, values: NDArray[Any]) -> tuple[NDArray[Any], int | None]:
        """Each id's value, and the first row that differs from it, if any. Gaps never differ."""
        firsts = pd.Series(values, dtype=values.dtype).groupby(self.codes).first()
        shared = firsts.to_numpy(na_value=np.nan)
        differs = pd.notna(values) & (values != shared[self.codes])
        return shared, int(differs.argmax()) if differs.any() else None


def find_case_column(sheet: Sheet, columns: list[int]) -> int:
    """The id of a long table: of the first column and those of text, the finest that recurs."""
    first = [column for column in columns[:1] if "." not in "".join(sheet.head(column))]
    candidates = first + [column for column in columns if not sheet.is_numeric(column)]
    sizes = {column: len(sheet.distinct(column)[1]) for column in candidates}
    recurring = [column for column, size in sizes.items() if size < len(sheet)]
    if not recurring:
        raise InputError(f"{sheet.path}: name the column that groups a long table's rows with --id")
    return max(recurring, key=sizes.__getitem__)


def _differences(sheet: Sheet, row: int, other: int) -> str:
    sheet.load_text(columns := range(sheet.own_width))
    codes = (sheet.distinct(column)[0] for column in columns)
    return (
        listing(sheet.names[c] for c, own in enumerate(codes) if own[row] != own[other])
        or "nothing"
    )


def _filled(sheet: Sheet, column: int) -> tuple[Ints, list[str]]:
    codes, words = sheet.distinct(column)
    if "" in words:
        complaint = " is empty: a long table needs the id and the label in every row"
        raise sheet.fault(codes == words.index(""), column, complaint)
    return codes, words


def _shared_order(rows: Ints) -> list[int]:
    """The order in which every id lists the labels. Where they differ, the present one."""
    order = rows[(rows >= 0).sum(axis=1).argmax()].argsort()
    listed = rows[:, order]
    rising = (listed == np.maximum.accumulate(listed, axis=1)) | (listed < 0)
    is_shared = rising.all() and (listed >= 0).all(axis=1).any()
    return order.tolist() if is_shared else list(range(rows.shape[1]))
