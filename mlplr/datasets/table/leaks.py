"""Columns that repeat the target. As attributes they would give the answer away.

A column that merely predicts the target well is no leak, so each rule needs the labels' names,
their positions or their scores to be spelt out.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr.arrays import Floats
from mlplr.datasets.table.columns import fold
from mlplr.datasets.table.targets import SUMMARIES, Target
from mlplr.rankings import no_positions

ROWS_SEEN = 300
AGREEMENT = 0.9  # below 1, so that a few corrected rows do not hide a copy


def find_leaks(names: dict[int, str], values: dict[int, NDArray[Any]], target: Target) -> set[int]:
    """Those of the columns in `values` that repeat the target."""
    ordered = np.flatnonzero(np.fmax.reduce(target.y, axis=1) > 1)
    rows = ordered[:: 1 + len(ordered) // ROWS_SEEN]
    if len(rows) < 2:
        return set()
    y, labels = target.y[rows], [fold(name) for name in target.label_names]
    seen = {column: cells[rows] for column, cells in values.items()}
    numbers = {column: cells for column, cells in seen.items() if cells.dtype != object}
    folded = {column: fold(names[column]) for column in numbers}
    leaks = {c for c in seen if c not in numbers and _names_a_place(seen[c], labels, y)}
    groups = chain(_named_after_labels(folded, labels), _runs_of_positions(numbers, len(labels)))
    table = np.zeros((len(rows), max(names) + 1))
    for column, cells in numbers.items():
        table[:, column] = cells
    for group in groups:
        # A glance at a few rows spares most of the work where there are many columns.
        is_likely = _agreement(table[:6, group], y[:6]) >= 0.5
        if is_likely and _agreement(table[:, group], y) >= AGREEMENT:
            leaks.update(group)
    for column, cells in numbers.items():
        own = [index for index, label in enumerate(labels) if _around(label, folded[column])]
        if own and _copies(cells, np.hstack([y[:, own], y[:, own] - 1])):
            leaks.add(column)
    if target.scores is not None:
        scores = pd.DataFrame(target.scores[rows])
        summaries = [scores.agg(summary, axis=1) for summary in SUMMARIES]
        known = np.column_stack([scores, *summaries])
        leaks.update(c for c, cells in numbers.items() if _copies(abs(cells), abs(known)))
    return leaks


def _around(label: str, name: str) -> tuple[str, str] | None:
    """What stands before and after a label that is a whole word of a name."""
    found = label in name and re.search(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", name)
    return (name[: found.start()], name[found.end() :]) if found else None


def _named_after_labels(names: dict[int, str], labels: list[str]) -> Iterator[list[int]]:
    """Sets of columns such as `rank a`, `rank b` and `rank c`."""
    columns = {name: column for column, name in names.items()}
    for before, after in filter(None, (_around(labels[0], name) for name in columns)):
        if all(before + label + after in columns for label in labels):
            yield [columns[before + label + after] for label in labels]


def _runs_of_positions(numbers: dict[int, Floats], labels: int) -> Iterator[list[int]]:
    """Neighbouring columns, one for each label, with nothing but positions in them."""
    run: list[int] = []
    for column, cells in numbers.items():
        run = [] if no_positions(cells, labels).any() else [*run, column][-labels:]
        # Two such columns may well be the indicators of a category.
        if len(run) == labels > 2:
            yield run


def _agreement(block: Floats, y: Floats) -> float:
    """The share of rows in which a block gives the ranking: as positions, scores or an ordering."""
    ordering = y.argsort(axis=1, kind="stable")
    as_ordering = [float((block == ordering + first).all(axis=1).mean()) for first in (0, 1)]
    return max(_rising(block, y), _rising(-block, y), *as_ordering)


def _rising(block: Floats, y: Floats) -> float:
    """The share of rows that rise with the positions. Ties may be broken either way."""
    order = np.lexsort((block, y), axis=1)
    steps = np.diff(np.take_along_axis(block, order, axis=1), axis=1)
    due = np.diff(np.take_along_axis(y, order, axis=1), axis=1) > 0
    is_flat = (steps[due] > 0).mean() <= 0.6
    return 0.0 if is_flat else float(1 - (due & (steps < 0)).any(axis=1).mean())


def _copies(cells: Floats, known: Floats) -> bool:
    """Whether a column equals one of `known`, and not just by being nearly constant."""
    usual = np.sort(cells)[len(cells) // 2]
    telling = np.isfinite(cells) & (cells != usual)
    if telling.sum() < 3:
        return False
    equal = np.isclose(cells[:, None], known, rtol=1e-4, equal_nan=True)
    return bool((np.minimum(equal.mean(axis=0), equal[telling].mean(axis=0)) >= AGREEMENT).any())


def _names_a_place(cells: NDArray[Any], labels: list[str], y: Floats) -> bool:
    """Whether a column names each row's winner, or its second, or its last."""
    named = np.array([_label_in(fold(c), labels) if isinstance(c, str) else -1 for c in cells])
    rows = np.flatnonzero(named >= 0)
    if len(rows) < AGREEMENT * pd.notna(cells).sum() or len(set(named[rows])) < 2:
        return False
    positions = y[rows, named[rows]]
    at_place = np.sort(y[rows], axis=1) == positions[:, None]
    at_end = positions == np.fmax.reduce(y[rows], axis=1)
    return bool(max(at_place.mean(axis=0).max(), at_end.mean()) >= AGREEMENT)


def _label_in(cell: str, labels: list[str]) -> int:
    """The label that a cell names, as `DBU` or as its column `yield DBU`, or -1."""
    name = cell if cell in labels else cell.partition(" ")[2]
    return labels.index(name) if name in labels else -1
