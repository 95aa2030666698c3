"""Ask about features that may be outcomes, which would not be known for a new row."""

import re
from collections.abc import Collection
from itertools import takewhile

from mlplr.datasets.from_table.columns import argument, fold
from mlplr.errors import format_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask


def ask_about_outcomes(
    sheet: Sheet, target: list[int], features: Collection[int], near_copies: set[int]
) -> None:
    """Ask about the `near_copies` of the target, and about `features` that are named like it."""
    _ask(sheet, near_copies, "nearly gives the ranking away")
    if sheet.has_header and len(target) > 1:
        siblings = _named_like_target(sheet, target, features)
        _ask(sheet, siblings - near_copies, "is named like the target")


def _named_like_target(sheet: Sheet, target: list[int], features: Collection[int]) -> set[int]:
    targets = [_words(sheet.names[column]) for column in target]
    names = {column: _words(sheet.names[column]) for column in features}
    # Beside `yield a` and `yield b`, `yield c` is hardly known in advance.
    prefix = _common_start(targets)
    suffix = _common_start([words[::-1] for words in targets])[::-1]
    siblings = {
        column
        for column, words in names.items()
        if (prefix and words[: len(prefix)] == prefix)
        or (suffix and not prefix and words[-len(suffix) :] == suffix)
    }
    # Nor are `oak|response` and `elm|response`, beside the targets `oak` and `elm`.
    column_named = {words: column for column, words in names.items()}
    first = targets[0]
    for words in column_named:
        for start in range(len(words)):
            if words[start : start + len(first)] == first:
                before, after = words[:start], words[start + len(first) :]
                family = [before + label + after for label in targets]
                if all(name in column_named for name in family):
                    siblings.update(column_named[name] for name in family)
    return siblings


def _common_start(names: list[tuple[str, ...]]) -> tuple[str, ...]:
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return tuple(words[0] for words in shared)


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(name)))


def _ask(sheet: Sheet, suspects: set[int], finding: str) -> None:
    if not suspects:
        return
    columns = sorted(suspects)
    names = format_names(repr(sheet.names[column]) for column in columns)
    subject = f"the feature {names}" if len(columns) == 1 else f"each of the features {names}"
    ask(
        sheet.place(),
        f"{subject} {finding}",
        {
            f"--ignore {argument(sheet, columns)}": "if it is an outcome",
            f"--keep {argument(sheet, columns)}": "if it is known before the outcome",
        },
    )
