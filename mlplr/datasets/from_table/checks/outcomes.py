"""Ask about features that may be outcomes: measured with the target, so unknown for a new row."""

import re
from collections.abc import Collection
from typing import TypeAlias

from mlplr.datasets.from_table.columns import as_flag_value, normalize_name, quoted_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask

# A column's name, split into its words.
_Words: TypeAlias = tuple[str, ...]


def ask_about_outcomes(
    sheet: Sheet, target: list[int], features: Collection[int], near_copies: set[int]
) -> None:
    """Ask about `near_copies`, which nearly repeat the target, and `features` named like it."""
    _ask_if_outcomes(sheet, near_copies, "nearly gives the ranking away")
    if sheet.has_header and len(target) > 1:
        target_names = [_split_words(sheet.names[column]) for column in target]
        feature_names = {column: _split_words(sheet.names[column]) for column in features}
        suspects = _sharing_prefix_or_suffix(feature_names, target_names)
        suspects |= _named_after_each_target(feature_names, target_names)
        _ask_if_outcomes(sheet, suspects - near_copies, "is named like the target")


def _sharing_prefix_or_suffix(features: dict[int, _Words], targets: list[_Words]) -> set[int]:
    """Return the features whose names have the targets' common prefix, or else their suffix.

    If `yield a` and `yield b` are targets, then `yield c` is probably an outcome too.
    """
    prefix = _common_prefix(targets)
    if prefix:
        return {column for column, words in features.items() if words[: len(prefix)] == prefix}
    reversed_targets = [words[::-1] for words in targets]
    suffix = _common_prefix(reversed_targets)[::-1]
    if suffix:
        return {column for column, words in features.items() if words[-len(suffix) :] == suffix}
    return set()


def _named_after_each_target(features: dict[int, _Words], targets: list[_Words]) -> set[int]:
    """Return features such as `oak reply` and `elm reply`, beside the targets `oak` and `elm`."""
    column_named = {words: column for column, words in features.items()}
    first_target = targets[0]
    columns: set[int] = set()
    for words in column_named:
        for start in range(len(words)):
            end = start + len(first_target)
            if words[start:end] != first_target:
                continue
            expected_names = [words[:start] + target + words[end:] for target in targets]
            if all(name in column_named for name in expected_names):
                columns.update(column_named[name] for name in expected_names)
    return columns


def _common_prefix(names: list[_Words]) -> _Words:
    prefix = []
    for words in zip(*names, strict=False):
        if len(set(words)) > 1:
            break
        prefix.append(words[0])
    return tuple(prefix)


def _split_words(name: str) -> _Words:
    return tuple(re.findall(r"\w+", normalize_name(name)))


def _ask_if_outcomes(sheet: Sheet, suspects: set[int], finding: str) -> None:
    if not suspects:
        return
    columns = sorted(suspects)
    names = quoted_names(sheet, columns)
    subject = f"the feature {names}" if len(columns) == 1 else f"each of the features {names}"
    answers = {
        f"--ignore {as_flag_value(sheet, columns)}": "if it is an outcome",
        f"--keep {as_flag_value(sheet, columns)}": "if it is known before the outcome",
    }
    ask(sheet.place(), f"{subject} {finding}", answers)
