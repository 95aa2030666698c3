"""Checks that columns said to hold positions do not hold scores or orderings instead."""

import logging
import re
from collections.abc import Callable

import numpy as np

from mlplr.arrays import Floats
from mlplr.datasets.table.columns import fold
from mlplr.datasets.table.options import ReadOptions
from mlplr.errors import InputError, listing
from mlplr.rankings import no_positions, oddly_coded
from mlplr.sheets import Sheet

_ORDINAL = re.compile(
    r"\b(first|second|third|1st|2nd|3rd)( (choice|place|pick|preference|best))?$"
    r"|^(choice|place|pick|pref|preference|top|order) ?\d+$"
)
_NUMBERED_RANK = re.compile(r"(rank|pos|position) ?\d+")
_IF_SCORES = "if these are scores or ratings, use --scores with --best high|low"


def check_not_orderings(sheet: Sheet, columns: list[int], options: ReadOptions) -> None:
    """The numbers cannot tell: 2,3,1 is either. Only columns named after places give a hint."""
    if options.orderings is not None:
        return
    names = [sheet.names[column] for column in columns]
    doubt = f"{sheet.path}: {listing(names, most=3)} sound like places, not labels"
    cure = "pass --orderings if each holds the label in that place, or else --no-orderings"
    if sum(bool(_ORDINAL.search(fold(name))) for name in names) > 1:
        raise InputError(f"{doubt}: {cure}")
    if all(_NUMBERED_RANK.fullmatch(fold(name)) for name in names):
        logging.getLogger(__name__).warning("%s, but are read as positions: %s", doubt, cure)


def check_positions(values: Floats, place: Callable[[int, int], str]) -> None:
    """Refuse what is no position, and warn of rows in none of the usual codings."""
    labels = values.shape[1]
    if (impossible := no_positions(values, labels)).any():
        row, label = np.argwhere(impossible)[0]
        raise InputError(
            f"{place(row, label)}: {values[row, label]:g} is no position among {labels} labels: "
            f"if it means not ranked, pass it to --unranked; {_IF_SCORES}"
        )
    zeros = values == 0
    if zeros.any():
        at_zero = place(*np.argwhere(zeros)[0])
        if (values == labels).any():
            raise InputError(
                f"{at_zero} is 0, but positions run up to {labels}, so they count from 1: if 0 "
                f"means not ranked, pass --unranked 0; {_IF_SCORES}"
            )
        if (zeros.sum(axis=1) != 1)[np.isfinite(values).all(axis=1)].any():
            message = (
                "%s: 0 is read as the best position; if it means not ranked, pass --unranked 0"
            )
            logging.getLogger(__name__).warning(message, at_zero)
    if len(odd := oddly_coded(values + zeros.any())):
        message = "%s: %d rows skip positions, and are read by their order, lowest first; %s"
        logging.getLogger(__name__).warning(message, place(odd[0], 0), len(odd), _IF_SCORES)
