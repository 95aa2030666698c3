"""Read a target of numbers, which are positions or scores, from a wide or a long table.

A marker is a file's own code for a missing value, such as -99. `--missing` names those in features,
and `--unranked` those in the target.
"""

from dataclasses import replace
from itertools import filterfalse
from shlex import quote

import numpy as np

from mlplr._arrays import Floats, Mask
from mlplr.datasets.from_table.checks.positions import (
    ask_about_rating_captions,
    ask_if_several_rankings,
    validate_positions,
)
from mlplr.datasets.from_table.checks.sentinels import mask_score_sentinels
from mlplr.datasets.from_table.checks.summaries import ask_about_summaries
from mlplr.datasets.from_table.checks.typos import ask_about_id_typos
from mlplr.datasets.from_table.cleaning.markers import marker_matcher, without_markers
from mlplr.datasets.from_table.cleaning.ordinals import holds_ordinals, with_ordinals_as_numbers
from mlplr.datasets.from_table.columns import as_list
from mlplr.datasets.from_table.labels import check_target_size
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.datasets.from_table.targets.label_names import labels_of_columns
from mlplr.datasets.from_table.targets.pivot import Pivot, pivot_rows
from mlplr.datasets.from_table.targets.replicates import combine_replicates
from mlplr.datasets.from_table.targets.target import Target
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import to_number
from mlplr.questions import ask
from mlplr.rankings.positions import dense_positions, scores_to_ranks

MAX_SUGGESTED_MARKERS = 5  # With more distinct words, a column is probably no target at all.


def read_wide_target(
    sheet: Sheet, layout: Layout, declared_labels: list[str], options: ReadOptions
) -> Target:
    """Return the target of a table that has a column of positions or scores for each label."""
    sheet = _clean_target_cells(sheet, layout, options)
    columns = sorted(layout.target)
    check_target_size(len(sheet), len(columns), sheet.place())
    label_names = labels_of_columns(sheet, columns, declared_labels, options)
    cure = _advice_for_non_number(sheet, layout, options)
    values = np.column_stack([sheet.numbers(column, cure) for column in columns])
    _check_all_or_no_percentages(sheet, columns, values)

    if not options.scores:
        values = validate_positions(values, lambda row, label: sheet.place(row, columns[label]))
        ask_if_several_rankings(sheet, columns, values)
        return Target(dense_positions(values), label_names)
    if not declared_labels:
        ask_about_summaries(sheet, columns, values)
    values = mask_score_sentinels(
        sheet, columns, values, best=options.best, real_values=layout.real_values
    )
    return _target_from_scores(values, label_names, options)


def read_long_target(
    sheet: Sheet,
    layout: Layout,
    id_groups: IdGroups,
    declared_labels: list[str],
    options: ReadOptions,
) -> Target:
    """Return the target of a table that has a row for each id and label."""
    assert layout.label is not None
    sheet = _clean_target_cells(sheet, layout, options)
    pivot = pivot_rows(
        sheet, id_groups, layout.label, declared_labels, allow_replicates=bool(options.replicates)
    )
    ids_are_confirmed = set(layout.id_parts) <= set(layout.text)  # by --text
    if not ids_are_confirmed:
        ask_about_id_typos(sheet, id_groups, pivot.rows >= 0, layout.id_parts)

    [column] = layout.target
    numbers = sheet.numbers(column, _advice_for_non_number(sheet, layout, options))
    if options.scores:
        numbers = mask_score_sentinels(
            sheet, [column], numbers[:, None], best=options.best, real_values=layout.real_values
        ).ravel()
    has_empty_cell = _find_empty_cells(numbers, pivot)
    if options.replicates:
        numbers = combine_replicates(
            _with_unlisted_scores(numbers, options),
            pivot.pair_codes,
            options.replicates,
            low_is_best=options.best == "low",
        )
    values = np.append(numbers, np.nan)[pivot.rows]  # An absent row is -1, which selects the NaN.
    if options.scores:
        target = _target_from_scores(values, pivot.label_names, options)
        return replace(target, has_empty_cell=has_empty_cell)
    values = validate_positions(
        values, lambda sample, label: sheet.place(pivot.rows[sample, label], column)
    )
    return Target(dense_positions(values), pivot.label_names, has_empty_cell=has_empty_cell)


