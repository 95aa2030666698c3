"""Long tables, which have a row for each id and label."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Ints, Mask
from mlplr.datasets.from_table.columns import argument
from mlplr.datasets.from_table.labels import Labels, check_size, differ_in_letters
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask
from mlplr.rankings.notation import spelling_key

MAX_IDS_COMPARED = 20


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
                "--id, and all that make a label with --label-column; of true repeats, keep one; "
                "--text keeps ids such as 1.1 and 1.10 apart"
            )
        # In a sparse table, rare labels with similar names are the rule.
        if not declared and present.mean() >= 0.5:
            labels.check_spelling(expect_complete=False)
        rows = np.full((len(self.ids), len(labels.names)), -1)
        rows[self.codes, indices] = np.arange(len(sheet))
        order = list(range(len(labels.names))) if declared else _shared_order(rows)
        return [labels.names[label] for label in order], rows[:, order]

    def check_ids(self, sheet: Sheet, present: Mask, id_parts: list[int]) -> None:
        """Ask about an id that may be a slip for another, whose labels it would complete.

        `present` has shape (n_ids, n_labels), and says which rows the table has.
        """
        for case, other in self._alike(present):
            if not (present[case] & present[other]).any():
                answers = {
                    "correct it": "if they are one case",
                    f"--text {argument(sheet, id_parts)}": "if they are two",
                }
                place = sheet.place(int((self.codes == case).argmax()), self.column)
                ask(place, f"{self.ids[case]!r} looks like a slip for {self.ids[other]!r}", answers)
                return
        is_alone = present.sum(axis=1) == 1
        if is_alone.any():
            place = sheet.place(int(is_alone[self.codes].argmax()), self.column)
            message = "%s: ids with only one row (%d in all) rank no pair of labels"
            logging.getLogger(__name__).info(message, place, is_alone.sum())

    def _alike(self, present: Mask) -> Iterator[tuple[int, int]]:
        """Yield the indices of two ids that are spelt much alike, the suspect one first."""
        first: dict[str, int] = {}
        for case, name in enumerate(self.ids):
            other = first.setdefault(spelling_key(name), case)
            if other != case:
                yield case, other
        n_labels = present.sum(axis=1)
        if np.median(n_labels) < present.shape[1]:  # Only in a full table is a lone row odd.
            return
        lacking = {self.ids[case]: case for case in np.flatnonzero(n_labels == n_labels.max() - 1)}
        for case in np.flatnonzero(n_labels == 1)[:MAX_IDS_COMPARED]:
            for name in get_close_matches(self.ids[case], lacking, cutoff=0.8):
                if differ_in_letters(self.ids[case], name):
                    yield int(case), int(lacking[name])

    def shared(self, sheet: Sheet, column: int, values: NDArray[Any], cure: str) -> NDArray[Any]:
        """Each id's value of a column, which all its rows must agree on."""
        shared, row = self.collapse(values)
        if row is not None:
            seen = format_names(sheet.distinct(column)[1], most=5)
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
        format_names(sheet.names[c] for c, own in enumerate(codes) if own[row] != own[other])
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
