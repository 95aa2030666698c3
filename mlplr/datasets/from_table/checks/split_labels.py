"""Ask about a label such as `Fast, free delivery`, which the ranking's separator cuts in two.

Its pieces look like labels that are always adjacent. So do two real labels in a small or nearly
unanimous file, and therefore the pair must also move as one among the other labels.
"""

from itertools import pairwise

from mlplr.datasets.from_table.labels import MAX_SAMPLED_CELLS, Ranking
from mlplr.io.tables import Sheet
from mlplr.questions import ask

MIN_DISTINCT_RANKINGS = 4
MIN_PASSING_LABELS = 2  # labels that are above the pair in one ranking, and below it in another


def ask_about_split_labels(
    sheet: Sheet, column: int, rankings: list[Ranking], separator: str
) -> None:
    """Ask about the first two labels that may be one. `rankings` has each distinct cell's."""
    for first, second in _inseparable_pairs(rankings[:MAX_SAMPLED_CELLS]):
        with_either = [ranking for ranking in rankings if first in ranking or second in ranking]
        are_adjacent = all((first, second) in pairwise(ranking) for ranking in with_either)
        if are_adjacent and _move_as_one(first, second, with_either):
            finding = (
                f"{first!r} is always followed by {second!r}, so they may be one label that "
                f"holds {separator!r}"
            )
            answers = {
                """--labels '"A, B",C,...'""": "with its whole name in double quotes, if it is one",
                "--labels A,B,C,...": "listing every label, if they are two",
            }
            ask(sheet.place(column=column), finding, answers)
            return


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