def _find_empty_cells(numbers: Floats, pivot: Pivot) -> Mask:
    """Return whether each id and label has a row without a number, of shape (n_ids, n_labels)."""
    pairs_with_empty_cell = pivot.pair_codes[np.isnan(numbers)]
    is_such_a_pair = np.isin(pivot.pair_codes, pairs_with_empty_cell)
    return np.append(is_such_a_pair, False)[pivot.rows]


def _with_unlisted_scores(numbers: Floats, options: ReadOptions) -> Floats:
    """Give each empty replicate the score of `--unlisted`, so that a failed run counts too."""
    if isinstance(options.unlisted, float):
        score = options.unlisted
    elif options.unlisted == "last":
        score = np.fmin.reduce(numbers) if options.best == "high" else np.fmax.reduce(numbers)
    else:
        return numbers
    return np.where(np.isnan(numbers), score, numbers)


def _clean_target_cells(sheet: Sheet, layout: Layout, options: ReadOptions) -> Sheet:
    """Return the sheet with `2nd choice` as 2, and so on.

    If the target holds a marker of `--missing`, ask about it, and meanwhile take it for missing.
    """
    marked_cell = _find_feature_marker(sheet, layout, options)
    if marked_cell:
        _ask_about_feature_marker(sheet, *marked_cell)
        sheet = without_markers(sheet, layout.target, options.missing)
    if not holds_ordinals(sheet, layout.target):
        return sheet
    if layout.coding == "positions":
        ask_about_rating_captions(sheet, layout.target)
    return with_ordinals_as_numbers(sheet, layout.target)


def _find_feature_marker(
    sheet: Sheet, layout: Layout, options: ReadOptions
) -> tuple[int, str] | None:
    """Return the column and the text of a target cell that `--missing` names, if there is one."""
    if not options.missing:
        return None
    is_marker = marker_matcher(options.missing)
    sheet.load_text(layout.target)  # One pass over the file, and not one for each column.
    for column in layout.target:
        for cell in filterfalse(is_missing, sheet.values(column)):
            if is_marker(cell) and to_number(cell, ".") not in layout.real_values:
                return column, cell
    return None


def _ask_about_feature_marker(sheet: Sheet, column: int, marker: str) -> None:
    answers = {f"--unranked {quote(marker)}": "if it marks a missing score too"}
    number = to_number(marker, ".")
    if number is not None:
        answers[f"--keep {number}"] = "if it is a real score"
    first_row = int((sheet.text(column) == marker).argmax())
    finding = f"the target holds {marker}, and --missing is for features only"
    ask(sheet.place(first_row, column), finding, answers)


def _advice_for_non_number(sheet: Sheet, layout: Layout, options: ReadOptions) -> str:
    """Return the advice for a cell of the target that is not a number."""
    flag = _suggest_unranked_flag(sheet, layout.target, options)
    if options.scores:
        return f"give it a score, a bad one if it failed, or pass {flag} if it was not measured"
    if layout.is_long or any(sheet.is_numeric(column) for column in layout.target):
        return f"correct it, or pass {flag} if it means not ranked"
    return "write places as numbers or, if the cells name labels, best first, add --orderings"


def _suggest_unranked_flag(sheet: Sheet, columns: list[int], options: ReadOptions) -> str:
    """Return `--unranked` with the values that it has, and the words in these columns."""
    cells = (cell for column in columns for cell in sheet.unparsed_values(column))
    words = dict.fromkeys(filter(_is_word, cells))
    if not 0 < len(words) <= MAX_SUGGESTED_MARKERS:
        return "it to --unranked"
    markers = ",".join([*as_list(options.unranked), *words])
    return f"--unranked {quote(markers)}"


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and "," not in cell and not is_missing(cell)


def _check_all_or_no_percentages(sheet: Sheet, columns: list[int], values: Floats) -> None:
    """Refuse a target in which only some columns are percentages. Empty columns do not count."""
    has_values = np.isfinite(values).any(axis=0)
    filled = [columns[index] for index in np.flatnonzero(has_values)]
    percentages = [column for column in filled if sheet.holds_percentages(column)]
    if 0 < len(percentages) < len(filled):
        raise InputError(
            f"{sheet.place(column=percentages[0])} holds percentages, but not all of the target's "
            "columns do: write them all in one way"
        )


def _target_from_scores(values: Floats, label_names: list[str], options: ReadOptions) -> Target:
    """Return the target for scores as the file writes them, of shape (n_samples, n_labels)."""
    if isinstance(options.unlisted, float):
        values = np.where(np.isnan(values), options.unlisted, values)
    scores = values if options.best == "high" else -values
    return Target(scores_to_ranks(scores), label_names, scores)
