"""Decide what it means that a row leaves a label out: ask, or apply `--unlisted`."""

import logging

import numpy as np

from mlplr._arrays import Floats, Mask
from mlplr.datasets.from_table.columns import argument
from mlplr.errors import format_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask

# Fewer omissions than this are taken for accidents, and cannot decide a result.
MIN_MISSING_SHARE, MIN_MISSING_ROWS = 0.1, 3


def ask_about_unlisted(
    sheet: Sheet, missing: Mask, labels: list[str], *, columns: list[int], are_scores: bool
) -> None:
    """Ask what a label's absence means, if it is often absent.

    `missing` has shape (n_rows, n_labels). `columns` has each label's column, if it has one.
    """
    ranks_any = ~missing.all(axis=1)
    n_rows = int(ranks_any.sum())
    n_missing = missing.sum(axis=0) - (len(missing) - n_rows)
    is_often = (n_missing > MIN_MISSING_SHARE * n_rows) & (n_missing >= MIN_MISSING_ROWS)
    if not is_often.any():
        if n_missing.any() and not are_scores:
            n_incomplete = (missing.any(axis=1) & ranks_any).sum()
            message = "%s: the labels that %d of %d rankings leave out count as unobserved"
            logging.getLogger(__name__).info(message, sheet.path, n_incomplete, n_rows)
        return
    worst = int(n_missing.argmax())
    finding = f"the label {labels[worst]!r} is missing from {n_missing[worst]:,} of {n_rows:,} rows"
    others = [repr(labels[label]) for label in np.flatnonzero(is_often) if label != worst]
    if others:
        finding += f" (also often missing: {format_names(others, most=4)})"
    if are_scores:
        answers = {
            "--unlisted NUMBER": "if a missing score is that number, such as a timeout's cost",
            "--unlisted last": "if it is a failure, as bad as the worst score in the file",
            "--unlisted unobserved": "if it was not measured",
        }
    else:
        answers = {
            "--unlisted last": "if a missing label is worse than all that are listed",
            "--unlisted unobserved": "if the row says nothing about it",
        }
    if columns and not others and len(labels) > 2 and 2 * n_missing[worst] > n_rows:
        answers[f"--ignore {argument(sheet, [columns[worst]])}"] = "if this column is no label"
    ask(sheet.place(column=columns[worst] if columns else None), finding, answers)


def with_unlisted_last(y: Floats) -> Floats:
    """Return the positions with each row's unobserved labels tied after all the others."""
    last = np.fmax.reduce(y, axis=1, keepdims=True, initial=np.nan) + 1
    y = np.require(y, requirements="W")
    np.copyto(y, last, where=np.isnan(y))  # In place, as the table may take gigabytes.
    return y


def with_unlisted_worst(scores: Floats) -> Floats:
    """Return higher-is-better scores with the worst of them in place of each missing one."""
    return np.where(np.isnan(scores), np.fmin.reduce(scores, axis=None), scores)
