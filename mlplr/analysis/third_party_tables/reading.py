"""Read third-party tables of scores, from their layout to the mean of each method on each dataset.

`layouts` finds the columns that name the rows, and `records` lists each score in a data frame. The
records of all files are then joined, cleared of summaries, checked and averaged. A `place` names
the files in a message, and `ask` leads to an error: see `mlplr.questions`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from mlplr._names import format_names, match_name
from mlplr.analysis.scores import DATASET_AND_METHOD, Scores
from mlplr.analysis.selection import select_datasets, select_methods
from mlplr.analysis.third_party_tables import averaging, checks, direction, questions, summaries
from mlplr.analysis.third_party_tables.layouts import Layout, find_layouts
from mlplr.analysis.third_party_tables.options import TableOptions
from mlplr.analysis.third_party_tables.records import LAYOUT_ADVICE, read_records
from mlplr.errors import InputError
from mlplr.io.tables import Sheet


def read_tables(sheets: Sequence[Sheet], options: TableOptions) -> Scores:
    """Return the selected scores in the tables, with a note on anything that was left out."""
    place = format_names(sheet.path for sheet in sheets)
    layouts = find_layouts(sheets, options)
    records, layout_notes = _join_records(layouts, options)
    all_datasets = list(records["dataset"].unique())
    records = _drop_ignored_names(records, layouts, place)
    records = _select(records, options)
    records, left_out_notes = _drop_summaries_and_headings(records, layouts, options, place)
    if records["score"].isna().all():
        checks.check_readable(records, layouts)
        raise InputError(f"{place} holds no scores: {LAYOUT_ADVICE}")
    checks.check_one_metric(records, layouts)
    checks.check_no_duplicates(records, layouts)

    table, missing_notes = averaging.mean_scores(records)
    table = table.loc[
        select_datasets(options.datasets, list(table.index)),
        select_methods(options.methods, list(table.columns), aliases={}),
    ]
    metrics = [name for name in records.dropna(subset="score")["metric"].unique() if name]
    lower_is_better = direction.find_direction(records, layouts, options, place, all_datasets)
    scores = Scores(
        table,
        metric=metrics[0] if len(metrics) == 1 else "score",
        lower_is_better=lower_is_better,
        notes=(*layout_notes, *left_out_notes, *missing_notes),
        sd=averaging.standard_deviations(records),
    )
    _ask_about_scores(scores, records, layouts, options, place)
    # These come after the questions, whose answers often leave out the columns that they refuse.
    checks.check_readable(records, layouts)
    checks.check_one_scale(records, layouts)
    if all(averaging.has_cross_validation(layout.sheet) for layout in layouts):
        return replace(scores, paired=partial(averaging.paired_scores, records, lower_is_better))
    return scores


def _join_records(
    layouts: Sequence[Layout], options: TableOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Return the records of all the tables, with the columns `file` and `row`, and any notes."""
    frames = []
    notes: list[str] = []
    for file, layout in enumerate(layouts):
        records, text_columns = read_records(layout, options.metric)
        frames.append(records.assign(file=file, row=records.index))
        notes.extend(layout.notes)
        if text_columns:
            notes.append(f"Left out for holding no scores: {format_names(text_columns)}.")
    records = pd.concat(frames, ignore_index=True)
    for kind in (*DATASET_AND_METHOD, "metric"):
        records[kind] = _in_first_spelling(records[kind])
    return records, list(dict.fromkeys(notes))


def _in_first_spelling(names: pd.Series) -> pd.Series:
    """Give names that differ only in letter case the spelling of the first."""
    first_spellings: dict[str, str] = {}
    spelling = {name: first_spellings.setdefault(name.casefold(), name) for name in names.unique()}
    return names if len(first_spellings) == len(spelling) else names.map(spelling)


def _drop_ignored_names(
    records: pd.DataFrame, layouts: Sequence[Layout], place: str
) -> pd.DataFrame:
    """Drop the datasets and methods in `--ignore`. Its columns have been dropped already."""
    known = [*records["dataset"].unique(), *records["method"].unique()]
    columns = [name for layout in layouts for name in layout.sheet.names]
    ignored = [
        match_name(name, [*columns, *known], f"column or row of {place}")
        for name in layouts[0].unmatched
        if all(name in layout.unmatched for layout in layouts)
    ]
    if not ignored:
        return records
    is_ignored = records[DATASET_AND_METHOD].isin(ignored).any(axis=1)
    return records[~is_ignored]


def _select(records: pd.DataFrame, options: TableOptions) -> pd.DataFrame:
    """Return the records of the datasets and methods in `--dataset` and `--method`."""
    if not options.datasets and not options.methods:
        return records
    datasets = select_datasets(options.datasets, list(records["dataset"].unique()))
    methods = select_methods(options.methods, list(records["method"].unique()), aliases={})
    return records[records["dataset"].isin(datasets) & records["method"].isin(methods)]


def _unselected_kinds(options: TableOptions) -> list[str]:
    """Return which of "dataset" and "method" the user has not listed. What is listed counts."""
    requested = {"dataset": options.datasets, "method": options.methods}
    return [kind for kind, names in requested.items() if not names]


def _drop_summaries_and_headings(
    records: pd.DataFrame, layouts: Sequence[Layout], options: TableOptions, place: str
) -> tuple[pd.DataFrame, list[str]]:
    """Drop the summaries, and the "methods" without any score. Also return notes on them."""
    notes = []
    is_leaderboard = any(layout.is_leaderboard for layout in layouts)
    table = records.groupby(DATASET_AND_METHOD)["score"].mean().unstack()
    table = table.loc[records["dataset"].unique(), records["method"].unique()]
    for kind in _unselected_kinds(options):
        lines = table.T if kind == "dataset" else table
        may_lead = is_leaderboard and kind == "dataset"
        names = summaries.find_summaries(place, lines, kind, mean_may_lead=may_lead)
        if names:
            records = records[~records[kind].isin(names)]
            quoted = format_names(map(repr, names))
            notes.append(
                f"Left out as a summary of the other scores: {quoted}. To keep one, "
                f"list it in --{kind}."
            )
    if not options.methods and records["score"].hasnans:
        # A heading such as "Open models" would leave no dataset with a score for every method.
        is_filled = records["score"].notna() | records["is_unreadable"]
        is_heading = ~records["method"].isin(records.loc[is_filled, "method"].unique())
        if is_heading.any():
            headings = records.loc[is_heading, "method"].unique()
            records = records[~is_heading]
            notes.append(f"Left out for having no score at all: {format_names(headings)}.")
    return records, notes


def _ask_about_scores(
    scores: Scores,
    records: pd.DataFrame,
    layouts: Sequence[Layout],
    options: TableOptions,
    place: str,
) -> None:
    """Ask about whatever may not be a score like the others."""
    if options.lower_is_better is None and not scores.lower_is_better:
        direction.ask_about_ranks(place, scores.table)
    header_kinds = set()
    for file, layout in enumerate(layouts):
        if layout.is_long:
            own_records = records[records["file"] == file].set_index("row")
            questions.ask_about_failed_runs(
                layout.sheet, own_records, layout.name_columns, scores.lower_is_better
            )
        else:
            header_kinds.add("dataset" if layout.is_leaderboard else "method")

    for kind in _unselected_kinds(options):
        questions.ask_about_non_scores(
            place,
            scores.table.T if kind == "dataset" else scores.table,
            kind,
            in_header=kind in header_kinds,
            lower_is_better=scores.lower_is_better,
        )
    if not options.datasets:
        averages = summaries.find_group_averages(records)
        questions.ask_whether_compared(place, "dataset", averages, "averaged from other datasets")
