"""From the target's columns to positions, in each of the ways that people write rankings."""

import logging
import re
from dataclasses import dataclass, replace
from shlex import quote

import numpy as np
import pandas as pd

from mlplr.arrays import Floats
from mlplr.datasets.table.label_names import column_labels
from mlplr.datasets.table.labels import check_size
from mlplr.datasets.table.layout import Layout
from mlplr.datasets.table.listings import from_orderings, from_text
from mlplr.datasets.table.long import Cases
from mlplr.datasets.table.marks import blanked, marked, names_places, with_places
from mlplr.datasets.table.options import ReadOptions
from mlplr.datasets.table.positions import check_not_orderings, check_positions
from mlplr.errors import InputError, listing
from mlplr.rankings import dense_positions, scores_to_ranks
from mlplr.sheets import Sheet
from mlplr.sheets.header import named_as_spreads

# What people add beside a row of scores.
SUMMARIES = ("max", "min", "mean", "sum")


@dataclass(frozen=True)
class Target:
    y: Floats
    label_names: list[str]
    scores: Floats | None = None


def read_target(
    sheet: Sheet, layout: Layout, cases: Cases | None, labels: list[str], options: ReadOptions
) -> Target:
    """`labels` are those that the file or the user declares, if any."""
    if len(set(labels)) < len(labels):
        raise InputError(f"{sheet.path}: the list of labels has one twice: name each once")
    sheet = blanked(sheet, layout.target, options.unranked)
    if layout.coding in ("positions", "scores"):
        _warn_of_marks(sheet, layout.target, options)
        if names_places(sheet, layout.target):
            sheet = with_places(sheet, layout.target, are_scores=layout.coding == "scores")
    if layout.coding == "ranking":
        target = Target(*from_text(sheet, layout.target[0], labels, options))
    elif layout.coding == "ordering":
        target = Target(*from_orderings(sheet, layout.target, labels, options))
    elif cases and layout.label is not None:
        target = _from_long(sheet, layout.label, layout.target[0], cases, labels, options)
    else:
        target = _from_wide(sheet, layout.target, labels, options)
    if options.unlisted == "last":
        last = np.fmax.reduce(target.y, axis=1, keepdims=True, initial=np.nan) + 1
        target = replace(target, y=np.require(target.y, requirements="W"))
        np.copyto(target.y, last, where=np.isnan(target.y))
    _check_usable(sheet, layout, target, options)
    return target


def _warn_of_marks(sheet: Sheet, columns: list[int], options: ReadOptions) -> None:
    is_missing = marked(options.missing)
    for column in columns if options.missing else []:
        if mark := next(filter(is_missing, sheet.distinct(column)[1]), None):
            message = "%s: %s counts as a value, since --missing is for attributes: see --unranked"
            logging.getLogger(__name__).warning(message, sheet.place(column=column), mark)
            return


def _from_wide(sheet: Sheet, columns: list[int], labels: list[str], options: ReadOptions) -> Target:
    check_size(len(sheet), len(columns), sheet.place())
    cure = "give it a score, a bad one if it failed, or leave it empty if it was not measured"
    if not options.scores:
        check_not_orderings(sheet, columns, options)
        cure = "correct it, or pass it to --unranked if it means that"
        if not any(map(sheet.is_numeric, columns)):
            cure = (
                "write places as numbers or, if the cells name labels, best first, add --orderings"
            )
    columns = sorted(columns)
    if labels and (sheet.has_header or len(labels) != len(columns)):
        raise InputError(
            f"{sheet.path}: --labels can name the target's {len(columns)} columns only where there "
            "is no header, and with one name for each"
        )
    values = np.column_stack([sheet.numbers(column, cure) for column in columns])
    _check_one_unit(sheet, [columns[label] for label in np.flatnonzero(np.isfinite(values).any(0))])
    if options.scores:
        _check_no_summary(sheet, columns, values)
        if spreads := named_as_spreads([sheet.names[column] for column in columns]):
            message = "%s: read as labels, though named as spreads: %s (see --ignore)"
            logging.getLogger(__name__).warning(message, sheet.path, listing(spreads))
    else:
        check_positions(values, lambda row, label: sheet.place(row, columns[label]))
    return _from_values(values, labels or column_labels(sheet, columns, options), options)


def _check_one_unit(sheet: Sheet, columns: list[int]) -> None:
    percent = list(filter(sheet.holds_percentages, columns))
    if 0 < len(percent) < len(columns):
        raise InputError(
            f"{sheet.place(column=percent[0])} holds percentages, but not all of the target's "
            "columns do: write them all in one way"
        )


def _check_no_summary(sheet: Sheet, columns: list[int], values: Floats) -> None:
    """A glob easily takes in a column such as `yield max`, which would become a label."""
    sample = pd.DataFrame(values[:200])
    for label, column in enumerate(columns if len(columns) > 2 else []):
        own, others = sample[label], sample.drop(columns=label)
        if own.nunique() <= 10:  # Few distinct values, such as ratings, can agree by chance.
            continue
        for summary in SUMMARIES:
            if ((own - others.agg(summary, axis=1)).abs() <= 0.01 * own.std()).all():
                raise InputError(
                    f"{sheet.place(column=column)} is the {summary} of the other scores, not a "
                    "label: pass it to --ignore"
                )


def _from_long(
    sheet: Sheet, label: int, value: int, cases: Cases, declared: list[str], options: ReadOptions
) -> Target:
    names, rows = cases.rows_of_labels(sheet, label, declared)
    values = np.append(sheet.numbers(value), np.nan)[rows]
    if not options.scores:
        check_positions(values, lambda case, index: sheet.place(rows[case, index], value))
    return _from_values(values, names, options)


def _from_values(values: Floats, names: list[str], options: ReadOptions) -> Target:
    if not options.scores:
        return Target(dense_positions(values), names)
    scores = values if options.best == "high" else -values
    return Target(scores_to_ranks(scores), names, scores)


def _check_usable(sheet: Sheet, layout: Layout, target: Target, options: ReadOptions) -> None:
    observed = np.isfinite(target.y).sum(axis=1)
    if len(target.label_names) < 2 or observed.max() < 2:
        cure = "if rows name just the winner, pass --unlisted last"
        if mark := re.search("[;,<|]", "".join(target.label_names)):
            cure = f"if the best label comes first, pass --ranking-separator {quote(mark[0])}"
        raise InputError(
            f"{sheet.place(column=layout.target[0])}: no row ranks more than one label, and a "
            f"ranking needs two, as in a>b; {cure}"
        )
    partial = ((observed > 0) & (observed < len(target.label_names))).sum()
    if partial and not options.unlisted and not options.scores:
        logging.getLogger(__name__).warning(
            "%s: %d of %d rankings leave labels out, which count as unobserved; if they are top-k "
            "lists, pass --unlisted last (--unlisted unobserved ends this warning)",
            *(sheet.path, partial, len(observed)),
        )
