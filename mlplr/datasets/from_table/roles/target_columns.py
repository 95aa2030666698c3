"""Find the target's columns and how they are written, from the options or from the file itself."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Literal

import numpy as np

from mlplr.datasets.from_table.bracketed_lists import are_lists
from mlplr.datasets.from_table.cleaning.ordinals import holds_ordinals
from mlplr.datasets.from_table.columns import (
    as_flag_value,
    n_visible_columns,
    normalize_name,
    quoted_names,
    select_columns,
    select_one_column,
)
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.free_text import holds_number_lists
from mlplr.datasets.from_table.roles.winners import suggest_duel_flags
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.questions import ask

# How a table writes its target. Each example says that c is best, then a, then b.
#   ranking     one column of text                     c>a>b
#   positions   a column for each label                2,3,1
#   ordering    a column for each position             c,a,b
#   scores      a column for each label                40,12,85
#   duel        two labels and the winner              a,c,c in one row, and a,b,a in another
# A long table, with one row for each sample and label, has its positions or scores in one column.
Coding = Literal["ranking", "positions", "ordering", "scores", "duel"]

MIN_COLUMNS_WITH_PREFIX = 3  # This many names with the same first word suggest a target.
_SINGLE_GREATER_SIGN = re.compile(r"[^>]>[^>]")
_KEBI_LABEL_NAME = re.compile(r"[Ll] ?\d+")  # The KEBI benchmark files name their labels L1, L2...
_FIRST_WORD = re.compile(r"\w+?[ _]")  # with the space or underscore after it
_POSITION_NAME = re.compile(
    r"\b(first|second|third|1st|2nd|3rd)( (choice|place|pick|preference|best))?$"  # first choice
    r"|\b(choice|place|pick|pref|preference|top|order) ?\d+$"  # pick 2
    r"|\b(rank|pos|position) ?\d+[\])]?$"  # Order these [Rank 1]
    r"|\[\d+\]$"  # Q3[1]
)


def find_target_columns(
    sheet: Sheet, options: ReadOptions, taken: Collection[int]
) -> tuple[Coding, list[int]]:
    """Return the target's coding and columns, where `--ranking` is not given.

    `taken` holds the columns that have another role.
    """
    if options.pair:
        return "duel", _select_duel_columns(sheet, options, taken)
    if options.scores:
        return "scores", select_columns(sheet, options.scores, "--scores", taken)
    if options.ranks:
        columns = select_columns(sheet, options.ranks, "--ranks", taken)
        _check_not_duels(sheet, columns, taken)
    else:
        unassigned = [column for column in range(len(sheet.names)) if column not in taken]
        ranking = _detect_ranking_column(sheet, unassigned, options.ranking_separator)
        if ranking is not None:
            if options.orderings:
                raise InputError(f"{sheet.path}: name the columns of the orderings with --ranks")
            return "ranking", [ranking]
        columns = _detect_position_columns(sheet, unassigned)

    if options.orderings is None and _may_be_orderings(sheet, columns):
        _ask_if_orderings(sheet, columns)
        return "ordering", columns
    return "ordering" if options.orderings else "positions", columns


def holds_rankings(sheet: Sheet, column: int, separator: str | None = None) -> bool:
    """Return whether most of a column's distinct cells are rankings such as a>b.

    Neither a bound such as >100 nor a chemical reaction such as A>>B is one.
    """
    cells = sheet.sample_values(column)
    if separator:
        cells = [cell.replace(separator, ">") for cell in cells]
    rankings = {cell for cell in cells if _SINGLE_GREATER_SIGN.search(cell) and "<" not in cell}
    labels = {label.strip() for ranking in rankings for label in re.split("[>=]", ranking)}
    # A cell that is just one of those labels counts too, as a top-1 list.
    single_labels = labels.intersection(cells)
    return len(rankings | single_labels) > len(cells) / 2


def _select_duel_columns(sheet: Sheet, options: ReadOptions, taken: Collection[int]) -> list[int]:
    """Return the two columns of `--pair`, and then that of `--winner`, which may be one of them."""
    pair = select_columns(sheet, options.pair, "--pair", taken)
    if len(pair) != 2:
        names = quoted_names(sheet, pair)
        raise InputError(f"{sheet.path}: --pair names {names}: name exactly two columns")
    winner = select_one_column(sheet, options.winner, "--winner", taken)
    assert winner is not None
    return [*pair, winner]


def _check_not_duels(sheet: Sheet, columns: list[int], taken: Collection[int]) -> None:
    """Refuse two columns of labels as `--ranks`, if another column says that the second may win."""
    n_columns = n_visible_columns(sheet)  # The first cells of a joined column are of other rows.
    if len(columns) != 2 or max(columns) >= n_columns or any(map(sheet.is_numeric, columns)):
        return
    others = [column for column in range(n_columns) if column not in {*taken, *columns}]
    duel_flags = suggest_duel_flags(sheet, columns, others)
    if duel_flags:
        raise InputError(
            f"{sheet.path} seems to name two labels and a winner in each row: pass {duel_flags} in "
            "place of --ranks or, if that column is not the winner, pass it to --ignore or --keep"
        )


def _detect_ranking_column(
    sheet: Sheet, unassigned: list[int], separator: str | None
) -> int | None:
    """Return the column of rankings: by the file's declaration, by its name, or by its cells."""
    columns = [column for column in unassigned if column in sheet.declared.rankings]
    if not columns:
        by_name = [column for column in unassigned if sheet.names[column].casefold() == "ranking"]
        columns = [column for column in by_name if not sheet.is_numeric(column)]
    if not columns:
        columns = [column for column in unassigned if holds_rankings(sheet, column, separator)]
    if len(columns) > 1:
        names = quoted_names(sheet, columns)
        raise InputError(f"{sheet.path} has rankings in {names}: choose one with --ranking")
    return columns[0] if columns else None


