"""Which columns hold the target: as the options say, or as the file itself does."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlplr.datasets.from_table.columns import items, named, select, select_one
from mlplr.datasets.from_table.combining import with_key
from mlplr.datasets.from_table.keys import with_one_spelling
from mlplr.datasets.from_table.long import Cases
from mlplr.datasets.from_table.marks import names_places
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.positions import ask_if_orderings
from mlplr.datasets.from_table.split_column import find_split_column
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import to_number

Coding = Literal["ranking", "positions", "ordering", "scores"]


@dataclass(frozen=True)
class Layout:
    """The columns whose roles are settled before their values are read."""

    coding: Coding
    target: list[int]
    label: int | None  # in a long table, the column that names each row's label
    label_parts: list[int]
    id: int | None
    id_parts: list[int]
    split: int | None  # the column of groups, folds or times, which may also be the id
    ignored: list[int]
    kept: list[int]
    text: list[int]
    real_values: set[float]  # numbers that --keep says are no marks for a missing value

    def others(self, sheet: Sheet) -> list[int]:
        """The columns that may be attributes."""
        taken = {*self.target, self.label, *self.label_parts, self.id, self.split, *self.ignored}
        return [column for column in range(len(sheet.names)) if column not in taken]

    def cases(self, sheet: Sheet) -> Cases | None:
        """How the rows of a long table belong together."""
        return None if self.label is None or self.id is None else Cases.of(sheet, self.id)

    def ids(self, sheet: Sheet) -> list[str] | None:
        if cases := self.cases(sheet):
            return cases.ids
        return None if self.id is None else list(sheet.text(self.id))


def find_layout(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, Layout]:
    """The sheet gains a column for each key that is made of several."""
    ranking = select_one(sheet, options.ranking, "--ranking")
    labels = select(sheet, options.label_column, "--label-column")
    taken = {*labels} if ranking is None else {ranking}
    ids = select(sheet, options.id, "--id", taken)
    split = find_split_column(sheet, options, taken)
    # The parts of an id are attributes too, and other options may speak of them.
    taken.update(ids if len(ids) == 1 else [], [] if split is None else [split])
    real_values = _real_values(sheet, options)
    keep = [item for item in items(options.keep) if item not in real_values]
    kept = select(sheet, keep if real_values else options.keep, "--keep", taken)
    ignored = select(sheet, options.ignore, "--ignore", {*taken, *kept})
    taken.update(kept, ignored, ids)
    coding: Coding
    if ranking is not None:
        coding, target = "ranking", [ranking]
    elif options.scores:
        coding, target = "scores", select(sheet, options.scores, "--scores", taken)
    elif options.ranks:
        coding, target = "positions", select(sheet, options.ranks, "--ranks", taken)
    else:
        free = [column for column in range(len(sheet.names)) if column not in taken]
        coding, target = _self_described(sheet, free, options.ranking_separator)
    if options.orderings:
        if coding != "positions":
            raise InputError(f"{sheet.path}: name the columns of the orderings with --ranks")
        coding = "ordering"
    elif options.orderings is None and coding == "positions" and ask_if_orderings(sheet, target):
        coding = "ordering"
    if coding != "ranking":
        _check_width(sheet, target, is_long=bool(labels))
    text = select(sheet, options.text, "--text", {*target, *ignored})
    sheet, label = with_key(sheet, labels) if labels else (sheet, None)
    if labels or len(ids) > 1:
        sheet = with_one_spelling(sheet, set(ids) - set(text))
    sheet, id_column = with_key(sheet, ids) if ids else (sheet, None)
    kept += ids if len(ids) > 1 else []
    roles = target, label, labels, id_column, ids, split, ignored, kept, text
    return sheet, Layout(coding, *roles, set(real_values.values()))


def _real_values(sheet: Sheet, options: ReadOptions) -> dict[str, float]:
    """Return the items of `--keep` that are numbers and name no column, with their values."""
    found = {}
    for item in items(options.keep):
        number = to_number(item, ".")
        is_column_number = item.isdecimal() and 0 < int(item) <= sheet.own_width
        if number is not None and not (is_missing(item) or is_column_number):
            found[item] = number
    return {item: number for item, number in found.items() if named(sheet, item) is None}


def holds_rankings(sheet: Sheet, column: int, separator: str | None = None) -> bool:
    """Whether a column has mostly cells such as a>b. Neither >100 nor a reaction's A>>B is one."""
    if sheet.is_plain(column):
        return False
    words = [word for word in sheet.distinct(column)[1][:100] if not is_missing(word)]
    words = [word.replace(separator, ">") for word in words] if separator else words
    rankings = [word for word in words if re.search(r"[^>]>[^>]", word) and "<" not in word]
    names = {name.strip() for word in rankings for name in re.split("[>=]", word)}
    # A list of the top labels may have just one.
    fitting = {*rankings, *names.intersection(words)}
    return bool(rankings) and 2 * len(fitting) > len(words)


