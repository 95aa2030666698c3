"""Find the layout of a table of scores: which columns name its datasets and its methods.

A `Sheet` is the table as read from its file, and its *corner* is the first cell of its header.
`ask` leads to an error: see `mlplr.questions`.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlplr.analysis.third_party_tables.cells import is_numeric
from mlplr.analysis.third_party_tables.columns import (
    COUNTER_ROLES,
    column_names,
    columns_with_role,
    drop_ignored_columns,
    find_column,
    has_role,
    has_role_after_prefix,
)
from mlplr.analysis.third_party_tables.options import TableOptions
from mlplr.datasets.from_table.columns import without_weights
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.derived import with_text_column
from mlplr.io.tables.source import table_name
from mlplr.questions import ask

_ENDS_IN_PUNCTUATION = re.compile(r"\W$")


@dataclass(frozen=True)
class Layout:
    """A table without its ignored columns, and the columns that name its rows.

    A long table has both kinds of column. A wide one has one kind, and its header names the other.

    unmatched: the names in `--ignore` that match none of its columns.
    notes: sentences for the reader on what was inferred.
    """

    sheet: Sheet
    dataset_columns: list[int]
    method_columns: list[int]
    unmatched: list[str]
    notes: tuple[str, ...] = ()

    @property
    def is_long(self) -> bool:
        """Return whether each row names both a dataset and a method."""
        return bool(self.dataset_columns and self.method_columns)

    @property
    def is_leaderboard(self) -> bool:
        """Return whether each row is a method, and each column of scores a dataset."""
        return not self.dataset_columns

    @property
    def name_columns(self) -> list[int]:
        """Return the columns that name the rows."""
        return [*self.dataset_columns, *self.method_columns]

    @property
    def metric_column(self) -> int | None:
        """Return the column that says what each row's scores measure, if there is one."""
        for column in columns_with_role(self.sheet, "metric"):
            if column not in self.name_columns and not is_numeric(self.sheet, column):
                return column
        return None

    @property
    def numeric_columns(self) -> dict[str, int]:
        """Return by name the columns of numbers that neither name nor count the rows."""
        excluded = {*self.name_columns, *columns_with_role(self.sheet, "dataset")}
        columns = {}
        for column, name in enumerate(self.sheet.names):
            is_counter = any(has_role_after_prefix(name, role) for role in COUNTER_ROLES)
            if is_counter or column in excluded:
                continue
            if name and is_numeric(self.sheet, column):
                columns[name] = column
        return columns


def find_layouts(sheets: Sequence[Sheet], options: TableOptions) -> list[Layout]:
    """Return the layout of each table. Tables that only their files tell apart become long."""
    layouts = [_find_layout(sheet, options) for sheet in sheets]
    if options.transpose:
        layouts = [_transposed(layout, options) for layout in layouts]
    if not _differ_only_by_file(layouts, options.metric):
        return layouts
    names = _names_of_files([sheet.path for sheet in sheets])
    return [_with_file_column(layout, name) for layout, name in zip(layouts, names, strict=True)]


def _find_layout(sheet: Sheet, options: TableOptions) -> Layout:
    sheet = without_weights(sheet)
    # Dropping columns would shift their numbers, so first turn any given number into a name.
    dataset_names = column_names(sheet, [options.dataset_column] if options.dataset_column else [])
    method_names = column_names(sheet, options.method_columns)
    sheet, unmatched = drop_ignored_columns(sheet, options.ignore)
    if not dataset_names and not method_names:
        _check_has_header(sheet)

    datasets = [find_column(sheet, name) for name in dataset_names]
    methods = [find_column(sheet, name) for name in method_names]
    methods = methods or _detect_method_column(sheet, datasets)
    datasets = datasets or _detect_dataset_column(sheet, methods)
    if datasets or method_names:
        return Layout(sheet, datasets, methods, unmatched)

    if not methods:
        return Layout(sheet, [_first_column_of_names(sheet)], [], unmatched)
    if options.transpose is not None:
        # The flag says what the rows are, starting from the default that they are datasets.
        return Layout(sheet, methods, [], unmatched)
    [method_column] = methods
    _ask_unless_rows_are_methods(sheet, method_column)
    note = f"Each row is read as a method, since a column is named {sheet.names[method_column]}."
    return Layout(sheet, [], methods, unmatched, (note,))


def _transposed(layout: Layout, options: TableOptions) -> Layout:
    if options.method_columns and not layout.is_long:
        return layout  # Its rows are methods already.
    return replace(
        layout, dataset_columns=layout.method_columns, method_columns=layout.dataset_columns
    )


def _detect_method_column(sheet: Sheet, dataset_columns: list[int]) -> list[int]:
    """Return the column whose name suggests methods, as a list that is empty if there is none."""
    for column in columns_with_role(sheet, "method"):
        # A numeric column called "model" holds the scores of a method of that name.
        if column not in dataset_columns and not is_numeric(sheet, column):
            return [column]
    return []


