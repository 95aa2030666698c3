"""From the target's columns to positions, in each of the ways that people write rankings."""

import re
from dataclasses import dataclass, replace
from shlex import quote

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Mask
from mlplr.datasets.from_table.columns import argument, fold
from mlplr.datasets.from_table.label_names import column_labels
from mlplr.datasets.from_table.labels import check_size
from mlplr.datasets.from_table.layout import Layout
from mlplr.datasets.from_table.listings import from_orderings, from_text
from mlplr.datasets.from_table.long import Cases
from mlplr.datasets.from_table.marks import blanked, marked, names_places, with_places
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.positions import (
    ask_if_one_is_best,
    ask_if_several_rankings,
    checked_positions,
)
from mlplr.datasets.from_table.sentinels import without_sentinels
from mlplr.datasets.from_table.unlisted import (
    ask_about_unlisted,
    with_unlisted_last,
    with_unlisted_worst,
)
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet
from mlplr.io.tables.cells import to_number
from mlplr.io.tables.header import named_as_spreads
from mlplr.questions import ask
from mlplr.rankings.positions import dense_positions, scores_to_ranks

# What people add beside a row of scores.
_SUMMARY_NAME = re.compile(r"\b(total|sum|mean|average|avg|median|max|min|best|worst)\b")
SUMMARIES = ("max", "min", "mean", "sum")


@dataclass(frozen=True)
class Target:
    y: Floats
    label_names: list[str]
    scores: Floats | None = None
    has_row: Mask | None = None  # in a long table, whether each id has a row for each label


def read_target(
    sheet: Sheet, layout: Layout, cases: Cases | None, labels: list[str], options: ReadOptions
) -> Target:
    """`labels` are those that the file or the user declares, if any."""
    if len(set(labels)) < len(labels):
        raise InputError(f"{sheet.path}: the list of labels has one twice: name each once")
    for column in layout.target:
        sheet.check_saved(column)
    sheet = blanked(sheet, layout.target, options.unranked)
    if layout.coding == "ranking":
        target = Target(*from_text(sheet, layout.target[0], labels, options))
    elif layout.coding == "ordering":
        target = Target(*from_orderings(sheet, layout.target, labels, options))
    elif cases and layout.label is not None:
        target = _from_long(_as_numerals(sheet, layout, options), layout, cases, labels, options)
    else:
        target = _from_wide(_as_numerals(sheet, layout, options), layout, labels, options)
    if options.unlisted == "last":
        scores = None if target.scores is None else with_unlisted_worst(target.scores)
        target = replace(target, y=with_unlisted_last(target.y), scores=scores)
    elif options.unlisted is None and not _defines_missing_labels(sheet, layout, options):
        _ask_about_missing_labels(sheet, layout, target)
    _check_usable(sheet, layout, target)
    return target


def _defines_missing_labels(sheet: Sheet, layout: Layout, options: ReadOptions) -> bool:
    """Return whether the format says that a missing label is unobserved: xarff, KEBI, scikit-lr."""
    found_by_format = layout.coding == "positions" and not options.ranks
    return found_by_format or bool(sheet.counts) or layout.target[0] in sheet.declared.rankings


def _ask_about_missing_labels(sheet: Sheet, layout: Layout, target: Target) -> None:
    is_wide = layout.coding in ("positions", "scores") and layout.label is None
    missing = np.isnan(target.y)
    ask_about_unlisted(
        sheet,
        missing if target.has_row is None else missing & target.has_row,
        target.label_names,
        columns=sorted(layout.target) if is_wide else [],
        are_scores=target.scores is not None,
    )


def _as_numerals(sheet: Sheet, layout: Layout, options: ReadOptions) -> Sheet:
    """Return the sheet with `2nd choice` as 2, and without the marks that `--missing` names."""
    is_marked = marked(options.missing)
    real = layout.real_values
    for column in layout.target if options.missing else []:
        marks = filter(is_marked, sheet.distinct(column)[1])
        mark = next((mark for mark in marks if to_number(mark, ".") not in real), None)
        if mark:
            answers = {f"--unranked {quote(mark)}": "if it marks a missing score too"}
            if to_number(mark, ".") is not None:
                answers[f"--keep {float(mark)}"] = "if it is a real score"
            place = sheet.place(int((sheet.text(column) == mark).argmax()), column)
            ask(place, f"the target holds {mark}, and --missing is for features only", answers)
            sheet = blanked(sheet, layout.target, options.missing)
            break
    if not names_places(sheet, layout.target):
        return sheet
    if layout.coding == "positions":
        ask_if_one_is_best(sheet, layout.target)
    return with_places(sheet, layout.target)


