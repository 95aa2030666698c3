"""What a user can say about a file. The names serve as keywords, as keys in TOML and as flags."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from mlplr.datasets.table.totals import check_no_totals
from mlplr.errors import InputError, match_name
from mlplr.sheets import Sheet, read_sheet

# A comma list, or a list. See columns.py for what an item may be.
Names: TypeAlias = str | Sequence[str]

_LISTS = {"id", "label_column", "join", "ranks", "scores", "ignore", "keep", "text", "labels"}
_SWITCHES = {"orderings", "letters", "header"}
_CHOICES = {
    "best": ["high", "low"],
    "unlisted": ["last", "unobserved"],
    "decimal": ["point", "comma"],
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves a matter to the file. docs/formats.md describes each option."""

    ranking: str | None = None
    ranks: Names | None = None
    scores: Names | None = None
    best: str | None = None
    label_column: Names | None = None
    labels: Names | None = None
    orderings: bool | None = None
    unlisted: str | None = None
    letters: bool | None = None
    id: Names | None = None
    join: Sequence[str] | None = None
    ignore: Names | None = None
    keep: Names | None = None
    text: Names | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    group: str | None = None
    fold_column: str | None = None
    time: str | None = None
    test: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        if sum(map(bool, (self.ranking, self.ranks, self.scores))) > 1:
            raise InputError("give only one of --ranking, --ranks and --scores")
        if sum(map(bool, (self.group, self.fold_column, self.time, self.test))) > 1:
            raise InputError("give only one of --group, --fold-column, --time and --test")
        if self.scores and not self.best:
            raise InputError("--scores needs a direction: add --best high or --best low")
        if self.best and not self.scores:
            raise InputError("--best is the direction of scores: name their columns with --scores")
        if self.label_column and not (self.ranks or self.scores):
            raise InputError("--label-column needs the column of values: add --scores or --ranks")
        if self.orderings and (self.ranking or self.scores or self.label_column):
            raise InputError("--orderings describes several columns: name them with --ranks")
        if self.letters and (self.ranks or self.scores):
            raise InputError("--letters describes a column such as a>bc: name it with --ranking")

    def open(self, path: Path) -> Sheet:
        """The rows of data in a file."""
        sheet = read_sheet(
            path, sheet=self.sheet, encoding=self.encoding, decimal=self.decimal, header=self.header
        )
        check_no_totals(sheet)
        return sheet


def _checked(option: str, value: object) -> object:
    if option in _SWITCHES:
        if isinstance(value, bool):
            return value
        raise InputError(f"{option} must be true or false, not {value!r}")
    if option == "join" and not isinstance(value, list | tuple):
        value = [value]
    if option in _LISTS and isinstance(value, list | tuple):
        return tuple(_word(option, item) for item in value)
    if option in _CHOICES:
        return match_name(_word(option, value), _CHOICES[option], f"value of --{option}")
    return _word(option, value)


def _word(option: str, value: object) -> str:
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | PathLike)
        or not str(value).strip()
    ):
        raise InputError(f"--{option.replace('_', '-')} needs a name, not {value!r}")
    return str(value)