def _detect_position_columns(sheet: Sheet, unassigned: list[int]) -> list[int]:
    """Return the columns of positions in scikit-lr's format or KEBI's, and refuse other files."""
    if sheet.declared_shape:  # In scikit-lr's files, the features come first.
        return [column for column in unassigned if column >= sheet.declared_shape.n_features]
    columns = [column for column in unassigned if _KEBI_LABEL_NAME.fullmatch(sheet.names[column])]
    if len(columns) > 1:
        return columns
    # A list is not taken for a ranking unasked, since it may be tags, or the order of display.
    cures = [
        f"if {sheet.names[column]!r} lists the labels from best to worst, pass "
        f"--ranking {as_flag_value(sheet, [column])}"
        for column in unassigned
        if _may_list_labels(sheet, column)
    ]
    cures.append(_suggest_target_flags(sheet))
    raise InputError(f"{sheet.path} has no column of rankings such as a>b>c: {'; or '.join(cures)}")


def _may_list_labels(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds lists, other than lists of fractions such as embeddings."""
    cells = sheet.head(column)
    has_fractions = holds_number_lists(sheet, column) and any("." in cell for cell in cells)
    return are_lists(cells, None) and not has_fractions


def _may_be_orderings(sheet: Sheet, columns: list[int]) -> bool:
    """Return whether the columns are named like positions (`first choice`) rather than labels.

    The numbers cannot tell: 2,3,1 is either three positions or three labels.
    """
    names = [normalize_name(sheet.names[column]) for column in columns]
    position_names = [name for name in names if _POSITION_NAME.search(name)]
    if len(position_names) < 2:
        return False
    # An ordering has neither ties nor cells such as `2nd choice`.
    for row in zip(*(sheet.head(column) for column in columns), strict=True):
        listed = [cell for cell in row if cell != "0" and not is_missing(cell)]  # 0 may be padding.
        if len(set(listed)) < len(listed):
            return False
    return not holds_ordinals(sheet, columns)


def _ask_if_orderings(sheet: Sheet, columns: list[int]) -> None:
    names = quoted_names(sheet, columns, limit=3)
    answers = {
        "--orderings": "if each holds the label in that place",
        "--no-orderings": "if each is a label, and holds its position",
    }
    ask(sheet.place(), f"the columns {names} are named like places, not labels", answers)


def _suggest_target_flags(sheet: Sheet) -> str:
    """Return advice on the flags that name a target, filled in where the file suggests how."""
    n_last = _n_trailing_position_columns(sheet)
    if n_last:
        return (
            f"if its last {n_last} columns are each label's position, pass --ranks last:{n_last}; "
            "if they list the labels from best to worst, add --orderings; for scores use --scores"
        )
    glob = "COLUMNS"
    prefix = _commonest_first_word(sheet.names)
    if prefix:
        glob = f'"{prefix}*"'
        columns = [column for column, name in enumerate(sheet.names) if name.startswith(prefix)]
        if holds_ordinals(sheet, columns):
            return f"if {glob} hold each label's place, pass --ranks {glob}"
        if not sheet.is_numeric(columns[0]):
            return f"if {glob} list the labels from best to worst, pass --ranks {glob} --orderings"
    return (
        f"name the target with --scores {glob} --best high|low, --ranks COLUMNS or --ranking "
        "COLUMN; add --ranking-separator if the labels are not separated by >, and "
        "--label-column COLUMN if each label has a row of its own; if each row compares two "
        "labels, pass --pair A,B --winner COLUMN"
    )


def _commonest_first_word(names: list[str]) -> str | None:
    """Return the word that most names start with, such as "yield ", or None if too few do."""
    matches = [_FIRST_WORD.match(name) for name in names]
    counts = Counter(match[0] for match in matches if match)
    if not counts:
        return None
    [(word, count)] = counts.most_common(1)
    return word if count >= MIN_COLUMNS_WITH_PREFIX else None


def _n_trailing_position_columns(sheet: Sheet) -> int:
    """Return k if the last k columns hold 1 to k, or 0 to k-1, in the first rows. Else return 0."""
    trailing: list[list[str]] = []
    for column in reversed(range(n_visible_columns(sheet))):
        cells = sheet.head(column)
        if not all(cell.isdecimal() for cell in cells):
            break
        trailing.append(cells)
        ascending = np.sort(np.array(trailing, dtype=float), axis=0)  # (k, n_first_rows)
        starts_at_0_or_1 = (ascending[0] <= 1).all()
        is_consecutive = (np.diff(ascending, axis=0) == 1).all()
        if len(trailing) > 1 and starts_at_0_or_1 and is_consecutive:
            return len(trailing)
    return 0
