"""Targets that list their labels by name: as text in one column, or one in each column."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from shlex import quote
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mlplr._arrays import Floats, Ints
from mlplr.datasets.from_table.columns import fold
from mlplr.datasets.from_table.labels import Labels, Ranking, check_size
from mlplr.datasets.from_table.marks import marked, names_places
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet, is_missing
from mlplr.questions import ask
from mlplr.rankings.notation import natural_key, parse_ranking

_FILLER = re.compile(r"(under|over) ?vote|skipped|blank|no (answer|choice|selection)|\(?empty\)?")
# A real label may end a few lists, and occur nowhere else, by chance.
MIN_FILLED_ROWS = 3


def from_text(
    sheet: Sheet, column: int, labels: list[str], options: ReadOptions
) -> tuple[Floats, list[str]]:
    codes, words = sheet.distinct(column)
    gaps = {word: code for code, word in enumerate(words) if is_missing(word)}
    is_unranked, separator = marked(options.unranked), options.ranking_separator or ">"
    parse = partial(parse_ranking, letters=bool(options.letters), separator=separator)
    if not (labels or options.ranking_separator):
        _check_no_arrows(sheet, column, words)
    words = [_unnumbered(word, separator) for word in words] if options.ranking_separator else words
    if options.unranked and not options.letters:  # A mark may fill several places.
        words = [_without(is_unranked, word, separator) for word in words]
    rankings = _each(sheet, column, codes, lambda w: {} if w in gaps else parse(w), words)
    if not (labels or options.ranking_separator) and max(map(len, rankings)) < 2:
        _check_not_lists(sheet, column, words)
    for word, code in gaps.items():
        # NA alone is a gap, unless it is a label elsewhere.
        if word in labels or any(word in ranking for ranking in rankings):
            rankings[code] = {word: 1}
    return _from_names(sheet, column, rankings, codes, labels, options, options.letters)


def from_orderings(
    sheet: Sheet, columns: list[int], labels: list[str], options: ReadOptions
) -> tuple[Floats, list[str]]:
    if len({re.sub(r"\d+", "", fold(sheet.names[column])) for column in columns}) == 1:
        columns = sorted(columns, key=lambda column: natural_key(sheet.names[column]))
    if not labels and names_places(sheet, columns):
        raise InputError(
            f"{sheet.place(column=columns[0])} holds places, not labels: leave out --orderings "
            "or, if they are labels, name them all with --labels"
        )
    sheet.load_text(columns)
    cells = pd.Series(list(zip(*(sheet.text(column) for column in columns), strict=True)))
    codes, orderings = cells.factorize()

    def parse(ordering: tuple[str, ...]) -> dict[str, int]:
        # A column of label numbers that has gaps is often saved as 1.0, 2.0.
        listed = [name for name in ordering if name in labels or not is_missing(name)]
        names = [re.sub(r"^(\d+)\.0$", r"\1", name) for name in listed]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(
                f"{twice[0]!r} is twice in one ordering: name each label once or, if it stands "
                "for no answer, pass it to --unranked"
            )
        return {name: position for position, name in enumerate(names, start=1)}

    rankings = _each(sheet, None, codes, parse, list(orderings))
    if not labels:
        _ask_about_fillers(sheet, rankings, codes)
    return _from_names(sheet, None, rankings, codes, labels, options, letters=False)


def _each(
    sheet: Sheet, column: int | None, codes: Ints, parse: Callable[[Any], Ranking], cells: list[Any]
) -> list[Ranking]:
    """The ranking of each distinct cell. All that are spoilt are found in one pass."""
    rankings, faults = [], {}
    for code, cell in enumerate(cells):
        try:
            rankings.append(parse(cell))
        except InputError as error:
            faults[code] = error
    if faults:
        raise sheet.fault(
            np.isin(codes, list(faults)), column, f": {faults[min(faults)]}", spoilt=True
        )
    return rankings


def _without(is_unranked: Callable[[str], bool], text: str, separator: str) -> str:
    return separator.join(part for part in text.split(separator) if not is_unranked(part.strip()))


def _unnumbered(text: str, separator: str) -> str:
    """`1. Tea; 2. Milk` without the numbers, which only repeat the order."""
    parts = list(filter(None, map(str.strip, text.split(separator))))
    found = [re.fullmatch(rf"{i}[.)] (.+)", part) for i, part in enumerate(parts, start=1)]
    return separator.join(part[1] for part in found if part) if found and all(found) else text


def _check_no_arrows(sheet: Sheet, column: int, words: list[str]) -> None:
    text = "".join(words[:1000])
    if text.count(">") == text.count("->") > 0:
        raise InputError(
            f"{sheet.place(column=column)} has arrows: pass --ranking-separator '->' or, if the "
            "labels end in -, name them all with --labels"
        )


def _check_not_lists(sheet: Sheet, column: int, words: list[str]) -> None:
    """Cells that hold the same parts in opposite orders are no names of winners."""
    for sign in (";", ",", "|", "<", "/", "\n", " "):
        parts = ([part.strip() for part in word.split(sign)] for word in words[:1000])
        pairs = {pair for each in parts for pair in combinations(filter(None, each[:20]), 2)}
        if any(a != b and (b, a) in pairs for a, b in pairs):
            raise InputError(
                f"{sheet.place(column=column)} holds lists: if the best label comes first, pass "
                f"--ranking-separator {quote(sign)}; if each cell is one label, name them all with "
                "--labels"
            )


def _ask_about_fillers(sheet: Sheet, rankings: list[Ranking], codes: Ints) -> None:
    """Where rows list a few of the labels, a name that only ever ends a list may be none."""
    counts: Counter[str] = Counter()
    for ranking, n_rows in zip(rankings, np.bincount(codes).tolist(), strict=True):
        counts.update(dict.fromkeys(ranking, n_rows))
    fillers = {name for name in counts if _FILLER.fullmatch(fold(name))}
    if not fillers and len(rankings) > 3 and len(counts) > max(map(len, rankings)):
        inner = {name for ranking in rankings for name in list(ranking)[:-1]}
        fillers = {name for name in counts.keys() - inner if counts[name] >= MIN_FILLED_ROWS}
    if not fillers:
        return
    names = sorted(fillers)
    has_filler = np.array([not fillers.isdisjoint(ranking) for ranking in rankings])
    answers = {
        f"--unranked {quote(','.join(names))}": "if it stands for no answer",
        "--labels NAMES": "with all the labels, if it is one",
    }
    place = sheet.place(int(has_filler[codes].argmax()))
    ask(place, f"{format_names(map(repr, names))} may fill a place that was left empty", answers)


def _from_names(
    sheet: Sheet,
    column: int | None,
    rankings: Sequence[Ranking],
    codes: Ints,
    declared: list[str],
    options: ReadOptions,
    letters: bool | None,
) -> tuple[Floats, list[str]]:
    """`rankings` are the distinct ones, and `codes` gives each row's."""

    def locate(name: str) -> str:
        code = next(code for code, ranking in enumerate(rankings) if name in ranking)
        return sheet.place(int((codes == code).argmax()), column)

    labels = Labels(rankings, np.bincount(codes).tolist(), declared, locate)
    check_size(len(codes), len(labels.names), sheet.place(column=column))
    if not declared:
        labels.check_spelling(expect_complete=options.unlisted is None, letters=letters)
    lengths = np.array([len(ranking) for ranking in rankings])
    indices = np.fromiter((labels.index[name] for each in rankings for name in each), dtype=int)
    positions = np.fromiter((value for each in rankings for value in each.values()), dtype=float)
    starts = np.append(0, lengths.cumsum())
    # Sparse until the end, as rankings may be short and labels many.
    y = csr_array((positions, indices, starts), (len(rankings), len(labels.names)))
    y.sum_duplicates()
    if (merged := np.diff(y.indptr) < lengths).any():
        complaint = " has a label twice, in two spellings: name each label once"
        raise sheet.fault(merged[codes], column, complaint, spoilt=True)
    table = y[codes].toarray()
    table[table == 0] = np.nan
    return table, labels.names
