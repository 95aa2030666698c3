"""Find the columns that a user names: by name, by glob, or by number as in 5, 5-7 or last:3."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from shlex import quote
from unicodedata import normalize

from mlplr._names import format_names, split_quoted
from mlplr.datasets.from_table.options import Names
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.io.tables.arff import WEIGHT_COLUMN

_NUMBER_OR_RANGE = re.compile(r"(?P<first>\d{1,6})(?:-(?P<last>\d{1,6}))?")  # 5 or 5-7
_LAST_COLUMNS = re.compile(r"last:(?P<count>\d{1,6})")  # last:3


def normalize_name(name: str) -> str:
    """Return a name in lower case, with one space for each run of spaces and underscores."""
    return re.sub(r"[\s_]+", " ", normalize("NFC", name)).casefold()


def as_list(names: Names | None) -> list[str]:
    """Return the non-blank items of a list, or of a comma-separated string.

    As in CSV, an item that holds a comma stands in double quotes.
    """
    if names is None:
        return []
    if isinstance(names, str):
        names = split_quoted(names)
    return [item.strip() for item in names if item.strip()]


def find_column(sheet: Sheet, name: str) -> int | None:
    """Return the column with this name, or None.

    Letter case, spaces and underscores are ignored unless a column has the exact name.
    """
    if name in sheet.names:
        return sheet.names.index(name)
    wanted = _without_spaces(name)
    matches = [
        column for column, other in enumerate(sheet.names) if _without_spaces(other) == wanted
    ]
    if len(matches) > 1:
        candidates = quoted_names(sheet, matches)
        raise InputError(f"{sheet.path}: {name!r} could be any of {candidates}: spell it exactly")
    return matches[0] if matches else None


def find_weight_column(sheet: Sheet) -> int | None:
    """Return the column that holds the sample weights of an ARFF file, if it has any."""
    column = sheet.n_file_columns - 1
    is_weight = sheet.names[column] == WEIGHT_COLUMN and column in sheet.declared.numeric
    return column if is_weight else None


def without_weights(sheet: Sheet) -> Sheet:
    """Return the sheet without the sample weights of an ARFF file."""
    column = find_weight_column(sheet)
    return sheet if column is None else sheet.select_columns(range(column))


def n_visible_columns(sheet: Sheet) -> int:
    """Return how many columns the user sees in the file: neither joined ones nor ARFF's weights."""
    has_weights = find_weight_column(sheet) is not None
    return sheet.n_file_columns - 1 if has_weights else sheet.n_file_columns


def select_columns(
    sheet: Sheet, names: Names | None, flag: str, taken: Collection[int] = ()
) -> list[int]:
    """Return the columns that the value of `flag` names, in the order given.

    `taken` holds the columns that other flags name. A glob skips them, and naming one is an error.
    """
    # The name of one column may contain a comma.
    is_one_name = isinstance(names, str) and find_column(sheet, names) is not None
    items = [str(names)] if is_one_name else as_list(names)
    selected: list[int] = []
    for item in items:
        named_column = find_column(sheet, item)
        matches = _match_numbers(sheet, item) if named_column is None else [named_column]
        for column in matches:
            if column in taken:
                place = sheet.place(column=column)
                raise InputError(f"{place} is named by {flag} and by another option: choose one")
        if not matches:
            matches = [column for column in _match_glob(sheet, item) if column not in taken]
        if not matches:
            hint = missing_column_hint(sheet, item)
            raise InputError(f"{sheet.path} has no column {item!r} for {flag}: {hint}")
        selected += matches
    return list(dict.fromkeys(selected))


def select_one_column(
    sheet: Sheet, name: str | None, flag: str, taken: Collection[int] = ()
) -> int | None:
    """Return the one column that the value of `flag` names, or None if the flag is not given."""
    columns = select_columns(sheet, name, flag, taken)
    if len(columns) > 1:
        raise InputError(f"{flag} takes one column, but {name!r} is {len(columns)} of {sheet.path}")
    return columns[0] if columns else None


def as_flag_value(sheet: Sheet, columns: Collection[int]) -> str:
    """Return a flag's value for these columns: their shell-quoted names, or else their numbers."""
    names = [sheet.names[column] for column in columns]
    has_comma = any("," in name for name in names)
    if all(names) and (len(names) == 1 or not has_comma):
        return quote(",".join(names))
    return ",".join(str(column + 1) for column in columns)


def quoted_names(sheet: Sheet, columns: Iterable[int], limit: int = 8) -> str:
    """List columns for a message, as in "'a', 'b' and 3 more". One without a name is its number."""
    return format_names((repr(sheet.names[column] or column + 1) for column in columns), limit)


def missing_column_hint(sheet: Sheet, name: str) -> str:
    """Return advice for a user who gave a `name` that no column has."""
    if not sheet.has_header:
        return (
            f"it seems to have no header (--header overrules), so its columns are A1 to "
            f"A{len(sheet.names)}"
        )
    similar = get_close_matches(name, sheet.names, n=1)
    if similar:
        return f"did you mean {similar[0]!r}?"
    return f"its columns are {format_names(sheet.names)}"


def _without_spaces(name: str) -> str:
    return normalize_name(name).replace(" ", "")


def _match_numbers(sheet: Sheet, item: str) -> list[int]:
    """Return the columns that `5`, `5-7` or `last:3` names. Users count columns from 1."""
    n_columns = n_visible_columns(sheet)
    span = _NUMBER_OR_RANGE.fullmatch(item)
    tail = _LAST_COLUMNS.fullmatch(item)
    if span:
        if span["first"] in sheet.names or span["last"] in sheet.names:
            raise InputError(
                f"{sheet.path}: {item!r} could mean columns by name or by number: list their names"
            )
        first = int(span["first"])
        last = int(span["last"] or span["first"])
    elif tail:
        first = n_columns + 1 - int(tail["count"])
        last = n_columns
    else:
        return []
    if first < 1 or last > n_columns:
        return []
    return list(range(first - 1, last))


def _match_glob(sheet: Sheet, item: str) -> list[int]:
    """Return the columns whose name matches a glob.

    Failing that, in a header of several rows, return the columns below any cell that matches.
    """
    glob = normalize_name(item)
    # Survey tools put brackets into names, so try them literally first: "[[]" matches "[".
    with_literal_brackets = glob.replace("[", "[[]")
    for pattern in (with_literal_brackets, glob):
        matches = [
            column
            for column, name in enumerate(sheet.names)
            if fnmatchcase(normalize_name(name), pattern)
        ]
        if matches:
            return matches
    return [
        column
        for column, headings in enumerate(sheet.headings)
        if any(fnmatchcase(normalize_name(heading), glob) for heading in headings)
    ]
