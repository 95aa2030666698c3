"""What a user can say about a file. The names serve as keywords, as keys in TOML and as flags."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import TypeAlias

from mlplr.errors import InputError, match_name

# A comma list, or a list. See columns.py for what an item may be.
Names: TypeAlias = str | Sequence[str]

_LISTS = {
    "unranked",
    "missing",
    "id",
    "label_column",
    "join",
    "ranks",
    "scores",
    "ignore",
    "keep",
    "text",
    "labels",
}
_SWITCHES = {"orderings", "letters", "header", "skip_bad_rows", "shuffle"}
_CHOICES = {
    "best": ["high", "low"],
    "decimal": ["point", "comma"],
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves a matter to the file. docs/formats.md describes each option."""

    ranking: str | None = None
    ranking_separator: str | None = None
    ranks: Names | None = None
    scores: Names | None = None
    best: str | None = None
    label_column: Names | None = None
    labels: Names | None = None
    orderings: bool | None = None
    unlisted: str | float | None = None
    unranked: Names | None = None
    missing: Names | None = None
    letters: bool | None = None
    id: Names | None = None
    join: Sequence[str] | None = None
    ignore: Names | None = None
    keep: Names | None = None
    text: Names | None = None
    header: bool | None = None
    header_rows: int | None = None
    skip_bad_rows: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    group: str | None = None
    fold_column: str | None = None
    time: str | None = None
    test: str | None = None
    shuffle: bool | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        if complaint := next((text for is_wrong, text in self._conflicts() if is_wrong), None):
            raise InputError(complaint)

    def _conflicts(self) -> list[tuple[object, str]]:
        columns = self.ranks or self.scores
        return [
            (
                sum(map(bool, (self.ranking, self.ranks, self.scores))) > 1,
                "give only one of --ranking, --ranks and --scores",
            ),
            (
                sum(map(bool, (self.group, self.fold_column, self.time, self.test, self.shuffle)))
                > 1,
                "give only one of --group, --fold-column, --time, --test and --shuffle",
            ),
            (
                isinstance(self.unlisted, float) and not self.scores,
                "--unlisted takes a number only with --scores: pass last or unobserved",
            ),
            (
                self.scores and not self.best,
                "--scores needs a direction: add --best high or --best low",
            ),
            (
                self.best and not self.scores,
                "--best is the direction of scores: name their columns with --scores",
            ),
            (
                self.label_column and not columns,
                "--label-column needs the column of values: add --scores or --ranks",
            ),
            (
                self.orderings and (self.ranking or self.scores or self.label_column),
                "--orderings describes several columns: name them with --ranks",
            ),
            (
                (self.letters or self.ranking_separator) and columns,
                "--letters and --ranking-separator describe one column: name it with --ranking",
            ),
            (
                self.header_rows is not None and self.header not in (None, bool(self.header_rows)),
                "--header-rows says whether there is a header: leave out --header or --no-header",
            ),
        ]


def _checked(option: str, value: object) -> object:
    if option in _SWITCHES:
        if isinstance(value, bool):
            return value
        raise InputError(f"{option} must be true or false, not {value!r}")
    if option == "header_rows":
        if type(value) is int and value >= 0:
            return value
        raise InputError(f"--header-rows must be a whole number from 0 up, not {value!r}")
    if option == "ranking_separator" and isinstance(value, str) and value not in ("", "="):
        return value
    if option == "unlisted":
        return _unlisted(_word(option, value))
    if option == "join" and not isinstance(value, list | tuple):
        value = [value]
    if option in _LISTS and isinstance(value, list | tuple):
        return tuple(_word(option, item) for item in value)
    if option in _CHOICES:
        return match_name(_word(option, value), _CHOICES[option], f"value of --{option}")
    return _word(option, value)


def _unlisted(word: str) -> str | float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if math.isfinite(number):
        return number
    if word.strip().casefold() in ("last", "unobserved"):
        return word.strip().casefold()
    raise InputError(f"--unlisted must be last, unobserved or a finite number, not {word!r}")


def _word(option: str, value: object) -> str:
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float | PathLike)
        or not str(value).strip()
    ):
        raise InputError(f"--{option.replace('_', '-')} needs a name, not {value!r}")
    return str(value)
