"""From what a user calls columns to their indices: names, globs, 5, 5-7 or last:3."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase
from shlex import quote
from unicodedata import normalize

from mlplr.datasets.from_table.options import Names
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet


def fold(name: str) -> str:
    """A name without regard to letter case, or to how its words are set apart."""
    return re.sub(r"[\s_]+", " ", normalize("NFC", name)).casefold()


def items(names: Names | None) -> list[str]:
    words = names.split(",") if isinstance(names, str) else names or []
    return [word.strip() for word in words if word.strip()]


def named(sheet: Sheet, name: str) -> int | None:
    """The column of this name, or else the only one that is spelt much the same."""
    if name in sheet.names:
        return sheet.names.index(name)
    wanted = fold(name).replace(" ", "")
    found = [c for c, other in enumerate(sheet.names) if fold(other).replace(" ", "") == wanted]
    if len(found) > 1:
        alike = format_names(repr(sheet.names[column]) for column in found)
        raise InputError(f"{sheet.path}: {name!r} could be any of {alike}: spell it exactly")
    return found[0] if found else None


def select(sheet: Sheet, names: Names | None, flag: str, taken: Collection[int] = ()) -> list[int]:
    """The columns in the order given. Globs pass over those that are `taken`; names may not."""
    whole = isinstance(names, str) and named(sheet, names) is not None
    chosen: list[int] = []
    for item in [str(names)] if whole else items(names):
        column = named(sheet, item)
        found = _numbered(sheet, item) if column is None else [column]
        if clash := [column for column in found if column in taken]:
            place = sheet.place(column=clash[0])
            raise InputError(f"{place} is named by {flag} and by another option: choose one")
        found = found or [column for column in _globbed(sheet, item) if column not in taken]
        if not found:
            raise InputError(f"{sheet.path} has no column {item!r} for {flag}: {hint(sheet, item)}")
        chosen += found
    return list(dict.fromkeys(chosen))


def select_one(
    sheet: Sheet, name: str | None, flag: str, taken: Collection[int] = ()
) -> int | None:
    found = select(sheet, name, flag, taken)
    if len(found) > 1:
        raise InputError(f"{flag} takes one column, but {name!r} is {len(found)} of {sheet.path}")
    return found[0] if found else None


def argument(sheet: Sheet, columns: Collection[int]) -> str:
    """Return these columns as the value of a flag, ready to be pasted into a shell."""
    names = [sheet.names[column] for column in columns]
    if all(names) and (len(names) == 1 or not any("," in name for name in names)):
        return quote(",".join(names))
    return ",".join(str(column + 1) for column in columns)


def hint(sheet: Sheet, name: str) -> str:
    """What to tell someone who looked for a column in vain."""
    if not sheet.has_header:
        return (
            f"it seems to have no header (--header overrules), so its columns are A1 to "
            f"A{len(sheet.names)}"
        )
    if close := get_close_matches(name, sheet.names, n=1):
        return f"did you mean {close[0]!r}?"
    return f"its columns are {format_names(sheet.names)}"


def _numbered(sheet: Sheet, item: str) -> list[int]:
    width = sheet.own_width
    if span := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", item):
        first, last = int(span[1]), int(span[2] or span[1])
        if span[1] in sheet.names or span[2] in sheet.names:
            raise InputError(
                f"{sheet.path}: {item!r} could mean columns by name or by number: list their names"
            )
    elif span := re.fullmatch(r"last:(\d{1,6})", item):
        first, last = width + 1 - int(span[1]), width
    else:
        return []
    return list(range(first - 1, last)) if first >= 1 and last <= width else []


def _globbed(sheet: Sheet, item: str) -> list[int]:
    # Survey tools put brackets into names, so they are first taken literally.
    for pattern in (fold(item).replace("[", "[[]"), fold(item)):
        if found := [c for c, name in enumerate(sheet.names) if fnmatchcase(fold(name), pattern)]:
            return found
    below = enumerate(sheet.headings)
    return [c for c, parts in below if any(fnmatchcase(fold(p), fold(item)) for p in parts)]