def _self_described(
    sheet: Sheet, free: list[int], separator: str | None
) -> tuple[Coding, list[int]]:
    called = [column for column in free if sheet.names[column].casefold() == "ranking"]
    rankings = (
        [column for column in free if column in sheet.declared.rankings]
        or [column for column in called if not sheet.is_numeric(column)]
        or [column for column in free if holds_rankings(sheet, column, separator)]
    )
    if len(rankings) > 1:
        names = format_names(repr(sheet.names[column]) for column in rankings)
        raise InputError(f"{sheet.path} has rankings in {names}: choose one with --ranking")
    if rankings:
        return "ranking", rankings
    if sheet.counts:
        return "positions", [column for column in free if column >= sheet.counts.attributes]
    kebi = [column for column in free if re.fullmatch(r"[Ll] ?\d+", sheet.names[column])]
    if len(kebi) > 1:
        return "positions", kebi
    raise InputError(f"{sheet.path} has no column of rankings such as a>b>c: {_advice(sheet)}")


def _advice(sheet: Sheet) -> str:
    """The flags that name a target, filled in where the file suggests how."""
    if count := _trailing_positions(sheet):
        return (
            f"if its last {count} columns are each label's position, pass --ranks last:{count}; "
            "if they list the labels from best to worst, add --orderings; for scores use --scores"
        )
    stems = Counter(word[0] for name in sheet.names if (word := re.match(r"\w+?[ _]", name)))
    stem, count = stems.most_common(1)[0] if stems else ("", 0)
    columns = f'"{stem}*"' if count > 2 else "COLUMNS"
    alike = [column for column, name in enumerate(sheet.names) if name.startswith(stem)]
    if count > 2 and names_places(sheet, alike):
        return f"if {columns} hold each label's place, pass --ranks {columns}"
    if count > 2 and not sheet.is_numeric(alike[0]):
        return (
            f"if {columns} list the labels from best to worst, pass --ranks {columns} --orderings"
        )
    return (
        f"name the target with --scores {columns} --best high|low, --ranks COLUMNS or --ranking "
        "COLUMN; add --ranking-separator if another sign than > parts the labels, and "
        "--label-column COLUMN if each label has a row of its own"
    )


def _trailing_positions(sheet: Sheet) -> int:
    """How many of the last columns hold 1 to k in every row, or 0 if none do."""
    last: list[list[str]] = []
    for column in reversed(range(len(sheet.names))):
        if not all(cell.isdecimal() for cell in sheet.head(column)):
            break
        last.append(sheet.head(column))
        ordered = np.sort(np.array(last, dtype=float), axis=0)
        if len(last) > 1 and (ordered[0] <= 1).all() and (np.diff(ordered, axis=0) == 1).all():
            return len(last)
    return 0


def _check_width(sheet: Sheet, target: list[int], *, is_long: bool) -> None:
    if is_long and len(target) != 1:
        raise InputError(f"{sheet.path}: with --label-column, name just one column of values")
    if not is_long and len(target) < 2:
        raise InputError(
            f"{sheet.path}: one column is one label, and a ranking needs two: name a column for "
            "each label, or add --label-column COLUMN if each label has a row of its own"
        )
