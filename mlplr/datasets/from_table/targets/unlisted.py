"""Decide what it means that a row leaves a label out: ask, or apply `--unlisted last`."""

import logging
from dataclasses import replace

import numpy as np

from mlplr._arrays import Ints
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.from_table.targets.target import Target
from mlplr.io.tables import Sheet
from mlplr.questions import ask

logger = logging.getLogger(__name__)

# Ask only if a label is missing from more than this share of the rows, and from at least this
# many. Rarer omissions count as unobserved.
MIN_MISSING_SHARE = 0.1
MIN_MISSING_ROWS = 3
_ANSWERS_FOR_SCORES = {
    "--unlisted NUMBER": "if a missing score is that number, such as a timeout's cost",
    "--unlisted last": "if it is a failure, as bad as the worst score in the file",
    "--unlisted unobserved": "if it was not measured",
}
_ANSWERS_FOR_RANKINGS = {
    "--unlisted last": "if a missing label is worse than all that are listed",
    "--unlisted unobserved": "if the row says nothing about it",
}


def ask_about_unlisted(sheet: Sheet, layout: Layout, target: Target, counts: Ints | None) -> None:
    """Ask what it means that a label is missing from a row, if one often is.

    `counts`, of shape (n_samples,), says how many rows each one stands for. None means one each.
    """
    is_unobserved = np.isnan(target.y)
    # A row that a long table lacks is plainly unobserved, so there only empty cells are in doubt.
    is_missing = is_unobserved if target.has_empty_cell is None else target.has_empty_cell
    # Rows that rank no label at all are not counted.
    is_empty_row = (is_missing & is_unobserved).all(axis=1)
    weights = np.where(is_empty_row, 0, 1 if counts is None else counts)
    n_rows = weights.sum()
    # Unlike `@`, this makes no copy of the mask as integers, which may take gigabytes.
    n_missing = np.einsum("i,ij->j", weights, is_missing)
    is_often_missing = (n_missing > MIN_MISSING_SHARE * n_rows) & (n_missing >= MIN_MISSING_ROWS)
    has_scores = target.scores is not None
    if not is_often_missing.any():
        if n_missing.any() and not has_scores:
            n_incomplete = weights[is_missing.any(axis=1)].sum()
            message = "%s: the labels that %d of %d rankings leave out count as unobserved"
            logger.info(message, sheet.path, n_incomplete, n_rows)
        return

    labels = target.label_names
    rarest = int(n_missing.argmax())
    finding = (
        f"the label {labels[rarest]!r} is missing from {n_missing[rarest]:,} of {n_rows:,} rows"
    )
    others = [repr(labels[label]) for label in np.flatnonzero(is_often_missing) if label != rarest]
    if others:
        finding += f" (also often missing: {format_names(others, limit=4)})"
    answers = dict(_ANSWERS_FOR_SCORES if has_scores else _ANSWERS_FOR_RANKINGS)
    column = None
    if layout.has_column_per_label:
        column = sorted(layout.target)[rarest]
        is_mostly_empty = n_missing[rarest] > n_rows / 2
        if is_mostly_empty and not others and len(labels) > 2:
            answers[f"--ignore {as_flag_value(sheet, [column])}"] = "if this column is not a label"
    ask(sheet.place(column=column), finding, answers)


def with_unlisted_last(target: Target) -> Target:
    """Return the target with each row's unobserved labels tied after all its others.

    A missing score becomes the worst in the table. `target.y` is changed in place if it can be,
    since it may take gigabytes.
    """
    scores = target.scores
    if scores is not None:
        worst_score = np.fmin.reduce(scores, axis=None)
        scores = np.where(np.isnan(scores), worst_score, scores)
    # In a row that ranks no label this is NaN, so the row stays unobserved.
    last_position = np.fmax.reduce(target.y, axis=1, keepdims=True, initial=np.nan) + 1
    y = np.require(target.y, requirements=["WRITEABLE"])
    np.copyto(y, last_position, where=np.isnan(y))
    return replace(target, y=y, scores=scores)
