"""The options for reading a table. Each is a keyword in Python, a key in TOML and a flag."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import TypeAlias

from mlplr._names import match_name
from mlplr.errors import InputError

# A list, or one string with commas between the items. columns.py says how an item names columns.
Names: TypeAlias = str | Sequence[str]

NO_COUNTS = "none"  # the value of `--count` under which each row counts once
_LIST_OPTIONS = {
    "unranked",
    "missing",
    "id",
    "label_column",
    "join",
    "label_join",
    "pair",
    "ranks",
    "scores",
    "ignore",
    "keep",
    "text",
    "labels",
    "date_format",
}
_BOOLEAN_OPTIONS = {"orderings", "letters", "header", "skip_bad_rows", "shuffle"}
_CHOICES = {
    "best": ["high", "low"],
    "decimal": ["point", "comma"],
    "replicates": ["mean", "median", "best"],
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a table. An option that is None is inferred from the file.

    `load_dataset` describes each option.
    """

    ranking: str | None = None
    ranking_separator: str | None = None
    ranks: Names | None = None
    scores: Names | None = None
    best: str | None = None
    label_column: Names | None = None
    label_join: Sequence[str] | None = None
    replicates: str | None = None
    pair: Names | None = None
    winner: str | None = None
    count: str | None = None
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
    date_format: str | Sequence[str] | None = None
    group: str | None = None
    fold_column: str | None = None
    time: str | None = None
    test: str | None = None
    shuffle: bool | None = None
    hold_out_labels: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None:
                object.__setattr__(self, field.name, _validate(field.name, value))
        self._check_alternatives()
        self._check_target_options()
        self._check_duel_options()
        self._check_replicates()
        if self.header is not None and self.header_rows is not None:
            has_header_rows = self.header_rows > 0
            if self.header != has_header_rows:
                raise InputError(
                    "--header-rows says whether there is a header: leave out --header or "
                    "--no-header"
                )

    def _check_alternatives(self) -> None:
        """Refuse more than one way to name the target, or to split the rows."""
        if _n_given(self.ranking, self.ranks, self.scores, self.pair) > 1:
            raise InputError("give only one of --ranking, --ranks, --scores and --pair")
        row_splits = self.group, self.fold_column, self.time, self.test, self.shuffle
        if _n_given(*row_splits, self.hold_out_labels) > 1:
            raise InputError(
                "give only one of --group, --fold-column, --time, --test, --shuffle and "
                "--hold-out-labels"
            )

    def _check_target_options(self) -> None:
        """Refuse options that do not go with the chosen one of --ranking, --ranks and --scores."""
        has_ranks_or_scores = bool(self.ranks or self.scores)
        if isinstance(self.unlisted, float) and not self.scores:
            raise InputError(
                "--unlisted takes a number only with --scores: pass last or unobserved"
            )
        if self.scores and not self.best:
            raise InputError("--scores needs a direction: add --best high or --best low")
        if self.best and not self.scores:
            raise InputError("--best is the direction of scores: name their columns with --scores")
        if self.label_column and not has_ranks_or_scores:
            raise InputError("--label-column needs the column of values: add --scores or --ranks")
        if self.orderings and (self.ranking or self.scores or self.label_column):
            raise InputError("--orderings describes several columns: name them with --ranks")
        if (self.letters or self.ranking_separator) and has_ranks_or_scores:
            raise InputError(
                "--letters and --ranking-separator describe one column: name it with --ranking"
            )

    def _check_duel_options(self) -> None:
        if bool(self.pair) != bool(self.winner):
            raise InputError(
                "--pair names the two columns of labels, and --winner the column of the result: "
                "give both"
            )
        if not self.pair:
            return
        if self.unlisted == "last":
            raise InputError("a row of --pair says nothing of other labels: leave out --unlisted")
        if self.orderings or self.letters or self.ranking_separator:
            raise InputError(
                "--orderings, --letters and --ranking-separator do not apply to --pair: leave "
                "them out"
            )

    def _check_replicates(self) -> None:
        if not self.replicates:
            return
        if not self.label_column:
            raise InputError(
                "--replicates combines the rows of a long table: name the column of its labels "
                "with --label-column"
            )
        if not self.scores:
            raise InputError(
                "--replicates combines scores: to combine positions, name their column with "
                "--scores and add --best low"
            )


def _n_given(*values: object) -> int:
    return len([value for value in values if value])


def _validate(option: str, value: object) -> object:
    """Return an option's value in the form in which it is stored, or refuse it."""
    if option in _BOOLEAN_OPTIONS:
        if isinstance(value, bool):
            return value
        raise InputError(f"{option} must be true or false, not {value!r}")
    if option == "header_rows":
        if type(value) is int and value >= 0:  # `isinstance` would let True through.
            return value
        raise InputError(f"--header-rows must be a whole number from 0 up, not {value!r}")
    # Unlike other text, a separator may be a space. "=" is reserved for ties.
    if option == "ranking_separator" and isinstance(value, str) and value not in ("", "="):
        return value
    if option == "unlisted":
        return _parse_unlisted(_as_text(option, value))
    # A single path or format must not be split at its commas.
    if option in ("join", "label_join", "date_format") and not isinstance(value, list | tuple):
        value = [value]
    if option in _LIST_OPTIONS and isinstance(value, list | tuple):
        return tuple(_as_text(option, item) for item in value)
    if option in _CHOICES:
        return match_name(_as_text(option, value), _CHOICES[option], f"value of --{option}")
    return _as_text(option, value)


def _parse_unlisted(text: str) -> str | float:
    """Return the value of `--unlisted`: a finite score, "last" or "unobserved"."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isfinite(number):
        return number
    word = text.strip().casefold()
    if word in ("last", "unobserved"):
        return word
    raise InputError(f"--unlisted must be last, unobserved or a finite number, not {text!r}")


def _as_text(option: str, value: object) -> str:
    """Return a string, a number or a path as text that is not blank, and refuse anything else."""
    has_valid_type = isinstance(value, str | int | float | PathLike) and not isinstance(value, bool)
    if not has_valid_type or not str(value).strip():
        raise InputError(f"--{option.replace('_', '-')} needs a name, not {value!r}")
    return str(value)
