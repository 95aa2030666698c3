"""Pivot a long table: find the row that holds each pair of an id and a label."""

import numpy as np
import pandas as pd

from mlplr._arrays import Ints, Mask
from mlplr._names import format_names
from mlplr.datasets.from_table.checks.typos import ask_about_label_typos
from mlplr.datasets.from_table.labels import LabelVocabulary, Ranking, check_target_size
from mlplr.datasets.from_table.roles.long_table import IdGroups, factorize_required_column
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

# In a table with a smaller share of all possible rows, rare labels with similar names are normal.
MIN_DENSITY_FOR_TYPOS = 0.5


def pivot_rows(
    sheet: Sheet, id_groups: IdGroups, label_column: int, declared_labels: list[str]
) -> tuple[list[str], Ints]:
    """Return the labels, and the sheet's row for each id and label, of shape (n_ids, n_labels).

    The row is -1 where the sheet has none.
    """
    codes, spellings = factorize_required_column(sheet, label_column)
    n_ids = len(id_groups.ids)
    max_labels = max(len(spellings), len(declared_labels))
    check_target_size(n_ids, max_labels, sheet.place(column=label_column))
    has_spelling = np.zeros((n_ids, len(spellings)), dtype=bool)
    has_spelling[id_groups.codes, codes] = True

    def locate(spelling: str) -> str:
        first_row = int((codes == spellings.index(spelling)).argmax())
        return sheet.place(first_row, label_column)

    label_sets, n_ids_by_set = _distinct_label_sets(has_spelling, spellings)
    vocabulary = LabelVocabulary(label_sets, n_ids_by_set, declared_labels, locate)
    n_labels = len(vocabulary.names)
    label_codes = np.array([vocabulary.index[spelling] for spelling in spellings])[codes]
    pair_codes = id_groups.codes * n_labels + label_codes
    _check_no_repeated_pair(sheet, id_groups, label_column, pair_codes)
    if not declared_labels and has_spelling.mean() >= MIN_DENSITY_FOR_TYPOS:
        ask_about_label_typos(vocabulary, expect_complete=False)

    rows = np.full((n_ids, n_labels), -1)
    rows[id_groups.codes, label_codes] = np.arange(len(sheet))
    order = list(range(n_labels)) if declared_labels else _label_order_in_file(rows)
    return [vocabulary.names[label] for label in order], rows[:, order]


def _distinct_label_sets(
    has_spelling: Mask, spellings: list[str]
) -> tuple[list[Ranking], list[int]]:
    """Return each distinct set of labels as a ranking that ties them, and how many ids have it.

    `has_spelling` has shape (n_ids, n_spellings).
    """
    # As bytes, the rows can be hashed.
    counts = pd.Series([row.tobytes() for row in has_spelling]).value_counts(sort=False)
    label_sets: list[Ranking] = []
    for row in counts.index:
        pairs = zip(spellings, row, strict=True)
        label_sets.append({spelling: 1 for spelling, is_present in pairs if is_present})
    return label_sets, counts.tolist()


def _check_no_repeated_pair(
    sheet: Sheet, id_groups: IdGroups, label_column: int, pair_codes: Ints
) -> None:
    """Refuse two rows with the same id and label, which is to say with the same `pair_codes`."""
    is_repeat = pd.Index(pair_codes).duplicated()
    if not is_repeat.any():
        return
    row = int(is_repeat.argmax())
    earlier_row = int((pair_codes == pair_codes[row]).argmax())
    repeated_id = id_groups.ids[id_groups.codes[row]]
    label = sheet.text(label_column)[row]
    differences = format_names(_differing_columns(sheet, row, earlier_row)) or "nothing"
    raise InputError(
        f"{sheet.place(row)} is a second row for {sheet.names[id_groups.column]} "
        f"{repeated_id!r} and {label!r}, and they differ in {differences}: name all the columns "
        "that make a case with --id, and all that make a label with --label-column; of true "
        "repeats, keep one; --text keeps ids such as 1.1 and 1.10 apart"
    )


def _differing_columns(sheet: Sheet, row: int, other_row: int) -> list[str]:
    """Return the names of the file's own columns in which two rows differ."""
    columns = range(sheet.n_file_columns)
    sheet.load_text(columns)
    names = []
    for column in columns:
        codes, _ = sheet.distinct(column)
        if codes[row] != codes[other_row]:
            names.append(sheet.names[column])
    return names


def _label_order_in_file(rows: Ints) -> list[int]:
    """Return the order in which every id lists the labels, or the present order if there is none.

    `rows` has shape (n_ids, n_labels), with -1 for an absent row.
    """
    present_order = list(range(rows.shape[1]))
    is_complete = (rows >= 0).all(axis=1)
    if not is_complete.any():
        return present_order
    order = rows[is_complete.argmax()].argsort()
    reordered = rows[:, order]
    comes_after_the_others = reordered == np.maximum.accumulate(reordered, axis=1)
    all_ids_agree = (comes_after_the_others | (reordered < 0)).all()
    return order.tolist() if all_ids_agree else present_order
