"""From the target's columns to positions, in each of the ways that people write rankings."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlplr.arrays import Floats, Ints
from mlplr.datasets.table.columns import fold, items
from mlplr.datasets.table.labels import Labels, Ranking, check_size
from mlplr.datasets.table.layout import Layout
from mlplr.datasets.table.long import Cases
from mlplr.datasets.table.options import ReadOptions
from mlplr.datasets.table.positions import check_not_orderings, check_positions
from mlplr.errors import InputError
from mlplr.notation import natural_key, parse_ranking
from mlplr.rankings import dense_positions, scores_to_ranks
from mlplr.sheets import Sheet, is_missing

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
    if layout.coding == "ranking":
        target = _from_text(sheet, layout.target[0], labels, options)
    elif layout.coding == "ordering":
        target = _from_orderings(sheet, layout.target, labels, options)
    elif cases and layout.label is not None:
        target = _from_long(sheet, layout.label, layout.target[0], cases, labels, options)
    else:
        target = _from_wide(sheet, layout.target, labels, options)
    if options.unlisted == "last":
        last = np.fmax.reduce(target.y, axis=1, keepdims=True, initial=np.nan) + 1
        target = replace(target, y=np.where(np.isnan(target.y), last, target.y))
    _check_usable(sheet, layout, target, options)
    return target


def _from_text(sheet: Sheet, column: int, labels: list[str], options: ReadOptions) -> Target:
    codes, words = sheet.distinct(column)
    gaps = {word: code for code, word in enumerate(words) if is_missing(word)}
    rankings = []
    for code, word in enumerate(words):
        try:
            rankings.append(
                {} if word in gaps else parse_ranking(word, letters=bool(options.letters))
            )
        except InputError as error:
            raise InputError(f"{sheet.place(_first(codes, code), column)}: {error}") from error
    for word, code in gaps.items():
        # NA alone is a gap, unless it is a label elsewhere.
        if word in labels or any(word in ranking for ranking in rankings):
            rankings[code] = {word: 1}
    return _from_names(sheet, column, rankings, codes, labels, options, options.letters)


def _from_orderings(
    sheet: Sheet, columns: list[int], labels: list[str], options: ReadOptions
) -> Target:
    if len({re.sub(r"\d+", "", fold(sheet.names[column])) for column in columns}) == 1:
        columns = sorted(columns, key=lambda column: natural_key(sheet.names[column]))
    sheet.load_text(columns)
    cells = pd.Series(list(zip(*(sheet.text(column) for column in columns), strict=True)))
    codes, orderings = cells.factorize()
    rankings = []
    for code, ordering in enumerate(orderings):
        # A column of label numbers that has gaps is often saved as 1.0, 2.0.
        listed = [name for name in ordering if name in labels or not is_missing(name)]
        names = [re.sub(r"^(\d+)\.0$", r"\1", name) for name in listed]
        rankings.append({name: position for position, name in enumerate(names, start=1)})
        if len(rankings[-1]) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            place = sheet.place(_first(codes, code))
            raise InputError(f"{place}: {twice!r} is twice in one ordering: name each label once")
    return _from_names(sheet, None, rankings, codes, labels, options, letters=False)


def _from_names(
    sheet: Sheet,
    column: int | None,
    rankings: Sequence[Ranking],
    codes: Ints,
    declared: list[str],
    options: ReadOptions,
    letters: bool | None,
) -> Target:
    """`rankings` are the distinct ones, and `codes` gives each row's."""

    def locate(name: str) -> str:
        code = next(code for code, ranking in enumerate(rankings) if name in ranking)
        return sheet.place(_first(codes, code), column)

    labels = Labels(rankings, np.bincount(codes).tolist(), declared, locate)
    check_size(len(codes), len(labels.names), sheet.place(column=column))
    if not declared:
        labels.check_spelling(expect_complete=options.unlisted is None, letters=letters)
    lengths = np.array([len(ranking) for ranking in rankings])
    y = np.full((len(rankings), len(labels.names)), np.nan)
    indices = np.fromiter((labels.index[name] for each in rankings for name in each), dtype=int)
    positions = np.fromiter((value for each in rankings for value in each.values()), dtype=float)
    y[np.arange(len(y)).repeat(lengths), indices] = positions
    if (merged := np.isfinite(y).sum(axis=1) < lengths).any():
        place = sheet.place(_first(codes, int(merged.argmax())), column)
        raise InputError(f"{place} has a label twice, in two spellings: name each label once")
    return Target(y[codes], labels.names)


def _from_wide(sheet: Sheet, columns: list[int], labels: list[str], options: ReadOptions) -> Target:
    check_size(len(sheet), len(columns), sheet.place())
    cure = "correct it, or leave it empty"
    if not options.scores:
        check_not_orderings(sheet, columns, options)
        cure += "; if the columns list the labels from best to worst, pass --orderings"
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
    else:
        check_positions(values, lambda row, label: sheet.place(row, columns[label]))
    return _from_values(values, labels or _column_labels(sheet, columns, options), options)


def _check_one_unit(sheet: Sheet, columns: list[int]) -> None:
    percent = [c for c in columns if not sheet.is_plain(c) and "%" in "".join(sheet.distinct(c)[1])]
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


def _column_labels(sheet: Sheet, columns: list[int], options: ReadOptions) -> list[str]:
    """The columns' names, less the whole words that one glob spells out: `yield *`, not `L*`."""
    if not sheet.has_header:
        return [f"L{label + 1}" for label in range(len(columns))]
    names = [sheet.names[column] for column in columns]
    if "" in names:
        raise InputError(f"{sheet.place(column=columns[names.index('')])} needs its label's name")
    globs = items(options.scores or options.ranks)
    if len(globs) != 1 or globs[0].count("*") != 1:
        return names
    before, after = (
        r"[\s_]+".join(map(re.escape, fold(part).strip(" :.-").split()))
        for part in globs[0].split("*")
    )
    gap = r"(?:[\s_:]+|[.-])"
    pattern = (before and before + gap) + "(.+?)" + (after and gap + after)
    short = [found[1] for name in names if (found := re.fullmatch(pattern, name, re.IGNORECASE))]
    return short if len(set(short)) == len(names) else names


def _check_usable(sheet: Sheet, layout: Layout, target: Target, options: ReadOptions) -> None:
    observed = np.isfinite(target.y).sum(axis=1)
    if len(target.label_names) < 2 or observed.max() < 2:
        cure = "if rows name just the winner, pass --unlisted last"
        if mark := re.search("[;,<|]", "".join(target.label_names)):
            cure = f"write > in place of {mark[0]!r}, with the best label first"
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


def _first(codes: Ints, code: int) -> int:
    return int((codes == code).argmax())
