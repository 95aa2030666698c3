"""Check that columns said to hold positions do not hold ratings, orderings or two rankings."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mlplr._arrays import Floats
from mlplr.datasets.from_table.columns import argument, fold
from mlplr.datasets.from_table.marks import names_places
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet, is_missing
from mlplr.questions import ask
from mlplr.rankings.validation import invalid_positions, irregular_rows

# Names that speak of a place: `first choice`, `pick 2`, `Order these [Rank 1]` or `Q3[1]`.
_PLACE_NAME = re.compile(
    r"\b(first|second|third|1st|2nd|3rd)( (choice|place|pick|preference|best))?$"
    r"|\b(choice|place|pick|pref|preference|top|order) ?\d+$"
    r"|\b(rank|pos|position) ?\d+[\])]?$|\[\d+\]$"
)
_BEST_WORD = re.compile(r"\b(best|first|top|favou?rite|most (preferred|liked|important))\b", re.I)
# A few rows that skip a position are slips of the pen. More suggest ratings.
MAX_SKIPPING_SHARE = 0.05
MAX_SAMPLED_ROWS = 200
_AS_RATINGS = {
    "--scores in place of --ranks, with --best high": "if higher numbers are better",
    "--scores in place of --ranks, with --best low": "if lower numbers are better",
}


def ask_if_orderings(sheet: Sheet, columns: list[int]) -> bool:
    """Ask whether columns named after places list labels, and return whether that was asked.

    The numbers cannot tell: 2,3,1 is either three positions or three labels.
    """
    names = [sheet.names[column] for column in columns]
    if sum(bool(_PLACE_NAME.search(fold(name))) for name in names) < 2:
        return False
    rows = zip(*(sheet.head(column) for column in columns), strict=True)
    listed = [[cell for cell in row if cell != "0" and not is_missing(cell)] for row in rows]
    has_ties = any(len(set(cells)) < len(cells) for cells in listed)
    if has_ties or names_places(sheet, columns):  # An ordering has neither.
        return False
    ask(
        sheet.place(),
        f"the columns {format_names(map(repr, names), most=3)} are named like places, not labels",
        {
            "--orderings": "if each holds the label in that place",
            "--no-orderings": "if each is a label, and holds its position",
        },
    )
    return True


def ask_if_one_is_best(sheet: Sheet, columns: list[int]) -> None:
    """Ask about cells such as `1 - Poor`, unless their words say that 1 is best."""
    for column in columns:
        codes, words = sheet.distinct(column)
        for code, word in enumerate(words):
            if re.match(r"1\.?\s[-(=]", word) and not _BEST_WORD.search(word):
                place = sheet.place(int((codes == code).argmax()), column)
                ask(place, f"{word!r} looks like a rating, not like the best place", _AS_RATINGS)
                return


def checked_positions(values: Floats, place: Callable[[int, int], str]) -> Floats:
    """Refuse numbers that are no positions, and ask about those that may be something else.

    `values` has shape (n_rows, n_labels). Return its best reading.
    """
    n_labels = values.shape[1]
    impossible = invalid_positions(values, n_labels)
    if impossible.any():
        row, label = np.argwhere(impossible)[0]
        raise InputError(
            f"{place(row, label)}: {values[row, label]:g} is no position among {n_labels} labels: "
            "if it means not ranked, pass it to --unranked; if these are scores or ratings, use "
            "--scores with --best high|low"
        )
    zeros = values == 0
    if zeros.any() and _zero_may_be_unranked(values):
        answers = {"--unranked 0": "if it means not ranked"} | _AS_RATINGS
        ask(place(*np.argwhere(zeros)[0]), "0 does not look like the best position", answers)
        return np.where(zeros, np.nan, values)
    skipping = irregular_rows(values + zeros.any())
    if len(skipping) > MAX_SKIPPING_SHARE * np.isfinite(values).all(axis=1).sum():
        finding = f"{len(skipping):,} of {len(values):,} rows skip positions, as ratings do"
        ask(place(skipping[0], 0), finding, _AS_RATINGS)
    elif skipping:
        message = "%s: rows that skip a position (%d in all) are read by their order"
        logging.getLogger(__name__).info(message, place(skipping[0], 0), len(skipping))
    return values


def _zero_may_be_unranked(values: Floats) -> bool:
    if (values == values.shape[1]).any():  # Then the positions count from 1.
        return True
    complete = values[np.isfinite(values).all(axis=1)]
    n_zeros = (complete == 0).sum(axis=1, keepdims=True)
    if (n_zeros == 0).any():
        return True
    # Several zeros are a tie for first place, unless all other numbers form top-k lists.
    top_k_lists = (np.arange(1, values.shape[1] + 1) - n_zeros).clip(min=0)
    return bool((n_zeros > 1).any() and (np.sort(complete, axis=1) == top_k_lists).all())


def ask_if_several_rankings(sheet: Sheet, columns: list[int], values: Floats) -> None:
    """Ask which set of columns is meant, if each of several sets is a whole ranking by itself."""
    sample = values[:MAX_SAMPLED_ROWS]
    by_name = defaultdict(list)
    for index, column in enumerate(columns):
        by_name[re.sub(r"\d+$", "", sheet.names[column])].append(index)
    for sets in (_consecutive_rankings(sample), list(by_name.values())):
        if len(sets) > 1 and all(_is_ranking(sample[:, indices]) for indices in sets):
            _ask_which(sheet, columns, [[columns[index] for index in each] for each in sets])
            return


def _consecutive_rankings(values: Floats) -> list[list[int]]:
    """Cut the columns after each run that forms a ranking."""
    runs: list[list[int]] = [[]]
    for index in range(values.shape[1]):
        if _is_ranking(values[:, runs[-1]]):
            runs.append([])
        runs[-1].append(index)
    return runs


def _is_ranking(values: Floats) -> bool:
    """Return whether every complete row holds 1 to k, in enough rows to rule out chance."""
    complete = values[np.isfinite(values).all(axis=1)]
    if len(complete) < 3 or values.shape[1] < 2:
        return False
    return bool((np.sort(complete, axis=1) == np.arange(1, values.shape[1] + 1)).all())


def _ask_which(sheet: Sheet, columns: list[int], sets: list[list[int]]) -> None:
    answers = {}
    for own in sets:
        others = [column for column in columns if column not in own]
        names = format_names((sheet.names[column] for column in own), most=3)
        answers[f"--ignore {argument(sheet, others)}"] = f"to learn the ranking in {names}"
    answers["--scores in place of --ranks, with --best low"] = "if it is one ranking with ties"
    finding = f"every row holds position 1 in each of {len(sets)} sets of columns"
    ask(sheet.place(), finding, answers)
