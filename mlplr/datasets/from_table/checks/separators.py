"""Refuse a column of rankings whose labels are separated by something other than `>`."""

import re
from itertools import combinations
from shlex import quote

from mlplr._names import excerpt
from mlplr.datasets.from_table.labels import MAX_SAMPLED_CELLS
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing

MAX_SAMPLED_LABELS = 20  # in each cell
_COMMON_SEPARATORS = (";", ",", "|", "<", "/", "\n", " ")
# Several items within one pair of brackets: {a,b}, (a; b), or R's c("a", "b").
_ITEMS_IN_BRACKETS = re.compile(r"c?[(\[{][^()\[\]{},;|]*[,;|][^()\[\]{}]*[)\]}]")


def check_no_arrows(sheet: Sheet, column: int, cells: list[str]) -> None:
    """Refuse cells such as `a->b`, which would be read as the labels `a-` and `b`."""
    text = "".join(cells[:MAX_SAMPLED_CELLS])
    n_arrows = text.count("->")
    if n_arrows > 0 and n_arrows == text.count(">"):
        raise InputError(
            f"{sheet.place(column=column)} has arrows: pass --ranking-separator '->' or, if the "
            "labels end in -, name them all with --labels"
        )


def check_no_brackets(sheet: Sheet, column: int, cells: list[str]) -> None:
    """Refuse cells such as `{a,b}`, whose brackets would be read as part of the labels' names."""
    sample = [cell for cell in cells[:MAX_SAMPLED_CELLS] if not is_missing(cell)]
    bracketed = [cell for cell in sample if ">" not in cell and _ITEMS_IN_BRACKETS.fullmatch(cell)]
    if len(bracketed) > len(sample) / 2:
        raise InputError(
            f"{sheet.place(column=column)} has cells such as {excerpt(bracketed[0])}: write each "
            'as a list, best first, as in ["a", "b"] or, if each cell is one label, name them all '
            "with --labels"
        )


def check_not_lists(sheet: Sheet, column: int, cells: list[str]) -> None:
    """Refuse cells such as `a;b` and `b;a`, each of which would be read as one winning label.

    Cells are taken for lists if the same two parts occur in both orders.
    """
    for separator in _COMMON_SEPARATORS:
        ordered_pairs: set[tuple[str, str]] = set()
        for cell in cells[:MAX_SAMPLED_CELLS]:
            parts = [part.strip() for part in cell.split(separator)[:MAX_SAMPLED_LABELS]]
            labels = [part for part in parts if part]
            ordered_pairs.update(combinations(labels, 2))
        if any(a != b and (b, a) in ordered_pairs for a, b in ordered_pairs):
            raise InputError(
                f"{sheet.place(column=column)} holds lists: if the best label comes first, pass "
                f"--ranking-separator {quote(separator)}; if each cell is one label, name them all "
                "with --labels"
            )