def _detect_dataset_column(sheet: Sheet, method_columns: list[int]) -> list[int]:
    """Return the column whose name suggests datasets, as a list that is empty if there is none."""
    for column in columns_with_role(sheet, "dataset"):
        if column in method_columns:
            continue
        # In a leaderboard, a column such as "id" only identifies the rows.
        values = sheet.values(column)
        is_row_id = sheet.names[column].casefold() == "id" and len(values) == len(sheet)
        if not (method_columns and is_row_id and _names_each_row(sheet, method_columns)):
            return [column]
    return []


def _names_each_row(sheet: Sheet, columns: list[int]) -> bool:
    names = set(zip(*(sheet.text(column) for column in columns), strict=True))
    return len(names) == len(sheet)


def _first_column_of_names(sheet: Sheet) -> int:
    """Return the column that names a wide table's rows, when no column's name says so."""
    if not sheet.is_numeric(0):
        return 0
    if sheet.names[0]:
        raise InputError(
            f"{sheet.place(column=0)} holds numbers, where the names of the rows belong: pass "
            "--dataset-column COLUMN if each row is a dataset, or --method-column COLUMN if each "
            "is a method"
        )
    # The first column holds row numbers. They serve as names, unless text follows them.
    if len(sheet.names) > 1 and not is_numeric(sheet, 1):
        return 1
    return 0


def _check_has_header(sheet: Sheet) -> None:
    """Refuse a table whose first row looks like scores.

    Methods may be named by numbers, such as 0.1 and 0.5, but only if the corner is empty or is a
    heading such as `dataset`.
    """
    corner, *other_names = sheet.names
    if not corner or has_role(corner, "dataset") or has_role(corner, "method"):
        return
    has_numbers = any(is_numeral(name) for name in other_names)
    has_only_numbers = all(is_numeral(name) or is_missing(name) for name in other_names)
    if has_numbers and has_only_numbers:
        raise InputError(
            f"{sheet.path} starts with scores: add a row that names the methods, with dataset in "
            "its first cell"
        )


def _ask_unless_rows_are_methods(sheet: Sheet, method_column: int) -> None:
    """Ask if a column named like `Method` leaves it open whether each row is one."""
    name = sheet.names[method_column]
    text_columns_before = [
        sheet.names[column] or str(column + 1)
        for column in range(method_column)
        if not is_numeric(sheet, column) and not has_role(sheet.names[column], "dataset")
    ]
    if text_columns_before:
        other_name = text_columns_before[0]
        ask(
            sheet.place(column=method_column),
            f"it names methods, and {other_name!r} before it may name datasets",
            {
                f"--method-column {shlex.quote(name)}": "if the columns of scores are datasets",
                f"--dataset-column {shlex.quote(other_name)}": "if they are metrics",
                f"--ignore {shlex.quote(name)}": "if they are methods",
            },
        )
    elif method_column == 0 and _ENDS_IN_PUNCTUATION.search(name.rstrip("*")):
        ask(
            sheet.place(column=0),
            "this heading may describe the first column or the first row",
            {"--transpose": "if each row is a method", "--no-transpose": "if each column is one"},
        )


def _differ_only_by_file(layouts: Sequence[Layout], metric: str | None) -> bool:
    """Return whether wide tables give the same metric for the same rows, as in `dataset,error`."""
    if len(layouts) < 2 or any(layout.is_long for layout in layouts):
        return False
    names_of_scores = [set(layout.numeric_columns) for layout in layouts]
    if metric:
        has_metric = [metric.casefold() in map(str.casefold, names) for names in names_of_scores]
        if all(has_metric):
            return True
    if len(set.union(*names_of_scores)) != 1:
        return False
    names_of_rows = [set(layout.sheet.text(layout.name_columns[0])) for layout in layouts]
    return len(set.union(*names_of_rows)) < sum(map(len, names_of_rows))


def _names_of_files(paths: Sequence[Path]) -> list[str]:
    """Return names that tell the files apart: their own, their folders', or else their paths."""
    stems = [table_name(path) for path in paths]
    folders = [path.absolute().parent.name for path in paths]
    for names in (stems, folders):
        if len({name.casefold() for name in names}) == len(paths):
            return names
    return [str(path) for path in paths]


def _with_file_column(layout: Layout, name: str) -> Layout:
    """Return a wide table as a long one, in which `name` is the method or dataset that it lacks."""
    new_column = len(layout.sheet.names)
    role = "method" if layout.dataset_columns else "dataset"
    return replace(
        layout,
        sheet=with_text_column(layout.sheet, role, [name] * len(layout.sheet)),
        dataset_columns=layout.dataset_columns or [new_column],
        method_columns=layout.method_columns or [new_column],
        notes=(f"Each file is read as one {role}.",),
    )
