"""Ask about labels and ids that may be typos, and so would be read as new labels or ids."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from shlex import quote

import numpy as np

from mlplr._arrays import Mask
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.datasets.from_table.labels import LabelVocabulary
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.questions import ask
from mlplr.rankings.notation import spelling_key

logger = logging.getLogger(__name__)

MIN_SIMILARITY = 0.8  # of a typo and what was meant, as `difflib` measures it
MIN_COUNT_RATIO = 3  # The label that was meant occurs at least this many times as often.
MAX_IDS_COMPARED = 20  # Fuzzy matching is slow, so only this many suspects are tried.
# Signs that people write between two labels in place of = or >.
_WRONG_SEPARATOR = re.compile(r"\s*[,;~<|≻\s]\s*")


def ask_about_label_typos(
    vocabulary: LabelVocabulary, *, expect_complete: bool, letters: bool | None = False
) -> None:
    """Ask about rare labels that may be typos, and refuse one that is made of several labels.

    `expect_complete` says that a ranking is likely to name every label. `letters` says whether
    `bc` means the tie b=c, and is None if the user has not said.
    """
    counts: Counter[str] = Counter()
    for spelling, count in vocabulary.counts.items():
        label = vocabulary.names[vocabulary.index[spelling]]
        counts[label] += count
    max_length = max(map(len, vocabulary.rankings), default=0)
    if max_length == len(counts):  # One ranking names them all, so they are all different labels.
        return
    commonest_first = [label for label, _ in counts.most_common()]
    for label in commonest_first:
        _check_is_one_label(vocabulary, label, letters)

    # If the rankings are complete but for a few rare names, those names are probably typos.
    usual = commonest_first[:max_length]
    surplus = commonest_first[max_length:]
    n_surplus = sum(counts[label] for label in surplus)
    surplus_is_rare = MIN_COUNT_RATIO * n_surplus <= counts[usual[-1]]
    if expect_complete and max_length > 1 and surplus_is_rare:
        similar = get_close_matches(surplus[0], usual, n=1)
        intended = repr(similar[0]) if similar else f"one of {format_names(usual)}"
        _ask_if_label_is_typo(vocabulary, surplus[0], intended)
        return

    for index, label in enumerate(commonest_first):
        min_count = MIN_COUNT_RATIO * counts[label]
        much_commoner = [other for other in commonest_first[:index] if counts[other] >= min_count]
        for other in get_close_matches(label, much_commoner, n=1, cutoff=MIN_SIMILARITY):
            if _differ_in_letters(label, other) and vocabulary.occurs_but_never_with(other, label):
                _ask_if_label_is_typo(vocabulary, label, repr(other))


def ask_about_id_typos(
    sheet: Sheet, id_groups: IdGroups, has_row: Mask, id_parts: list[int]
) -> None:
    """Ask about two similar ids that have no label in common, and so may be one id with a typo.

    The table is long: `has_row`, of shape (n_ids, n_labels), says which (id, label) pairs have a
    row. `id_parts` are the columns that make up the id. If no id is in doubt, log those that have
    only one row.
    """
    ids = id_groups.ids
    for suspect, other in _similar_ids(ids, has_row):
        share_a_label = (has_row[suspect] & has_row[other]).any()
        if not share_a_label:
            finding = f"{ids[suspect]!r} looks like a typo for {ids[other]!r}"
            answers = {
                "correct it": "if they are the same id",
                f"--text {as_flag_value(sheet, id_parts)}": "if they are different ids",
            }
            ask(sheet.place_of_value(id_groups.column, suspect), finding, answers)
            return
    has_one_row = has_row.sum(axis=1) == 1
    if has_one_row.any():
        first_row = int(has_one_row[id_groups.codes].argmax())
        message = "%s: ids with only one row (%d in all) rank no pair of labels"
        logger.info(message, sheet.place(first_row, id_groups.column), has_one_row.sum())


def _ask_if_label_is_typo(vocabulary: LabelVocabulary, label: str, intended: str) -> None:
    answers = {
        "correct it": "if it is a typo",
        f"--unranked {quote(label)}": "if it stands for no answer",
        "--labels NAMES": "listing every label, if this is a real label",
    }
    ask(vocabulary.locate(label), f"{label!r} looks like a typo for {intended}", answers)


def _check_is_one_label(vocabulary: LabelVocabulary, label: str, letters: bool | None) -> None:
    """Refuse a misspelt tie such as `b,c`: a name made of labels that never occur beside it."""
    parts = _WRONG_SEPARATOR.split(label.strip("{}()[]"))
    if len(parts) > 1 and all(vocabulary.occurs_but_never_with(part, label) for part in parts):
        cure = "write = between ties, or list all labels with --labels if it is one label"
    elif letters is None and _is_run_of_one_letter_labels(vocabulary, label):
        cure = "pass --letters if tied one-letter labels are run together, else --no-letters"
    else:
        return
    raise InputError(f"{vocabulary.locate(label)}: {label!r} looks like several labels: {cure}")


def _is_run_of_one_letter_labels(vocabulary: LabelVocabulary, label: str) -> bool:
    """Return whether a name such as `bc` may be the tie b=c."""
    repeats_a_letter = len(set(label)) < len(label)
    if len(label) < 2 or not label.isalpha() or repeats_a_letter:
        return False
    known_letters = [letter for letter in label if letter in vocabulary.counts]
    if len(known_letters) < len(label) / 2:
        return False
    return all(vocabulary.occurs_but_never_with(letter, label) for letter in known_letters)


def _similar_ids(ids: list[str], has_row: Mask) -> Iterator[tuple[int, int]]:
    """Yield the indices of two ids that are spelt much alike, the suspect one first."""
    first_with_key: dict[str, int] = {}
    for index, name in enumerate(ids):
        first = first_with_key.setdefault(spelling_key(name), index)
        if first != index:
            yield index, first

    # A mistyped id has one row, which another id lacks. That stands out only if most ids have
    # a row for every label.
    n_rows_by_id = has_row.sum(axis=1)
    if np.median(n_rows_by_id) < has_row.shape[1]:
        return
    lacks_one_row = n_rows_by_id == n_rows_by_id.max() - 1
    incomplete = {ids[index]: int(index) for index in np.flatnonzero(lacks_one_row)}
    for suspect in np.flatnonzero(n_rows_by_id == 1)[:MAX_IDS_COMPARED]:
        for name in get_close_matches(ids[suspect], incomplete, cutoff=MIN_SIMILARITY):
            if _differ_in_letters(ids[suspect], name):
                yield int(suspect), incomplete[name]


def _differ_in_letters(name: str, other: str) -> bool:
    """Return whether two similar names differ by more than a number, as L12 and L13 do not."""
    return re.sub(r"\d", "", name) != re.sub(r"\d", "", other)
