"""Assign the roles that the options give to columns: target, id, split, ignored and so on.

A wide table has one row for each sample, and a long table one for each sample and label. Columns
are given by their index in the sheet.
"""

from collections.abc import Collection
from dataclasses import dataclass

from mlplr.datasets.from_table.cleaning.keys import with_key_column, with_one_spelling
from mlplr.datasets.from_table.columns import (
    as_list,
    find_column,
    find_weight_column,
    select_columns,
    select_one_column,
)
from mlplr.datasets.from_table.options import NO_COUNTS, ReadOptions
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.datasets.from_table.roles.target_columns import Coding, find_target_columns
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import to_number
from mlplr.io.tables.derived import rewrite_columns

_BLANK_GROUP = "(blank)"  # the group of the rows whose part of a combined id is blank


@dataclass(frozen=True)
class Layout:
    """The columns whose roles are settled before their values are read."""

    coding: Coding  # how the target is written, such as positions or scores
    target: list[int]  # for duels, the two columns of labels and then that of the winner
    count: int | None  # the column that says how many rows each one stands for
    label: int | None  # in a long table, the column that names each row's label
    label_parts: list[int]  # the columns of --label-column, which `label` combines
    id: int | None
    id_parts: list[int]  # the columns that `id` combines: those of --id, or one that is detected
    split: int | None  # the column of groups, folds or times, which may also be the id
    ignored: list[int]  # the columns of --ignore, and an ARFF file's weights if they are not used
    kept: list[int]  # always features: the columns of --keep, and of an id made of several
    text: list[int]  # the columns of --text
    real_values: set[float]  # numbers such as -99 that --keep says are not missing values

    @property
    def is_long(self) -> bool:
        return self.label is not None

    @property
    def has_column_per_label(self) -> bool:
        return self.coding in ("positions", "scores") and not self.is_long

    @property
    def combined_id_parts(self) -> list[int]:
        """Return the columns of the id if it is made of several, and none otherwise."""
        return self.id_parts if len(self.id_parts) > 1 else []

    def candidate_features(self, sheet: Sheet) -> list[int]:
        """Return the columns that have no other role, and so may be features."""
        taken = {*self.target, self.label, *self.label_parts, self.count}
        taken |= {self.id, self.split, *self.ignored}
        return [column for column in range(len(sheet.names)) if column not in taken]

    def id_groups(self, sheet: Sheet) -> IdGroups | None:
        """Return the rows of a long table grouped by id, or None for a wide table."""
        if not self.is_long or self.id is None:
            return None
        return IdGroups.from_column(sheet, self.id)

    def id_name(self, sheet: Sheet) -> str | None:
        """Return the name of the id column, which is "id" if its header is empty."""
        if self.id is None:
            return None
        return sheet.names[self.id] or "id"

    def ids(self, sheet: Sheet) -> list[str] | None:
        """Return the id of each sample, or None if the table has no id."""
        if self.id is None:
            return None
        id_groups = self.id_groups(sheet)
        return id_groups.ids if id_groups else list(sheet.text(self.id))


def find_layout(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, Layout]:
    """Return the sheet and its layout.

    If `--id` or `--label-column` names several columns, the sheet gains one that combines them.
    """
    ranking = select_one_column(sheet, options.ranking, "--ranking")
    label_parts = select_columns(sheet, options.label_column, "--label-column")
    taken = set(label_parts) if ranking is None else {ranking}
    count = _select_count_column(sheet, options, taken)
    weights = find_weight_column(sheet)
    taken.update(column for column in (count, weights) if column is not None)
    id_parts = select_columns(sheet, options.id, "--id", taken)
    split = _select_split_column(sheet, options, taken)
    if split is not None:
        taken.add(split)
    # The parts of a combined id are features too, so --keep and --ignore may name them.
    has_combined_id = len(id_parts) > 1
    if not has_combined_id:
        taken.update(id_parts)

    kept, real_values = _parse_keep(sheet, options, taken)
    taken.update(kept)
    ignored = select_columns(sheet, options.ignore, "--ignore", taken)
    if weights is not None and weights != count:
        ignored.append(weights)
    taken.update(ignored, id_parts)

    coding: Coding
    if ranking is None:
        coding, target = find_target_columns(sheet, options, taken)
    else:
        coding = "ranking"
        target = [ranking]
    if coding not in ("ranking", "duel"):
        _check_n_target_columns(sheet, len(target), is_long=bool(label_parts))
    text = select_columns(sheet, options.text, "--text", {*target, *ignored})

    sheet, label_column, id_column = with_key_columns(sheet, label_parts, id_parts, text)
    if options.group and has_combined_id and split in id_parts:
        sheet = rewrite_columns(sheet, [split], lambda cell: cell or _BLANK_GROUP)

    layout = Layout(
        coding=coding,
        target=target,
        count=count,
        label=label_column,
        label_parts=label_parts,
        id=id_column,
        id_parts=id_parts,
        split=split,
        ignored=ignored,
        kept=kept + id_parts if has_combined_id else kept,
        text=text,
        real_values=real_values,
    )
    return sheet, layout


def with_key_columns(
    sheet: Sheet, label_parts: list[int], id_parts: list[int], text: list[int]
) -> tuple[Sheet, int | None, int | None]:
    """Return the sheet, its column of labels and its column of ids, if there are such columns.

    Where ids group rows or combine columns, 3 and 3.0 become one, except in the `text` columns.
    """
    label_column = None
    if label_parts:
        sheet, label_column = with_key_column(sheet, label_parts)
    if label_parts or len(id_parts) > 1:
        sheet = with_one_spelling(sheet, set(id_parts) - set(text))
    id_column = None
    if id_parts:
        sheet, id_column = with_key_column(sheet, id_parts)
    return sheet, label_column, id_column


def _select_count_column(sheet: Sheet, options: ReadOptions, taken: Collection[int]) -> int | None:
    if options.count is None:
        return find_weight_column(sheet)
    if options.count.casefold() == NO_COUNTS:
        return None
    return select_one_column(sheet, options.count, "--count", taken)


def _select_split_column(sheet: Sheet, options: ReadOptions, taken: Collection[int]) -> int | None:
    if options.time:
        return select_one_column(sheet, options.time, "--time", taken)
    if options.fold_column:
        return select_one_column(sheet, options.fold_column, "--fold-column", taken)
    return select_one_column(sheet, options.group, "--group", taken)


def _parse_keep(
    sheet: Sheet, options: ReadOptions, taken: Collection[int]
) -> tuple[list[int], set[float]]:
    """Split `--keep` into columns, and numbers such as -99 that it confirms as real values."""
    column_names = []
    numbers = set()
    for item in as_list(options.keep):
        number = None if is_missing(item) else to_number(item, ".")
        is_column_number = item.isdecimal() and 0 < int(item) <= sheet.n_file_columns
        if number is None or is_column_number or find_column(sheet, item) is not None:
            column_names.append(item)
        else:
            numbers.add(number)
    # Without numbers the option is passed whole, since one column's name may contain a comma.
    columns = select_columns(sheet, column_names if numbers else options.keep, "--keep", taken)
    return columns, numbers


def _check_n_target_columns(sheet: Sheet, n_columns: int, *, is_long: bool) -> None:
    if is_long and n_columns != 1:
        raise InputError(f"{sheet.path}: with --label-column, name just one column of values")
    if not is_long and n_columns < 2:
        raise InputError(
            f"{sheet.path}: one column is one label, and a ranking needs two: name a column for "
            "each label, or add --label-column COLUMN if each label has a row of its own"
        )
