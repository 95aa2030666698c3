"""Tell what the winner column of a duel says. A duel is a row that compares two labels.

A winner is written as one of the two labels, as the name of the column that holds it, or as a tie.
The name may be short, such as `A` for `model_a` beside `model_b`.
"""

import re
from collections.abc import Collection, Sequence
from enum import Enum
from functools import lru_cache

from mlplr.datasets.from_table.cleaning.keys import value_key
from mlplr.datasets.from_table.columns import as_flag_value, normalize_name
from mlplr.io.tables import Sheet

# Arenas tell two kinds of tie apart, as `tie` and `tie (bothbad)`, or `tie` and `both_bad`.
_TIE = re.compile(r"(tied?|drawn?)( ?\(.*\))?|both ?(bad|good)")
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]+|\d+")


class Outcome(Enum):
    """How a duel ended. The value holds the positions of its first and its second label."""

    FIRST_WINS = (1, 2)
    SECOND_WINS = (2, 1)
    TIE = (1, 1)


def named_side(winner: str, names: Sequence[str]) -> Outcome | None:
    """Return the outcome if `winner` is one of two names, which are labels or columns.

    Letter case and the spelling of a number matter only where they tell the two names apart.
    """
    if winner not in names:
        winner = _loose_key(winner)
        names = [_loose_key(name) for name in names]
    if names.count(winner) != 1:
        return None
    return Outcome.FIRST_WINS if winner == names[0] else Outcome.SECOND_WINS


def short_names(column_names: Sequence[str], labels: Collection[str]) -> list[str]:
    """Return the one word of each column's name that the other lacks, or [] if it is ambiguous."""
    first, second = (set(_WORD_OR_NUMBER.findall(name.casefold())) for name in column_names)
    if len(first - second) != 1 or len(second - first) != 1:
        return []
    words = [*(first - second), *(second - first)]
    # Beside `model_0` and `model_1`, a 1 may also mean that the first one won.
    other_meanings = {"0", *map(_loose_key, labels)}
    return words if other_meanings.isdisjoint(words) else []


def is_tie(winner: str) -> bool:
    """Return whether a cell of the winner column is a usual word for a tie."""
    return bool(_TIE.fullmatch(_loose_key(winner)))


def suggest_duel_flags(sheet: Sheet, pair: Sequence[int], others: Collection[int]) -> str | None:
    """Return `--pair` and `--winner`, if one of `others` says that `pair[1]` may win."""
    column_names = [sheet.names[column] for column in pair]
    first_pairs = list(zip(*(sheet.head(column) for column in pair), strict=True))
    sides = short_names(column_names, {label for labels in first_pairs for label in labels})
    for column in others:
        outcomes = {
            named_side(winner, labels)
            or named_side(winner, column_names)
            or named_side(winner, sides)
            for winner, labels in zip(sheet.head(column), first_pairs, strict=True)
            if winner and not is_tie(winner)
        }
        if Outcome.SECOND_WINS in outcomes and None not in outcomes:
            return f"--pair {as_flag_value(sheet, pair)} --winner {as_flag_value(sheet, [column])}"
    return None


@lru_cache(maxsize=4096)  # A few hundred names recur in many distinct duels.
def _loose_key(name: str) -> str:
    return normalize_name(value_key(name))
