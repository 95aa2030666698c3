"""Collect the labels that a table names in its cells, and merge the spellings of each.

A spelling is a label as a cell writes it: `Tea` and `tea` may be two spellings of one label.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from mlplr._names import format_names
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.errors import InputError
from mlplr.rankings.notation import natural_key

MAX_LABELS = 500
# The limit on n_samples * n_labels. A small file of short rankings can still give a huge y.
MAX_TARGET_SIZE = 500_000_000
MAX_SAMPLED_CELLS = 1000  # How a column writes its rankings is judged from this many cells.
# Keyboards for East Asian scripts type ASCII characters in full width, at code points of their own.
_FULL_WIDTH_TO_ASCII = dict(zip(range(0xFF01, 0xFF5F), range(0x21, 0x7F), strict=True))

# The position of each label that one row names, keyed by the label as it is spelt there.
Ranking = Mapping[str, float]


class LabelVocabulary:
    """The labels of a table, and the label that each spelling in its cells stands for.

    `rankings` are the table's distinct rankings, and `n_rows_by_ranking` says how often each
    occurs. `declared` lists all the labels if the file or the user does so, and is empty otherwise.
    `locate` returns the file, line and column where a spelling first occurs, for messages.
    """

    names: list[str]  # the labels, in the order of the columns of y
    index: dict[str, int]  # for each spelling, the index of its label in `names`
    counts: Counter[str]  # for each spelling, the number of rows that have it

    def __init__(
        self,
        rankings: Sequence[Ranking],
        n_rows_by_ranking: Sequence[int],
        declared: list[str],
        locate: Callable[[str], str],
    ) -> None:
        self.rankings = rankings
        self.locate = locate
        self.counts = count_spellings(rankings, n_rows_by_ranking)
        if self.counts:
            n_labels = len({_label_key(spelling) for spelling in self.counts})
            first_spelling = next(iter(self.counts))
            check_target_size(sum(n_rows_by_ranking), n_labels, locate(first_spelling))

        label_of = self._match_declared(declared) if declared else self._merge_spellings()
        self.names = declared or sorted(set(label_of.values()), key=natural_key)
        self.index = {spelling: self.names.index(label) for spelling, label in label_of.items()}

    def occurs_but_never_with(self, spelling: str, other: str) -> bool:
        """Return whether `spelling` occurs in the table, but never in a ranking with `other`."""
        if spelling not in self.counts:
            return False
        return not any(other in ranking and spelling in ranking for ranking in self.rankings)

    def _merge_spellings(self) -> dict[str, str]:
        """Map spellings that differ only in letter case, width or spacing to the commonest.

        Two that occur in one ranking, such as Co and CO, stay two labels.
        """
        commonest_of: dict[str, str] = {}
        label_of = {}
        for spelling, _ in self.counts.most_common():
            commonest = commonest_of.setdefault(_label_key(spelling), spelling)
            if commonest != spelling and self.occurs_but_never_with(commonest, spelling):
                label_of[spelling] = commonest
            else:
                label_of[spelling] = spelling
        return label_of

    def _match_declared(self, declared: list[str]) -> dict[str, str]:
        """Map each spelling to its declared label, and refuse one that has none."""
        by_normalized_name = {_label_key(label): label for label in declared}
        label_of = {}
        for spelling in self.counts:
            if spelling in declared:
                label_of[spelling] = spelling
            elif _label_key(spelling) in by_normalized_name:
                label_of[spelling] = by_normalized_name[_label_key(spelling)]
            else:
                all_letters_are_labels = set(spelling) <= set(declared)
                cure = "correct it, or declare it"
                if all_letters_are_labels:
                    cure = "pass --letters if it is a tie"
                raise InputError(
                    f"{self.locate(spelling)}: {spelling!r} is not among "
                    f"{format_names(declared)}: {cure}"
                )
        return label_of


def check_target_size(n_samples: int, n_labels: int, place: str) -> None:
    """Refuse a target that is too large, before memory is allocated for it."""
    if n_labels > MAX_LABELS:
        raise InputError(
            f"{place}: there are {n_labels:,} labels, and the limit is {MAX_LABELS}: check that "
            "this is the target, or keep fewer labels"
        )
    if n_samples * n_labels > MAX_TARGET_SIZE:
        raise InputError(
            f"{place}: there are {n_samples:,} rows of {n_labels} labels, and the limit on their "
            f"product is {MAX_TARGET_SIZE:,}: use a sample"
        )


def count_spellings(rankings: Sequence[Ranking], n_rows_by_ranking: Sequence[int]) -> Counter[str]:
    """Count the rows in which each spelling of a label occurs, from the distinct rankings."""
    # Most rankings occur once, so it is faster to count them all once and add the repeats.
    counts = Counter(chain.from_iterable(rankings))
    for ranking, n_rows in zip(rankings, n_rows_by_ranking, strict=True):
        if n_rows > 1:
            counts.update(dict.fromkeys(ranking, n_rows - 1))
    return counts


def _label_key(spelling: str) -> str:
    return normalize_name(spelling.translate(_FULL_WIDTH_TO_ASCII))
