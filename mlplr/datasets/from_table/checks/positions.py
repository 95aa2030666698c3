"""Check that columns said to hold positions (1 is best) do not hold ratings or several rankings."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.questions import ask
from mlplr.rankings.validation import invalid_positions, irregular_rows

logger = logging.getLogger(__name__)

# A few rows that skip a position, as 1,2,4 does, are typos. More of them suggest ratings.
MAX_SKIPPING_SHARE = 0.05
MAX_SAMPLED_ROWS = 200
MIN_COMPLETE_ROWS = 3  # In fewer rows, a set of columns may be a ranking by chance.
_ONE_WITH_CAPTION = re.compile(r"1\.?\s[-(=]")  # the start of `1 - Poor` or `1 (best)`
_BEST_WORD = re.compile(
    r"\b(best|first|top|favou?rite|most (preferred|liked|important))\b", re.IGNORECASE
)
_ANSWERS_FOR_RATINGS = {
    "--scores in place of --ranks, with --best high": "if higher numbers are better",
    "--scores in place of --ranks, with --best low": "if lower numbers are better",
}


def ask_about_rating_captions(sheet: Sheet, columns: list[int]) -> None:
    """Ask about cells such as `1 - Poor`, unless their words say that 1 is best."""
    for column in columns:
        for code, cell in enumerate(sheet.values(column)):
            if _ONE_WITH_CAPTION.match(cell) and not _BEST_WORD.search(cell):
                finding = f"{cell!r} looks like a rating, not like the best place"
                ask(sheet.place_of_value(column, code), finding, _ANSWERS_FOR_RATINGS)
                return


def validate_positions(values: Floats, locate: Callable[[int, int], str]) -> Floats:
    """Refuse numbers that cannot be positions, and ask about those that may be something else.

    `values` has shape (n_samples, n_labels). `locate(sample, label)` names a cell for messages.
    Return the values, with NaN for zeros that seem to mean "not ranked".
    """
    n_samples, n_labels = values.shape
    is_invalid = invalid_positions(values, n_labels)
    if is_invalid.any():
        row, label = np.argwhere(is_invalid)[0]
        raise InputError(
            f"{locate(row, label)}: {values[row, label]:g} is no position among {n_labels} labels: "
            "if it means not ranked, pass it to --unranked; if these are scores or ratings, use "
            "--scores with --best high|low"
        )

    is_zero = values == 0
    has_zeros = is_zero.any()
    if has_zeros and _zero_may_be_unranked(values):
        row, label = np.argwhere(is_zero)[0]
        answers = {"--unranked 0": "if it means not ranked"} | _ANSWERS_FOR_RATINGS
        ask(locate(row, label), "0 does not look like the best position", answers)
        return np.where(is_zero, np.nan, values)

    counted_from_1 = values + 1 if has_zeros else values
    skipping_rows = irregular_rows(counted_from_1)
    if skipping_rows:
        place = locate(skipping_rows[0], 0)
        n_complete_rows = np.isfinite(values).all(axis=1).sum()
        if len(skipping_rows) > MAX_SKIPPING_SHARE * n_complete_rows:
            finding = f"{len(skipping_rows):,} of {n_samples:,} rows skip positions, as ratings do"
            ask(place, finding, _ANSWERS_FOR_RATINGS)
        else:
            message = "%s: rows that skip a position (%d in all) are read by their order"
            logger.info(message, place, len(skipping_rows))
    return values


def ask_if_several_rankings(sheet: Sheet, columns: list[int], values: Floats) -> None:
    """Ask which set of columns is meant, if each of several sets is a whole ranking by itself.

    `values` holds the positions in `columns`, and has shape (n_samples, n_columns).
    """
    sample = values[:MAX_SAMPLED_ROWS]
    names = [sheet.names[column] for column in columns]
    for partition in (_split_after_each_ranking(sample), _group_by_stem(names)):
        if len(partition) > 1 and all(_is_ranking(sample[:, part]) for part in partition):
            column_sets = [[columns[index] for index in part] for part in partition]
            _ask_which_ranking(sheet, columns, column_sets)
            return


def _zero_may_be_unranked(values: Floats) -> bool:
    """Return whether 0 may mean "not ranked", as opposed to the best position."""
    n_labels = values.shape[1]
    if (values == n_labels).any():  # Then the positions count from 1.
        return True
    complete_rows = values[np.isfinite(values).all(axis=1)]
    n_zeros = (complete_rows == 0).sum(axis=1, keepdims=True)
    if (n_zeros == 0).any():  # Counted from 0, every complete row would have one.
        return True
    # Several zeros are a tie for first place, unless every row sorts to a top-k list such as
    # 0,0,1,2, which ranks two labels and leaves two out.
    top_k_lists = (np.arange(1, n_labels + 1) - n_zeros).clip(min=0)
    are_top_k_lists = (np.sort(complete_rows, axis=1) == top_k_lists).all()
    return bool((n_zeros > 1).any() and are_top_k_lists)


def _split_after_each_ranking(values: Floats) -> list[list[int]]:
    """Split the column indices into consecutive runs, closing each once it forms a ranking."""
    runs: list[list[int]] = [[]]
    for index in range(values.shape[1]):
        if _is_ranking(values[:, runs[-1]]):
            runs.append([])
        runs[-1].append(index)
    return runs


def _group_by_stem(names: list[str]) -> list[list[int]]:
    """Group the indices of names that differ only in a final number, as `Q1_1` and `Q1_2` do."""
    indices_by_stem = defaultdict(list)
    for index, name in enumerate(names):
        stem = re.sub(r"\d+$", "", name)
        indices_by_stem[stem].append(index)
    return list(indices_by_stem.values())


def _is_ranking(values: Floats) -> bool:
    """Return whether there are enough rows without NaN, and each is a permutation of 1 to k."""
    n_columns = values.shape[1]
    complete_rows = values[np.isfinite(values).all(axis=1)]
    if len(complete_rows) < MIN_COMPLETE_ROWS or n_columns < 2:
        return False
    return bool((np.sort(complete_rows, axis=1) == np.arange(1, n_columns + 1)).all())


def _ask_which_ranking(sheet: Sheet, columns: list[int], column_sets: list[list[int]]) -> None:
    answers = {}
    for chosen in column_sets:
        others = [column for column in columns if column not in chosen]
        names = format_names((sheet.names[column] for column in chosen), limit=3)
        answers[f"--ignore {as_flag_value(sheet, others)}"] = f"to learn the ranking in {names}"
    answers["--scores in place of --ranks, with --best low"] = "if it is one ranking with ties"
    finding = f"every row holds position 1 in each of {len(column_sets)} sets of columns"
    ask(sheet.place(), finding, answers)
