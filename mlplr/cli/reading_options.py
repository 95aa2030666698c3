"""The flags that say how to read a user's file. `ReadOptions` checks their values."""

from typing import Any

import click

from mlplr.cli.options import Flags, gathered


def _columns(text: str) -> dict[str, Any]:
    """A repeated flag adds to its comma list."""
    joined = {"multiple": True, "callback": lambda _, __, lists: ",".join(lists) if lists else None}
    return {"metavar": "COLUMNS", "help": text, **joined}


def _choice(first: str, second: str, text: str) -> dict[str, Any]:
    return {"type": click.Choice([first, second], case_sensitive=False), "help": text}


_TARGET_FLAGS: Flags = {
    "--ranking": {"metavar": "COLUMN", "help": "The column of rankings, written as a>b=c."},
    "--ranking-separator": {"metavar": "TEXT", "help": "What stands there in place of >."},
    "--ranks": _columns(
        "The columns of positions, one for each label. COLUMNS is a comma list of names, globs "
        "and numbers, such as 5-7 or last:3."
    ),
    "--scores": _columns("The columns of scores, one for each label. Needs --best."),
    "--best": _choice("high", "low", "Which scores rank first."),
    "--label-column": _columns(
        "In a table with a row for each id and label, the column or columns that name the label."
    ),
    "--labels": {"metavar": "NAMES", "help": "All the labels, in order. Any other is refused."},
    "--orderings/--no-orderings": {"help": "The --ranks columns list labels, from best to worst."},
    "--unlisted": {
        "metavar": "last|unobserved|NUMBER",
        "help": "What it means that a row leaves a label out: it is worse than all others, it was "
        "not observed, or its score is this number, such as a timeout's cost.",
    },
    "--unranked": _columns("In the target, these mean not ranked.") | {"metavar": "VALUES"},
    "--letters/--no-letters": {"help": "Tied one-letter labels are run together, as in a>bc."},
    "--ignore": _columns("Columns to leave out."),
    "--keep": _columns(
        "Columns that are features, though they look like ids or outcomes. A number that is no "
        "column, such as 9999, is a real value and does not mark a missing one."
    ),
    "--text": _columns("Attributes that are categories, even if they look like numbers."),
}
_SHEET_FLAGS: Flags = {
    "--id": _columns("The column that names each row. Several together are attributes too."),
    "--join": {
        "metavar": "FILE",
        "multiple": True,
        "help": "More attributes, matched on the columns that both files share, or on the id.",
    },
    "--header/--no-header": {"help": "Whether the first row holds the columns' names."},
    "--missing": _columns("In the attributes, these are gaps.") | {"metavar": "VALUES"},
    "--skip-bad-rows": {"is_flag": True, "help": "Leave out unreadable rows, and name them."},
}
_FILE_FLAGS: Flags = {
    "--header-rows": {"type": click.IntRange(0), "metavar": "N", "help": "The header has N rows."},
    "--sheet": {"metavar": "NAME", "help": "The sheet of a spreadsheet.  [default: the first]"},
    "--encoding": {"metavar": "NAME", "help": "Such as cp1252 or utf-16.  [default: UTF-8]"},
    "--decimal": _choice("point", "comma", "The decimal mark, which settles what 1,234 means."),
}

_SPLIT_FLAGS: Flags = {
    "--group": {"metavar": "COLUMN", "help": "Rows that share a value stay in one fold."},
    "--fold-column": {"metavar": "COLUMN", "help": "The file's own folds."},
    "--time": {"metavar": "COLUMN", "help": "Train each fold on earlier rows only."},
    "--test": {"metavar": "FILE", "help": "Test on this file's rows, read in the same way."},
    "--shuffle": {"is_flag": True, "help": "Shuffle the rows into folds, whatever they share."},
}

reading_options = gathered("reading", _TARGET_FLAGS | _SHEET_FLAGS | _FILE_FLAGS | _SPLIT_FLAGS)
split_options = gathered("split", _SPLIT_FLAGS)
# Only the flags that apply to a file without a target.
sheet_options = gathered("reading", _SHEET_FLAGS | _FILE_FLAGS)
# Only those that apply to a table of scores.
file_options = gathered("reading", _FILE_FLAGS)


def further_inputs(reading: dict[str, Any]) -> list[str]:
    """The files that these flags name, which no output may replace."""
    return [*reading.get("join", ()), *([reading["test"]] if "test" in reading else [])]
