"""Columns that repeat the target. As attributes they would give the answer away.

A column that merely predicts the target well is no leak, so each rule needs the labels' names,
their positions or their scores to be spelt out.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.from_table.columns import fold
from mlplr.datasets.from_table.targets import SUMMARIES, Target
from mlplr.rankings.validation import invalid_positions

ROWS_SEEN = 300
# The shares of rows that make a column a copy, though a few were corrected, or much like one.
COPY, NEAR = 0.98, 0.9
# A column that holds the labels' own names is suspect sooner.
NEAR_BY_NAME = 0.75
_WINNER_NAME = re.compile(r"\b(best|winner|winning|chosen|selected|top|favou?rite)\b")


class Leaks(NamedTuple):
    copies: set[int]
    near: set[int]  # These may be good forecasts, so the user is asked.


def find_leaks(names: dict[int, str], values: dict[int, NDArray[Any]], target: Target) -> Leaks:
    """Those of the columns in `values` that repeat the target."""
    ordered = np.flatnonzero(np.fmax.reduce(target.y, axis=1) > 1)
    rows = ordered[:: 1 + len(ordered) // ROWS_SEEN]
    leaks = Leaks(set(), set())
    if len(rows) < 2:
        return leaks
    seen = {column: cells[rows] for column, cells in values.items()}
    scores = None if target.scores is None else target.scores[rows]
    labels = [fold(name) for name in target.label_names]
    for columns, share in _likenesses(names, seen, labels, target.y[rows], scores):
        if share >= NEAR:
            (leaks.copies if share >= COPY else leaks.near).update(columns)
    return leaks


def _likenesses(
    names: dict[int, str],
    seen: dict[int, NDArray[Any]],
    labels: list[str],
    y: Floats,
    scores: Floats | None,
) -> Iterator[tuple[list[int], float]]:
    """Columns that may repeat the target, with the share of the rows in which they do."""
    numbers = {column: cells for column, cells in seen.items() if cells.dtype != object}
    folded = {column: fold(names[column]) for column in numbers}
    for column in seen.keys() - numbers.keys():
        share = _beyond_chance(partial(_names_a_place, seen[column], labels), y, NEAR_BY_NAME)
        yield [column], share and max(share, NEAR)
    for column, cells in seen.items():
        if _WINNER_NAME.search(fold(names[column])):
            yield [column], min(_beyond_chance(partial(_codes_the_winner, cells), y, NEAR), NEAR)
    for group in chain(
        _named_after_labels(folded, labels), _runs_of_positions(numbers, len(labels))
    ):
        block = np.column_stack([numbers[column] for column in group])
        # A glance at a few rows spares most of the work where there are many columns.
        if _agreement(block[:6], y[:6]) >= 0.5:
            share = _beyond_chance(partial(_agreement, block), y, NEAR)
            yield group, share if _could_be_a_copy(block, share, scores) else min(share, NEAR)
    known = None
    if scores is not None:
        summaries = [pd.DataFrame(scores).agg(summary, axis=1) for summary in SUMMARIES]
        known = np.abs(np.column_stack([scores, *summaries]))
    for column, cells in numbers.items():
        if own := [index for index, label in enumerate(labels) if _around(label, folded[column])]:
            yield [column], _copies(cells, np.hstack([y[:, own], y[:, own] - 1]))
        if known is not None:
            yield [column], _copies(abs(cells), known)


def _beyond_chance(agreement: Callable[[Floats], float], y: Floats, min_share: float) -> float:
    """Where one ranking is the rule, a column agrees with other rows' rankings as well."""
    share = agreement(y)
    if share < min_share:
        return 0.0
    chance = np.mean([agreement(np.roll(y, len(y) * step // 7 or 1, axis=0)) for step in (2, 3)])
    return share if 1 - share < 0.5 * (1 - chance) else 0.0


def _could_be_a_copy(block: Floats, share: float, scores: Floats | None) -> bool:
    """Positions may be one. Other numbers must follow the scores exactly, in some other unit."""
    if not invalid_positions(block, block.shape[1]).any():
        return True
    if scores is None:
        return share == 1
    ours, theirs = pd.DataFrame(block), pd.DataFrame(scores)
    with np.errstate(all="ignore"):
        by_label = ours.rank().corrwith(theirs.rank()).abs().min() > 0.9999
        by_row = block.shape[1] > 2 and ours.corrwith(theirs, axis=1).abs().min() > 0.9999
    return bool(by_label or by_row)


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
        run = [] if invalid_positions(cells, labels).any() else [*run, column][-labels:]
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


def _copies(cells: Floats, known: Floats) -> float:
    """How often a column equals one of `known`, and not just by being nearly constant."""
    usual = np.sort(cells)[len(cells) // 2]
    telling = np.isfinite(cells) & (cells != usual)
    if telling.sum() < 3:
        return 0.0
    equal = np.isclose(cells[:, None], known, rtol=1e-4, equal_nan=True)
    return float(np.minimum(equal.mean(axis=0), equal[telling].mean(axis=0)).max())


def _names_a_place(cells: NDArray[Any], labels: list[str], y: Floats) -> float:
    """How often a column names each row's winner, or its second, or its last."""
    named = np.array([_label_in(fold(c), labels) if isinstance(c, str) else -1 for c in cells])
    rows = np.flatnonzero(named >= 0)
    if len(rows) < NEAR * pd.notna(cells).sum() or len(set(named[rows])) < 2:
        return 0.0
    positions = y[rows, named[rows]]
    at_place = np.sort(y[rows], axis=1) == positions[:, None]
    at_end = positions == np.fmax.reduce(y[rows], axis=1)
    return float(max(at_place.mean(axis=0).max(), at_end.mean()))


def _codes_the_winner(cells: NDArray[Any], y: Floats) -> float:
    """Return how often a column with no more values than labels tells which label is first."""
    counts = pd.crosstab(cells, np.nan_to_num(y, nan=np.inf).argmin(axis=1))
    if not 1 < len(counts) <= y.shape[1]:
        return 0.0
    return float(counts.max(axis=1).sum() / len(y))


def _label_in(cell: str, labels: list[str]) -> int:
    """The label that a cell names, as `DBU` or as its column `yield DBU`, or -1."""
    name = cell if cell in labels else cell.partition(" ")[2]
    return labels.index(name) if name in labels else -1
