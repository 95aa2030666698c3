"""Ask about words such as `undervote`, which fill an empty position of an ordering.

An ordering is a row of cells that name the best label, the second best, and so on.
"""

import re
from collections import Counter
from shlex import quote

import numpy as np

from mlplr._arrays import Ints
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.datasets.from_table.labels import Ranking, count_spellings
from mlplr.io.tables import Sheet
from mlplr.questions import ask

# With fewer distinct orderings, or in fewer rows, a real label may always come last by chance.
MIN_DISTINCT_ORDERINGS = 4
MIN_PLACEHOLDER_ROWS = 3
# What ballots and survey tools write where no label was chosen.
_USUAL_PLACEHOLDER = re.compile(
    r"(under|over) ?vote|skipped|blank|no (answer|choice|selection)|\(?empty\)?"
)


def ask_about_placeholders(sheet: Sheet, rankings: list[Ranking], codes: Ints) -> None:
    """Ask about names that are usual placeholders, or else about those that only ever come last.

    `rankings` are the distinct orderings. `codes`, of shape (n_rows,), is each row's index in them.
    """
    counts = count_spellings(rankings, np.bincount(codes).tolist())
    placeholders = {name for name in counts if _USUAL_PLACEHOLDER.fullmatch(normalize_name(name))}
    if not placeholders:
        placeholders = _names_that_only_come_last(rankings, counts)
    if not placeholders:
        return

    names = sorted(placeholders)
    has_placeholder = np.array([not placeholders.isdisjoint(ranking) for ranking in rankings])
    first_row = int(has_placeholder[codes].argmax())
    finding = f"{format_names(map(repr, names))} may fill a place that was left empty"
    answers = {
        f"--unranked {quote(','.join(names))}": "if it stands for no answer",
        "--labels NAMES": "listing every label, if this is a real label",
    }
    ask(sheet.place(first_row), finding, answers)


def _names_that_only_come_last(rankings: list[Ranking], counts: Counter[str]) -> set[str]:
    """Return the names that end every ordering they are in, unless an ordering has all names."""
    if len(rankings) < MIN_DISTINCT_ORDERINGS or max(map(len, rankings)) >= len(counts):
        return set()
    before_the_end: set[str] = set()
    for ranking in rankings:
        before_the_end.update(list(ranking)[:-1])
    return {name for name in counts.keys() - before_the_end if counts[name] >= MIN_PLACEHOLDER_ROWS}
