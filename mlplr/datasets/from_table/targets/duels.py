"""Read a target of duels: each row names two labels and the winner, and observes no other label.

Each distinct duel is parsed once. `codes`, of shape (n_rows,), gives each row's index among them.
"""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Ints, Mask
from mlplr._names import excerpt, format_names
from mlplr.datasets.from_table.checks.typos import ask_about_label_typos
from mlplr.datasets.from_table.cleaning.markers import marker_matcher
from mlplr.datasets.from_table.labels import LabelVocabulary, Ranking, check_target_size
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.winners import Outcome, is_tie, named_side, short_names
from mlplr.datasets.from_table.targets.target import Target
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.questions import ask

logger = logging.getLogger(__name__)

# Look for typos only if at least this share of the pairs of labels has met. On a sparser schedule,
# it says nothing that two labels with similar names never meet.
MIN_DENSITY_FOR_TYPOS = 0.5


class _Duel(NamedTuple):
    """The three cells of a row."""

    first: str
    second: str
    winner: str

    @property
    def labels(self) -> tuple[str, str]:
        return self.first, self.second


def read_duels(
    sheet: Sheet, columns: list[int], declared_labels: list[str], options: ReadOptions
) -> Target:
    """Return the target in three `columns`: those of `--pair`, and that of `--winner`."""
    sheet.load_text(columns)
    cells = pd.MultiIndex.from_arrays([sheet.text(column) for column in columns])
    codes, distinct_cells = cells.factorize()
    duels = [_Duel(*row) for row in distinct_cells]
    is_marker = marker_matcher(options.unranked)

    def rows_where(condition: Callable[[_Duel], bool]) -> Mask:
        is_met: Mask = np.array([condition(duel) for duel in duels])[codes]
        return is_met

    def is_blank(label: str) -> bool:
        return is_missing(label) and label not in declared_labels and not is_marker(label)

    lacks_label = rows_where(lambda duel: is_blank(duel.first) or is_blank(duel.second))
    if lacks_label.any():
        first_duel = duels[codes[lacks_label.argmax()]]
        column = columns[0] if is_blank(first_duel.first) else columns[1]
        complaint = " names no label: fill it in, or list it in --labels if it is one"
        raise sheet.row_error(lacks_label, column, complaint, malformed=True)

    is_self_duel = rows_where(lambda duel: duel.first == duel.second)
    if is_self_duel.any():
        message = "%s: rows with a label against itself (%d in all) rank nothing"
        logger.info(message, sheet.place(int(is_self_duel.argmax())), is_self_duel.sum())

    is_contest = {
        duel: duel.first != duel.second and not any(map(is_marker, duel)) for duel in duels
    }
    outcomes = _find_outcomes(sheet, columns, [duel for duel in duels if is_contest[duel]])
    is_undecided = rows_where(lambda duel: is_contest[duel] and duel not in outcomes)
    has_no_winner = is_undecided & rows_where(lambda duel: is_missing(duel.winner))
    is_won = rows_where(lambda duel: outcomes.get(duel, Outcome.TIE) != Outcome.TIE)
    _check_winners_are_known(sheet, columns, is_undecided & ~has_no_winner, int(is_won.sum()))
    if has_no_winner.any() and options.unlisted is None:
        _ask_about_missing_winners(sheet, columns[-1], has_no_winner)

    rankings: list[Ranking] = [
        dict(zip(duel.labels, outcomes[duel].value, strict=True)) if duel in outcomes else {}
        for duel in duels
    ]
    return _to_target(sheet, columns, rankings, codes, declared_labels)


