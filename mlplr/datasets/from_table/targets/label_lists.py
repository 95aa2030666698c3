"""Read a target that lists labels by name: in one column of text, or as an ordering `c,a,b`.

Each distinct cell, or row of cells, is parsed once. `codes` has shape (n_rows,), and gives each
row's index among the distinct ones. `declared_labels` lists all the labels if the file or the user
does so, and is empty otherwise.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mlplr._arrays import Ints
from mlplr.datasets.from_table.bracketed_lists import are_lists, parse_list
from mlplr.datasets.from_table.checks.placeholders import ask_about_placeholders
from mlplr.datasets.from_table.checks.separators import (
    check_no_arrows,
    check_no_brackets,
    check_not_lists,
)
from mlplr.datasets.from_table.checks.split_labels import (
    ask_about_label_pieces,
    ask_about_split_labels,
)
from mlplr.datasets.from_table.checks.typos import ask_about_label_typos
from mlplr.datasets.from_table.cleaning.markers import marker_matcher
from mlplr.datasets.from_table.cleaning.ordinals import holds_ordinals
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.datasets.from_table.labels import LabelVocabulary, Ranking, check_target_size
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.targets.numbered_lists import are_numbered, without_numbering
from mlplr.datasets.from_table.targets.target import Target
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.rankings.notation import label_quoter, natural_key, parse_ranking

Unparsed = TypeVar("Unparsed")

# A column of label numbers that has missing values is often saved as 1.0, 2.0.
_WHOLE_FLOAT = re.compile(r"^(\d+)\.0$")


def read_ranking_column(
    sheet: Sheet, column: int, declared_labels: list[str], options: ReadOptions
) -> Target:
    """Return the target in one column of rankings, such as `a>b=c` or `["a", ["b", "c"]]`."""
    codes, cells = sheet.distinct(column)
    # A declared label may look like a list, as the size (8, 16) does.
    if set(declared_labels).isdisjoint(cells) and are_lists(cells, options.ranking_separator):
        rankings = _parse_lists(sheet, column, options)
    else:
        rankings = _parse_texts(sheet, column, declared_labels, options)
    # A cell such as NA is a missing value, unless NA is a label elsewhere.
    missing_cells = {cell: code for code, cell in enumerate(cells) if is_missing(cell)}
    for cell, code in missing_cells.items():
        if cell in declared_labels or any(cell in ranking for ranking in rankings):
            rankings[code] = {cell: 1}
    return _to_target(sheet, column, rankings, codes, declared_labels, options, options.letters)


def read_orderings(
    sheet: Sheet, columns: list[int], declared_labels: list[str], options: ReadOptions
) -> Target:
    """Return the target in columns that name the best label, the second best, and so on."""
    # Columns such as `choice 2` and `choice 10` are ordered by their numbers.
    names_without_digits = {
        re.sub(r"\d+", "", normalize_name(sheet.names[column])) for column in columns
    }
    if len(names_without_digits) == 1:
        columns = sorted(columns, key=lambda column: natural_key(sheet.names[column]))
    if not declared_labels and holds_ordinals(sheet, columns):
        raise InputError(
            f"{sheet.place(column=columns[0])} holds places, not labels: leave out --orderings "
            "or, if they are labels, name them all with --labels"
        )
    sheet.load_text(columns)
    rows = list(zip(*(sheet.text(column) for column in columns), strict=True))
    codes, orderings = pd.Series(rows).factorize()
    parse = partial(_parse_ordering, declared_labels=declared_labels)
    rankings = _parse_all(sheet, None, codes, list(orderings), parse)
    if not declared_labels:
        ask_about_placeholders(sheet, rankings, codes)
    return _to_target(sheet, None, rankings, codes, declared_labels, options, letters=False)


def _parse_lists(sheet: Sheet, column: int, options: ReadOptions) -> list[Ranking]:
    """Return the ranking for each distinct cell of a column of lists in brackets."""
    codes, cells = sheet.distinct(column)
    is_marker = marker_matcher(options.unranked)

    def parse(cell: str) -> Ranking:
        return {} if is_missing(cell) else parse_list(cell, options.ranking_separator, is_marker)

    return _parse_all(sheet, column, codes, cells, parse)


def _parse_texts(
    sheet: Sheet, column: int, declared_labels: list[str], options: ReadOptions
) -> list[Ranking]:
    """Return the ranking for each distinct cell of a column of labels with separators between."""
    codes, cells = sheet.distinct(column)
    texts = ["" if is_missing(cell) else cell for cell in cells]
    separator = options.ranking_separator or ">"
    numbering_separator = options.ranking_separator or "\n"
    is_numbered = are_numbered(texts, numbering_separator)
    if is_numbered:
        separator = numbering_separator
        texts = [without_numbering(text, separator) for text in texts]
    separator_is_assumed = not (declared_labels or options.ranking_separator or is_numbered)
    if separator_is_assumed:
        check_no_arrows(sheet, column, cells)
    if not declared_labels:
        check_no_brackets(sheet, column, cells)
    texts = list(map(label_quoter(declared_labels, separator), texts))
    # Remove the values of --unranked first, or parsing would refuse `a>none>none` as a repeat.
    if options.unranked and not options.letters:
        is_marker = marker_matcher(options.unranked)
        texts = [_without_marked_positions(text, separator, is_marker) for text in texts]

    parse = partial(parse_ranking, letters=bool(options.letters), separator=separator)
    rankings = _parse_all(sheet, column, codes, texts, parse)
    # If no cell has two labels, the separator may be something other than >.
    if separator_is_assumed and max(map(len, rankings)) < 2:
        check_not_lists(sheet, column, cells)
    if not (declared_labels or options.letters):
        ask_about_label_pieces(sheet, column, rankings, separator)
    if separator != ">" and not (declared_labels or is_numbered):
        ask_about_split_labels(sheet, column, rankings, separator)
    return rankings


def _parse_ordering(cells: tuple[str, ...], declared_labels: list[str]) -> Ranking:
    listed = [cell for cell in cells if cell in declared_labels or not is_missing(cell)]
    labels = [_WHOLE_FLOAT.sub(r"\1", cell) for cell in listed]
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(
                f"{label!r} is twice in one ordering: name each label once or, if it stands "
                "for no answer, pass it to --unranked"
            )
    return {label: position for position, label in enumerate(labels, start=1)}


def _parse_all(
    sheet: Sheet,
    column: int | None,
    codes: Ints,
    distinct: list[Unparsed],
    parse: Callable[[Unparsed], Ranking],
) -> list[Ranking]:
    """Return the ranking for each distinct cell or row, or raise one error for all bad rows."""
    rankings = []
    errors = {}
    for code, unparsed in enumerate(distinct):
        try:
            rankings.append(parse(unparsed))
        except InputError as error:
            errors[code] = error
    if errors:
        is_bad = np.isin(codes, list(errors))
        first_error = errors[min(errors)]
        raise sheet.row_error(is_bad, column, f": {first_error}", malformed=True)
    return rankings


def _without_marked_positions(cell: str, separator: str, is_marker: Callable[[str], bool]) -> str:
    parts = [part for part in cell.split(separator) if not is_marker(part.strip())]
    return separator.join(parts)


def _to_target(
    sheet: Sheet,
    column: int | None,
    rankings: Sequence[Ranking],
    codes: Ints,
    declared_labels: list[str],
    options: ReadOptions,
    letters: bool | None,
) -> Target:
    """Collect the labels of the distinct `rankings`, and return each row's positions."""

    def locate(spelling: str) -> str:
        code = next(code for code, ranking in enumerate(rankings) if spelling in ranking)
        first_row = int((codes == code).argmax())
        return sheet.place(first_row, column)

    vocabulary = LabelVocabulary(rankings, np.bincount(codes).tolist(), declared_labels, locate)
    n_labels = len(vocabulary.names)
    check_target_size(len(codes), n_labels, sheet.place(column=column))
    if not declared_labels:
        ask_about_label_typos(vocabulary, expect_complete=options.unlisted is None, letters=letters)

    # The matrix is sparse until the end, since rankings may be short and labels many.
    lengths = np.array([len(ranking) for ranking in rankings])
    row_starts = np.append(0, lengths.cumsum())
    all_spellings = chain.from_iterable(rankings)
    label_indices = np.fromiter((vocabulary.index[name] for name in all_spellings), dtype=int)
    all_positions = chain.from_iterable(ranking.values() for ranking in rankings)
    positions = np.fromiter(all_positions, dtype=float)
    sparse_y = csr_array((positions, label_indices, row_starts), shape=(len(rankings), n_labels))

    # Two spellings of one label share a column, so merging them shortens the row.
    sparse_y.sum_duplicates()
    repeats_a_label = np.diff(sparse_y.indptr) < lengths
    if repeats_a_label.any():
        complaint = " has a label twice, in two spellings: name each label once"
        raise sheet.row_error(repeats_a_label[codes], column, complaint, malformed=True)
    y = sparse_y[codes].toarray()
    y[y == 0] = np.nan
    return Target(y, vocabulary.names)
