"""Whether a file may be written, which is asked before the work.

A command replaces only an empty file, or mlplr's own output of the same kind.
"""

import csv
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from mlplr.io.writing import unescape_formula
from mlplr.results.schema import KEY

HELD_OUT_HEADER = [*KEY, "row", "id", "ranking"]
_FOLDS_HEADER = ["dataset", "repeat", "row", "fold"]
_MAX_HEADER = 10**6  # characters


class OutputKind(NamedTuple):
    """A kind of file that mlplr writes: what messages call it, and how to recognise one."""

    name: str
    recognises: Callable[[Path], bool]


def prediction_tables(labels: Sequence[str]) -> OutputKind:
    """Return the kind of table that `predict` writes, with any flags, for these labels."""
    name = "a table of this model's predictions"
    return OutputKind(name, partial(_is_prediction_table, labels=labels))


def _is_prediction_table(path: Path, labels: Sequence[str]) -> bool:
    header = _header(path)
    if "ranking" not in header[:2]:  # Any column may stand before it, as the id.
        return False
    columns = header[header.index("ranking") + 1 :]
    while columns and re.fullmatch(r"top \d+|probability", columns[0]) and columns[0] not in labels:
        columns.pop(0)
    for prefix in ("", "position "):
        # --exclude may have left some labels out.
        kept = [label for label in labels if prefix + label in columns]
        expected = [prefix + label for label in kept]
        for quantity in ("score", "expected", "chance"):
            block = [f"{quantity} {label}" for label in kept]
            if set(block) <= set(columns):
                expected += block
        if kept and columns == expected:
            return True
    return False


def _is_model(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "mlplr" in json.loads(archive.read("model.json"))
    except (BadZipFile, KeyError, TypeError, ValueError):
        return False


def _is_held_out_table(path: Path) -> bool:
    return _header(path) == HELD_OUT_HEADER


def _is_fold_table(path: Path) -> bool:
    return _header(path) in (_FOLDS_HEADER, [*_FOLDS_HEADER, "split"])


def _header(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        first_line = stream.readline(_MAX_HEADER)
    try:
        return [unescape_formula(name) for name in next(csv.reader([first_line]), [])]
    except csv.Error:
        return []


MODEL = OutputKind("a model that mlplr wrote", _is_model)
HELD_OUT = OutputKind("a file of held-out predictions as mlplr writes it", _is_held_out_table)
FOLDS = OutputKind("a file of folds as mlplr writes it", _is_fold_table)
