"""Pivot a long table: find the row that holds each pair of an id and a label."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Ints, Mask
from mlplr._names import format_names
from mlplr.datasets.from_table.checks.typos import ask_about_label_typos
from mlplr.datasets.from_table.labels import LabelVocabulary, Ranking, check_target_size
from mlplr.datasets.from_table.roles.long_table import IdGroups, factorize_required_column
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

# Look for typos only if at least this share of (id, label) pairs has a row. In a sparser table,
# rare labels with similar names are normal.
MIN_DENSITY_FOR_TYPOS = 0.5


class Pivot(NamedTuple):
    """Where a long table has each pair of an id and a label."""

    label_names: list[str]
    rows: Ints  # (n_ids, n_labels): the pair's first row in the sheet, or -1 if it has none
    pair_codes: Ints  # (n_rows,): equal for the rows of one pair, which are replicates


def pivot_rows(
    sheet: Sheet,
    id_groups: IdGroups,
    label_column: int,
    declared_labels: list[str],
    *,
    allow_replicates: bool,
) -> Pivot:
    """Return the labels, and the sheet's row for each id and label."""
    # Raw labels are as the cells write them. `LabelVocabulary` may merge some, such as Tea and tea.
    codes, raw_labels = factorize_required_column(sheet, label_column)
    n_ids = len(id_groups.ids)
    max_labels = max(len(raw_labels), len(declared_labels))
    check_target_size(n_ids, max_labels, sheet.place(column=label_column))
    has_raw_label = np.zeros((n_ids, len(raw_labels)), dtype=bool)
    has_raw_label[id_groups.codes, codes] = True

    def locate(raw_label: str) -> str:
        return sheet.place_of_value(label_column, raw_labels.index(raw_label))

    label_sets, n_ids_by_set = _distinct_label_sets(has_raw_label, raw_labels)
    vocabulary = LabelVocabulary(label_sets, n_ids_by_set, declared_labels, locate)
    n_labels = len(vocabulary.names)
    label_codes = np.array([vocabulary.index[raw_label] for raw_label in raw_labels])[codes]
    pair_codes = id_groups.codes * n_labels + label_codes
    is_repeat = pd.Index(pair_codes).duplicated()
    if is_repeat.any() and not allow_replicates:
        raise _repeated_pair_error(sheet, id_groups, label_column, pair_codes, is_repeat)
    if not declared_labels and has_raw_label.mean() >= MIN_DENSITY_FOR_TYPOS:
        ask_about_label_typos(vocabulary, expect_complete=False)

    rows = np.full((n_ids, n_labels), -1)
    first_rows = np.flatnonzero(~is_repeat)
    rows[id_groups.codes[first_rows], label_codes[first_rows]] = first_rows
    order = list(range(n_labels)) if declared_labels else _label_order_in_file(rows)
    return Pivot([vocabulary.names[label] for label in order], rows[:, order], pair_codes)


def _distinct_label_sets(
    has_raw_label: Mask, raw_labels: list[str]
) -> tuple[list[Ranking], list[int]]:
    """Return each distinct set of labels that an id has, and how many ids have it.

    `has_raw_label` has shape (n_ids, n_raw_labels). `LabelVocabulary` takes rankings, so each set
    is given as one in which all labels tie.
    """
    # As bytes, the rows can be hashed.
    counts = pd.Series([row.tobytes() for row in has_raw_label]).value_counts(sort=False)
    label_sets: list[Ranking] = []
    for row in counts.index:
        pairs = zip(raw_labels, row, strict=True)
        label_sets.append({raw_label: 1 for raw_label, is_present in pairs if is_present})
    return label_sets, counts.tolist()


def _repeated_pair_error(
    sheet: Sheet, id_groups: IdGroups, label_column: int, pair_codes: Ints, is_repeat: Mask
) -> InputError:
    """Return the error for the first row that has the id and the label of an earlier one."""
    row = int(is_repeat.argmax())
    earlier_row = int((pair_codes == pair_codes[row]).argmax())
    repeated_id = id_groups.ids[id_groups.codes[row]]
    label = sheet.text(label_column)[row]
    differences = format_names(_differing_columns(sheet, row, earlier_row)) or "nothing"
    return InputError(
        f"{sheet.place(row)} is a second row for {sheet.names[id_groups.column]} "
        f"{repeated_id!r} and {label!r}, and they differ in {differences}. If they are "
        "repeated measurements, pass --replicates mean, median or best. If they are different "
        "samples, name all the columns that identify a sample with --id. If they are different "
        "labels, name all the columns that identify a label with --label-column. To keep ids such "
        "as 1.1 and 1.10 apart, pass --text"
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
    """Return the order in which every id lists the labels, or the current order if there is none.

    `rows` has shape (n_ids, n_labels), with -1 where the sheet has no row.
    """
    current_order = list(range(rows.shape[1]))
    is_complete = (rows >= 0).all(axis=1)
    if not is_complete.any():
        return current_order
    first_complete_id = is_complete.argmax()
    order = rows[first_complete_id].argsort()
    reordered = rows[:, order]
    is_ascending = reordered == np.maximum.accumulate(reordered, axis=1)
    all_ids_agree = (is_ascending | (reordered < 0)).all()
    return order.tolist() if all_ids_agree else current_order
