"""The flags that say how to read a user's file.

They reach a command as the dict `reading`, whose keys are the fields of `ReadOptions`. That class
checks their values.
"""

from typing import Any

import click

from mlplr.cli.option_dicts import Flags, option_dict, stacked


def _comma_list(metavar: str, help_text: str) -> dict[str, Any]:
    """Return the keywords of a flag that takes a comma list, and adds to it when repeated."""
    return {"metavar": metavar, "help": help_text, "multiple": True, "callback": _join_repeats}


def _join_repeats(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> str | None:
    return ",".join(values) if values else None


_TARGET_FLAGS: Flags = {
    "--scores": _comma_list(
        "COLUMNS",
        "Target columns that hold scores, one column for each label. Needs --best. COLUMNS is a "
        "comma list of names, globs and column numbers, such as 5-7 or last:3.",
    ),
    "--best": {
        "type": click.Choice(["high", "low"], case_sensitive=False),
        "help": "Whether a high or a low score ranks first.  [required with --scores]",
    },
    "--ranks": _comma_list(
        "COLUMNS",
        "Target columns that hold positions in the ranking, one column for each label."
        "  [default: columns named L1, L2, ...]",
    ),
    "--ranking": {
        "metavar": "COLUMN",
        "help": "Target column that holds rankings, written as a>b=c.  [default: detected]",
    },
    "--label-column": _comma_list(
        "COLUMNS",
        "Columns that name the label in a long table, which has a row for each id and label. If "
        "there are several, they are also label features.",
    ),
    "--pair": _comma_list(
        "A,B", "Two columns that name the labels which each row compares. Needs --winner."
    ),
    "--winner": {
        "metavar": "COLUMN",
        "help": "Column that says which label of --pair won: the label, the name of its column, "
        "or tie.  [required with --pair]",
    },
}

_TARGET_NOTATION_FLAGS: Flags = {
    "--unlisted": {
        "metavar": "last|unobserved|NUMBER",
        "help": "How to read a label that a row leaves out: as worse than all others, as "
        "unobserved, or as having this score, such as a timeout's cost."
        "  [default: unobserved, but required if a label is often left out]",
    },
    "--unranked": _comma_list(
        "VALUES", "Values in the target that mark a label as left out, such as 0."
    ),
    "--labels": {
        "metavar": "NAMES",
        "help": "Comma list of all the labels, in order. Any other label is refused. Put a name "
        "that holds a comma in double quotes.  [default: those in the file]",
    },
    "--orderings/--no-orderings": {
        "help": "Whether the --ranks columns list labels from best to worst, in place of each "
        "label's position.  [default: no-orderings]",
    },
    "--ranking-separator": {
        "metavar": "TEXT",
        "help": "Separator between the labels in the --ranking column.  [default: >]",
    },
    "--letters/--no-letters": {
        "help": "Whether the --ranking column writes tied one-letter labels together, so that a>bc "
        "means a>b=c.  [default: no-letters]",
    },
    "--count": {
        "metavar": "COLUMN|none",
        "help": "Column that says how many rows each one stands for, as in a tally of ballots."
        "  [default: an ARFF file's weights, which none ignores]",
    },
    "--replicates": {
        "type": click.Choice(["mean", "median", "best"], case_sensitive=False),
        "help": "How to combine the scores of a long table's rows that have the same id and label.",
    },
}

# A trained model has settled these, so `predict` does not take them.
_FEATURE_CHOICE_FLAGS: Flags = {
    "--ignore": _comma_list("COLUMNS", "Columns to leave out of the data."),
    "--keep": _comma_list(
        "COLUMNS",
        "Columns to use as features although they look like ids or outcomes. Or give a number, "
        "such as 9999, that is a real value and does not mark a missing one.",
    ),
    "--text": _comma_list(
        "COLUMNS",
        "Columns to read as categorical features, even if they look like numbers.",
    ),
}

_FEATURE_FLAGS: Flags = {
    "--id": _comma_list(
        "COLUMNS",
        "Column that identifies each row. If several columns do so together, they are also "
        "features.  [default: detected]",
    ),
    "--join": {
        "metavar": "FILE",
        "multiple": True,
        "help": "File of more features, matched on the columns that both files share, or else on "
        "the column that holds the ids. Repeat the flag for several.",
    },
    "--label-join": {
        "metavar": "FILE",
        "multiple": True,
        "help": "File of label features, matched on the label columns that it has, or else on the "
        "label's name. Repeat the flag for several.",
    },
    "--missing": _comma_list(
        "VALUES",
        "More values that mark a missing value of a feature, such as -99."
        "  [default: only empty cells, NA, ? and the like]",
    ),
}

_FILE_FORMAT_FLAGS: Flags = {
    "--sheet": {
        "metavar": "NAME",
        "help": "Sheet to read from a spreadsheet.  [default: the first with a table]",
    },
    "--encoding": {
        "metavar": "NAME",
        "help": "Text encoding of the file, such as cp1252 or utf-16.  [default: UTF-8]",
    },
    "--decimal": {
        "type": click.Choice(["point", "comma"], case_sensitive=False),
        "help": "Decimal mark of the file, which settles what 1,234 means.  [default: detected]",
    },
    "--header-rows": {
        "type": click.IntRange(0),
        "metavar": "N",
        "help": "Number of rows in the file's header.  [default: 1, if there is a header]",
    },
    "--date-format": {
        "metavar": "FORMAT",
        "multiple": True,
        "help": "How the file writes dates or durations, as in strptime, such as %d/%m/%Y or %M:%S."
        " Repeat the flag for several.  [default: detected]",
    },
}

# A table of methods' scores has a header, and is read whole: `stats` lacks these.
_ROW_FLAGS: Flags = {
    "--header/--no-header": {
        "help": "Whether the file's first row holds the column names.  [default: detected]",
    },
    "--skip-bad-rows": {
        "is_flag": True,
        "help": "Leave out the rows that cannot be read, and name them.",
    },
}

_SPLIT_HEADING = "How a file is split into folds (give at most one)"
_SPLIT_FLAGS: Flags = {
    "--group": {
        "metavar": "COLUMN",
        "help": "Keep the rows that share a value of this column in one fold."
        "  [default: detected, such as an id that recurs]",
    },
    "--shuffle": {
        "is_flag": True,
        "help": "Shuffle the rows into folds, even if they share a case or a time.",
    },
    "--time": {
        "metavar": "COLUMN",
        "help": "Column of times or dates. Each fold is trained on earlier rows only.",
    },
    "--fold-column": {
        "metavar": "COLUMN",
        "help": "Column that gives each row's fold.",
    },
    "--test": {
        "metavar": "FILE",
        "help": "File of test rows, read like the training file, to use in place of folds.",
    },
    "--hold-out-labels": {
        "metavar": "each|COLUMN",
        "help": "Hold out labels in place of rows, to estimate the score on labels that were never "
        "tried. Labels that share a value of this label feature stay in one fold.",
    },
}

_FEATURE_HEADING = "Features and ids in a file"
_FORMAT_HEADING = "File format"

# The flags for a dataset come in two parts, so that a command can list its own flags in between.
common_reading_options = stacked(
    option_dict("reading", "Target in a file", _TARGET_FLAGS),
    option_dict("reading", _FEATURE_HEADING, _FEATURE_FLAGS | _FEATURE_CHOICE_FLAGS),
)
other_reading_options = stacked(
    option_dict("reading", _SPLIT_HEADING, _SPLIT_FLAGS),
    option_dict("reading", "How the target is written", _TARGET_NOTATION_FLAGS),
    option_dict("reading", _FORMAT_HEADING, _FILE_FORMAT_FLAGS | _ROW_FLAGS),
)
reading_options = stacked(common_reading_options, other_reading_options)

# For `predict`, whose file has no target.
new_rows_options = stacked(
    option_dict("reading", _FEATURE_HEADING, _FEATURE_FLAGS),
    option_dict("reading", _FORMAT_HEADING, _FILE_FORMAT_FLAGS | _ROW_FLAGS),
)
# For `stats` and `report`, whose file is a table of methods' scores.
file_format_options = option_dict("reading", _FORMAT_HEADING, _FILE_FORMAT_FLAGS)
# For `study`, whose TOML file says how its datasets are read.
split_options = option_dict("split_flags", _SPLIT_HEADING, _SPLIT_FLAGS)


def extra_input_files(reading: dict[str, Any]) -> list[str]:
    """Return the files of `--join`, `--label-join` and `--test`, which no output may replace."""
    files = [*reading.get("join", ()), *reading.get("label_join", ())]
    if "test" in reading:
        files.append(reading["test"])
    return files
