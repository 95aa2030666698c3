"""Choose the id column, and the columns that are automatically left out of the features."""

import logging

from mlplr._names import format_names
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.free_text import holds_free_text, holds_number_lists
from mlplr.datasets.from_table.roles.ids import find_long_table_id, identifies_rows
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.from_table.roles.target_columns import holds_rankings
from mlplr.io.tables import Sheet

logger = logging.getLogger(__name__)

# The reasons for which a column is not a feature. `inspect` shows them in the column's role.
IDENTIFIES_ROWS = "identifies rows"
HOLDS_RANKINGS = "holds rankings"
REPEATS_TARGET = "repeats the target"


def find_id_and_left_out(
    sheet: Sheet, layout: Layout, options: ReadOptions
) -> tuple[int | None, dict[int, str]]:
    """Return the id column, and a mapping from each column that is left out to the reason."""
    confirmed = {*layout.kept, *layout.text}
    candidates = [column for column in layout.candidate_features(sheet) if column not in confirmed]
    left_out = {}
    for column in candidates:
        if column in sheet.declared.rankings or holds_rankings(sheet, column):
            left_out[column] = HOLDS_RANKINGS
    id_like = [
        column for column in candidates if column not in left_out and identifies_rows(sheet, column)
    ]
    left_out |= dict.fromkeys(id_like, IDENTIFIES_ROWS)
    _log_unused_contents(sheet, layout, left_out)
    id_like = [column for column in id_like if not holds_number_lists(sheet, column)]

    if options.group and layout.split is not None:  # The --group column may also be the id.
        candidates = sorted([*candidates, layout.split])
        if identifies_rows(sheet, layout.split):
            id_like.append(layout.split)
    if layout.id is not None:
        return layout.id, left_out
    if layout.is_long:
        id_column = find_long_table_id(sheet, candidates)
    elif id_like:
        with_names = [column for column in id_like if sheet.names[column]]
        id_column = with_names[0] if with_names else id_like[0]
    else:
        return None, left_out

    left_out.pop(id_column, None)
    message = "%s is taken as the id: --id names another, and --keep makes it a feature"
    logger.info(message, sheet.place(column=id_column))
    return id_column, left_out


def log_left_out(sheet: Sheet, left_out: dict[int, str]) -> None:
    """Log one message for each reason, with the columns that were left out for it."""
    names_by_reason: dict[str, list[str]] = {}
    for column, reason in left_out.items():
        names_by_reason.setdefault(reason, []).append(sheet.names[column] or str(column + 1))
    for reason, names in names_by_reason.items():
        message = "%s: not features, since each %s: %s (--keep overrules)"
        logger.info(message, sheet.path, reason, format_names(names))


def _log_unused_contents(sheet: Sheet, layout: Layout, left_out: dict[int, str]) -> None:
    """Log each column of free text or lists of numbers, which a user may expect a model to use."""
    for column in layout.candidate_features(sheet):
        is_explained = column in layout.text or left_out.get(column) == HOLDS_RANKINGS
        if is_explained:
            continue
        if holds_number_lists(sheet, column):
            message = (
                "%s: the numbers in its lists are not used%s. To use them, give each a column of "
                "its own, in this file or in one for --join"
            )
        elif holds_free_text(sheet, column):
            message = "%s: free text is not used%s. --join can bring features made from it"
        else:
            continue
        use = "" if column in left_out else ", except that each whole cell is a category"
        logger.info(message, sheet.place(column=column), use)
