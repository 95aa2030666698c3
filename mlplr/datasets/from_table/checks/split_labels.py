"""Ask about a label such as `Fast, free delivery` or `pH=3`, which a ranking's signs cut in two.

Its pieces may be no whole names. Otherwise they look like labels that are always adjacent. So do
two real labels in a small or nearly unanimous file, and therefore the pair must also move as one
among the other labels.
"""

import re
from itertools import pairwise

from mlplr.datasets.from_table.labels import MAX_SAMPLED_CELLS, Ranking
from mlplr.io.tables import Sheet
from mlplr.io.tables.cells import is_numeral
from mlplr.questions import ask

MIN_DISTINCT_RANKINGS = 4
MIN_PASSING_LABELS = 2  # labels that are above the pair in one ranking, and below it in another
_UNCLOSED_BRACKET = re.compile(r"[(\[][^)\]]*$")
_UNOPENED_BRACKET = re.compile(r"[^(\[]*[)\]]")


def ask_about_label_pieces(
    sheet: Sheet, column: int, rankings: list[Ranking], separator: str
) -> None:
    """Ask about the first two labels whose names read as one."""
    adjacent_pairs = dict.fromkeys(
        (first, second, ranking[first] == ranking[second])
        for ranking in rankings[:MAX_SAMPLED_CELLS]
        for first, second in pairwise(ranking)
    )
    for first, second, is_tie in adjacent_pairs:
        if _are_pieces(first, second, is_tie=is_tie):
            finding = f"{first!r} and {second!r} look like the pieces of one label"
            _ask(sheet, column, finding, "=" if is_tie else separator)
            return


def ask_about_split_labels(
    sheet: Sheet, column: int, rankings: list[Ranking], separator: str
) -> None:
    """Ask about the first two labels that may be one. `rankings` has each distinct cell's."""
    for first, second in _inseparable_pairs(rankings[:MAX_SAMPLED_CELLS]):
        with_either = [ranking for ranking in rankings if first in ranking or second in ranking]
        are_adjacent = all((first, second) in pairwise(ranking) for ranking in with_either)
        if are_adjacent and _move_as_one(first, second, with_either):
            finding = f"{first!r} is always followed by {second!r}, so they may be one label"
            _ask(sheet, column, finding, separator)
            return


def _ask(sheet: Sheet, column: int, finding: str, sign: str) -> None:
    answers = {
        """--labels '"A, B",C,...'""": "with its whole name in double quotes, if it is one",
        "--labels A,B,C,...": "listing every label, if they are two",
    }
    ask(sheet.place(column=column), f"{finding} that holds {sign!r}", answers)


def _are_pieces(first: str, second: str, *, is_tie: bool) -> bool:
    """Tell whether two adjacent names read as one: `Cola (pH=3)`, `price <= low` or `depth=3`."""
    if _UNCLOSED_BRACKET.search(first) and _UNOPENED_BRACKET.match(second):
        return True
    is_comparison = first.endswith(("<", ">", "!"))
    is_setting = first[0].isalpha() and is_numeral(second)
    return is_tie and (is_comparison or is_setting)


def _inseparable_pairs(rankings: list[Ranking]) -> list[tuple[str, str]]:
    """Return each label that is always directly followed by the same one, with that one."""
    followers: dict[str, set[str]] = {}
    for ranking in rankings:
        for label, follower in pairwise([*ranking, ""]):
            is_strictly_before = follower and ranking[label] < ranking[follower]
            followers.setdefault(label, set()).add(follower if is_strictly_before else "")
    pairs = [(label, min(others)) for label, others in followers.items() if len(others) == 1]
    return [(label, follower) for label, follower in pairs if follower]


def _move_as_one(first: str, second: str, rankings: list[Ranking]) -> bool:
    """Return whether rankings that all have the adjacent pair vary too much for it to be chance."""
    above: set[str] = set()
    below: set[str] = set()
    for ranking in rankings:
        above.update(label for label in ranking if ranking[label] < ranking[first])
        below.update(label for label in ranking if ranking[label] > ranking[second])
    n_passing = len(above & below)
    reads_as_one_phrase = first[0].isupper() and second.islower()
    if reads_as_one_phrase:
        return n_passing > 0
    n_distinct = len({tuple(ranking) for ranking in rankings})
    return n_passing >= MIN_PASSING_LABELS and n_distinct >= MIN_DISTINCT_RANKINGS