def _find_outcomes(sheet: Sheet, columns: list[int], duels: list[_Duel]) -> dict[_Duel, Outcome]:
    """Return the outcome of each duel whose winner is a label, a column's name or a tie."""
    column_names = [sheet.names[column] for column in columns[:2]]
    sides = short_names(column_names, {label for duel in duels for label in duel.labels})
    ties = {duel: Outcome.TIE for duel in duels if is_tie(duel.winner)}
    by_label = {}
    by_column = {}
    for duel in duels:
        label_side = named_side(duel.winner, duel.labels)
        column_side = named_side(duel.winner, column_names) or named_side(duel.winner, sides)
        if label_side:
            by_label[duel] = label_side
        if column_side:
            by_column[duel] = column_side

    # In an A/B test, `A` may be both a label and a column. The reading that fits all rows wins.
    labels_fit_all = by_column.keys() <= by_label.keys()
    columns_fit_all = by_label.keys() <= by_column.keys()
    if columns_fit_all and not labels_fit_all:
        return ties | by_column
    conflicts = [duel for duel, side in by_label.items() if by_column.get(duel, side) != side]
    if conflicts and labels_fit_all == columns_fit_all:
        answers = {
            "rename the columns of --pair": "if the winner is the label",
            "rename the labels": "if it is the column",
        }
        finding = f"the winner {conflicts[0].winner!r} is a label, and the name of the other column"
        ask(sheet.place(column=columns[-1]), finding, answers)
    return ties | by_column | by_label


def _check_winners_are_known(
    sheet: Sheet, columns: list[int], is_unknown: Mask, n_won: int
) -> None:
    """Refuse the rows whose winner is not understood. `n_won` other rows have a winner."""
    if not is_unknown.any():
        return
    row = int(is_unknown.argmax())
    duel = _Duel(*(sheet.text(column)[row] for column in columns))
    first_name, second_name, _ = (sheet.names[column] for column in columns)
    if is_unknown.sum() > n_won:  # These are the results, so leaving them out is no cure.
        codes = format_names(map(excerpt, pd.unique(sheet.text(columns[-1])[is_unknown])), limit=5)
        raise InputError(
            f"{sheet.place(row, columns[-1])}: it is not clear which label won where the winner is "
            f"{codes}: in the file, replace each with {first_name!r}, {second_name!r} or 'tie'. "
            "Only a value that means no result belongs in --unranked"
        )
    complaint = (
        f": {duel.winner!r} is not a winner: write a label ({duel.first!r} or {duel.second!r}), "
        f"its column ({first_name!r} or {second_name!r}) or 'tie', or pass it to --unranked if "
        "the row has no result"
    )
    raise sheet.row_error(is_unknown, columns[-1], complaint, malformed=True)


def _ask_about_missing_winners(sheet: Sheet, column: int, has_no_winner: Mask) -> None:
    answers = {
        "write tie there": "if neither label won",
        "--unlisted unobserved": "if the result is not known",
    }
    finding = f"the winner is missing from {has_no_winner.sum():,} of {len(sheet):,} rows"
    ask(sheet.place(int(has_no_winner.argmax()), column), finding, answers)


def _to_target(
    sheet: Sheet,
    columns: list[int],
    rankings: list[Ranking],
    codes: Ints,
    declared_labels: list[str],
) -> Target:
    """Collect the labels of the distinct `rankings`, and return each row's positions."""
    if not any(rankings):
        raise InputError(
            f"{sheet.place(column=columns[-1])}: no row has a result between two different "
            "labels: check the columns of --pair and --winner"
        )

    def locate(spelling: str) -> str:
        is_spelling = np.column_stack([sheet.text(column) == spelling for column in columns[:2]])
        row, side = np.argwhere(is_spelling)[0]
        return sheet.place(int(row), columns[side])

    vocabulary = LabelVocabulary(rankings, np.bincount(codes).tolist(), declared_labels, locate)
    n_labels = len(vocabulary.names)
    check_target_size(len(codes), n_labels, sheet.place(column=columns[0]))
    n_pairs_met = len({frozenset(ranking) for ranking in rankings if ranking})
    is_dense = n_pairs_met >= MIN_DENSITY_FOR_TYPOS * n_labels * (n_labels - 1) / 2
    if is_dense and not declared_labels:
        ask_about_label_typos(vocabulary, expect_complete=False)

    labels = np.zeros((len(rankings), 2), np.intp)
    positions = np.full((len(rankings), 2), np.nan)
    for code, ranking in enumerate(rankings):
        indices = [vocabulary.index[spelling] for spelling in ranking]
        if len(set(indices)) == 2:  # Two spellings may be one label, which then met itself.
            labels[code] = indices
            positions[code] = list(ranking.values())
    y = np.full((len(codes), n_labels), np.nan)
    np.put_along_axis(y, labels[codes], positions[codes], axis=1)
    outcomes = positions[:, 1] - positions[:, 0]
    return Target(y, vocabulary.names, outcomes=outcomes[codes])