def _from_wide(sheet: Sheet, layout: Layout, labels: list[str], options: ReadOptions) -> Target:
    columns = sorted(layout.target)
    check_size(len(sheet), len(columns), sheet.place())
    if options.scores:
        cure = "give it a score, a bad one if it failed, or leave it empty if it was not measured"
    elif any(map(sheet.is_numeric, columns)):
        cure = "correct it, or pass it to --unranked if it means that"
    else:
        cure = "write places as numbers or, if the cells name labels, best first, add --orderings"
    names = _label_names(sheet, columns, labels, options)
    values = np.column_stack([sheet.numbers(column, cure) for column in columns])
    _check_one_unit(sheet, [columns[label] for label in np.flatnonzero(np.isfinite(values).any(0))])
    if not options.scores:
        values = checked_positions(values, lambda row, label: sheet.place(row, columns[label]))
        ask_if_several_rankings(sheet, columns, values)
        return _from_values(values, names, options)
    if not labels:
        _ask_about_summaries(sheet, columns, values)
    values = without_sentinels(sheet, columns, values, best=options.best, real=layout.real_values)
    return _from_values(values, names, options)


def _label_names(
    sheet: Sheet, columns: list[int], declared: list[str], options: ReadOptions
) -> list[str]:
    """Return the columns' labels. `--labels` names those without a header, and confirms others."""
    names = column_labels(sheet, columns, options)
    if not declared or set(declared) == set(names):
        return names if sheet.has_header else declared or names
    if not sheet.has_header and len(declared) == len(columns):
        return declared
    raise InputError(
        f"{sheet.path}: --labels must have one name for each of the target's {len(columns)} "
        f"columns, which are the labels {format_names(names)}"
    )


def _check_one_unit(sheet: Sheet, columns: list[int]) -> None:
    percent = list(filter(sheet.holds_percentages, columns))
    if 0 < len(percent) < len(columns):
        raise InputError(
            f"{sheet.place(column=percent[0])} holds percentages, but not all of the target's "
            "columns do: write them all in one way"
        )


def _ask_about_summaries(sheet: Sheet, columns: list[int], values: Floats) -> None:
    """A glob easily takes in a column such as `yield max` or `yield a sd`, which is no label."""
    spreads = named_as_spreads([sheet.names[column] for column in columns])
    if spreads:
        finding = f"the names {format_names(map(repr, spreads))} speak of a spread, not of a label"
        _ask_if_labels(sheet, sheet.place(), finding, list(map(sheet.names.index, spreads)))
    sample = pd.DataFrame(values[:200])
    for label, column in enumerate(columns if len(columns) > 2 else []):
        own, others = sample[label], sample.drop(columns=label)
        if own.nunique() <= 10:  # Few distinct values, such as ratings, can agree by chance.
            continue
        # A column that is named as a summary may have been rounded more.
        is_named = _SUMMARY_NAME.search(fold(sheet.names[column]))
        tolerance = (0.1 if is_named else 0.01) * own.std()
        for summary in (*SUMMARIES, "median") if is_named else SUMMARIES:
            if ((own - others.agg(summary, axis=1)).abs() <= tolerance).all():
                finding = f"it is the {summary} of the other scores"
                _ask_if_labels(sheet, sheet.place(column=column), finding, [column])
                return


def _ask_if_labels(sheet: Sheet, place: str, finding: str, columns: list[int]) -> None:
    answers = {
        f"--ignore {argument(sheet, columns)}": "if it is no label",
        "--labels NAMES": "with all the labels, if it is one",
    }
    ask(place, finding, answers)


def _from_long(
    sheet: Sheet, layout: Layout, cases: Cases, declared: list[str], options: ReadOptions
) -> Target:
    assert layout.label is not None
    [column] = layout.target
    names, rows = cases.rows_of_labels(sheet, layout.label, declared)
    id_parts = layout.id_parts or [cases.column]
    if not set(id_parts) <= set(layout.text):
        cases.check_ids(sheet, rows >= 0, id_parts)
    cells = sheet.numbers(column)[:, None]
    if options.scores:
        real = layout.real_values
        cells = without_sentinels(sheet, [column], cells, best=options.best, real=real)
    values = np.append(cells, np.nan)[rows]
    if not options.scores:
        values = checked_positions(values, lambda case, j: sheet.place(rows[case, j], column))
    return replace(_from_values(values, names, options), has_row=rows >= 0)


def _from_values(values: Floats, names: list[str], options: ReadOptions) -> Target:
    if not options.scores:
        return Target(dense_positions(values), names)
    if isinstance(options.unlisted, float):
        values = np.where(np.isnan(values), options.unlisted, values)
    scores = values if options.best == "high" else -values
    return Target(scores_to_ranks(scores), names, scores)


def _check_usable(sheet: Sheet, layout: Layout, target: Target) -> None:
    if len(target.label_names) < 2 or np.isfinite(target.y).sum(axis=1).max() < 2:
        cure = "if rows name just the winner, pass --unlisted last"
        if mark := re.search("[;,<|]", "".join(target.label_names)):
            cure = f"if the best label comes first, pass --ranking-separator {quote(mark[0])}"
        raise InputError(
            f"{sheet.place(column=layout.target[0])}: no row ranks more than one label, and a "
            f"ranking needs two, as in a>b; {cure}"
        )
