"""What the labels are called, where each has a column."""

import re

from mlplr.datasets.from_table.columns import fold, items
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.tables import Sheet


def column_labels(sheet: Sheet, columns: list[int], options: ReadOptions) -> list[str]:
    if not sheet.has_header:
        return [f"L{label + 1}" for label in range(len(columns))]
    names = [sheet.names[column] for column in columns]
    if "" in names:
        raise InputError(f"{sheet.place(column=columns[names.index('')])} needs its label's name")
    # Of several rows of header, the lowest that tells the columns apart by more than a number.
    headings = [sheet.headings[column] for column in columns if sheet.headings]
    for row in reversed(list(zip(*headings, strict=False))):
        if all(row) and len({re.sub(r"\d+", "", cell) for cell in row}) == len(row):
            return _items(list(row)) or list(row)
    return (_items(names) if options.ranks else []) or _without_glob(names, options)


def _items(names: list[str]) -> list[str]:
    """The items of one question, from `Order these [Tea]` or `Order these - Tea`."""
    for pattern in (r"(.*?) ?\[(.+)\]", r"(.+) - (.+)", r"(.+?) - (.+)"):
        found = [parts for name in names if (parts := re.fullmatch(pattern, name))]
        if len({parts[1] for parts in found}) == 1 and len({p[2] for p in found}) == len(names):
            return [parts[2].strip() for parts in found]
    return []


def _without_glob(names: list[str], options: ReadOptions) -> list[str]:
    """Less the whole words that one glob spells out: `yield *`, not `L*`."""
    globs = items(options.scores or options.ranks)
    if len(globs) != 1 or globs[0].count("*") != 1:
        return names
    before, after = (
        r"[\s_]+".join(map(re.escape, fold(part).strip(" :.-").split()))
        for part in globs[0].split("*")
    )
    gap = r"(?:[\s_:]+|[.-])"
    pattern = (before and before + gap) + "(.+?)" + (after and gap + after)
    short = [found[1] for name in names if (found := re.fullmatch(pattern, name, re.IGNORECASE))]
    return short if len(set(short)) == len(names) else names
