"""The kinds of file that mlplr writes, and how to recognise an existing file of each kind."""

import csv
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from mlplr.io.csv_output import unescape_formula
from mlplr.results.schema import KEY

HELD_OUT_HEADER = [*KEY, "row", "id", "ranking"]
_FOLDS_HEADER = ["dataset", "repeat", "row", "fold"]
_MAX_HEADER_CHARACTERS = 10**6
# The columns of a prediction table that are about the whole ranking, and not about one label.
_SUMMARY_COLUMN = re.compile(r"top \d+|probability")
# The optional columns that a prediction table has for each label, such as "score A", in order.
# "chance" is a probability, and "expected" an expected score.
_PER_LABEL_QUANTITIES = ("score", "expected", "chance")
# What may follow the id, "position" and "label" in a table of `predict --long`.
_LONG_TABLE_COLUMNS = re.compile(r"(,probability)?(,score)?(,expected,low,high)?(,chance)?")


class OutputKind(NamedTuple):
    """A kind of file that mlplr writes: what messages call it, and how to recognise one."""

    name: str
    recognises: Callable[[Path], bool]


def prediction_tables(labels: Sequence[str]) -> OutputKind:
    """Return the kind of table that `predict` writes, with any flags, for these labels."""
    name = "a table of this model's predictions"
    return OutputKind(name, partial(_is_prediction_table, labels=labels))


def _is_prediction_table(path: Path, labels: Sequence[str]) -> bool:
    """Tell whether the header is an optional id, "ranking", summaries and the labels' columns."""
    header = _read_header(path)
    if header[1:3] == ["position", "label"]:
        return _LONG_TABLE_COLUMNS.fullmatch(",".join(["", *header[3:]])) is not None
    if "ranking" not in header[:2]:  # The id may have any name.
        return False
    columns = header[header.index("ranking") + 1 :]
    while columns and _SUMMARY_COLUMN.fullmatch(columns[0]) and columns[0] not in labels:
        columns.pop(0)
    # A label's position is in a column named "A" or "position A".
    return any(_are_label_columns(columns, labels, prefix) for prefix in ("", "position "))


def _are_label_columns(columns: list[str], labels: Sequence[str], position_prefix: str) -> bool:
    """Tell whether these are the labels' positions, followed by any per-label quantities."""
    # --exclude may have left some labels out.
    present_labels = [label for label in labels if position_prefix + label in columns]
    if not present_labels:
        return False
    expected_columns = [position_prefix + label for label in present_labels]
    for quantity in _PER_LABEL_QUANTITIES:
        quantity_columns = [f"{quantity} {label}" for label in present_labels]
        if set(quantity_columns) <= set(columns):
            expected_columns += quantity_columns
    return columns == expected_columns


def _is_model(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "mlplr" in json.loads(archive.read("model.json"))
    except Exception:  # A damaged or encrypted archive may raise an exception of any type.
        return False


def _is_held_out_table(path: Path) -> bool:
    return _read_header(path) == HELD_OUT_HEADER


def _is_fold_table(path: Path) -> bool:
    return _read_header(path) in (_FOLDS_HEADER, [*_FOLDS_HEADER, "split"])


def _read_header(path: Path) -> list[str]:
    """Return the column names of a CSV file, or an empty list if its first line is not CSV."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        first_line = stream.readline(_MAX_HEADER_CHARACTERS)
    try:
        names = next(csv.reader([first_line]), [])
    except csv.Error:
        return []
    return [unescape_formula(name) for name in names]


MODEL = OutputKind("a model that mlplr wrote", _is_model)
HELD_OUT = OutputKind("a file of held-out predictions as mlplr writes it", _is_held_out_table)
FOLDS = OutputKind("a file of folds as mlplr writes it", _is_fold_table)
