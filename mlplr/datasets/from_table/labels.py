"""The labels that a file names in its cells, and the slips that would pass for new labels."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from itertools import chain
from shlex import quote

from mlplr.datasets.from_table.columns import fold
from mlplr.errors import InputError, format_names
from mlplr.questions import ask
from mlplr.rankings.notation import natural_key

MAX_LABELS = 500
MAX_POSITIONS = 500_000_000  # rows x labels, which a small file of short lists can make huge

# A ranking's labels with their positions.
Ranking = Mapping[str, float]
# Where the file first has a name, as the start of a message.
Locate = Callable[[str], str]


class Labels:
    """`names` in their order, and `index`, which leads from every spelling to a place in it."""

    def __init__(
        self, rankings: Sequence[Ranking], rows: Sequence[int], declared: list[str], locate: Locate
    ) -> None:
        """`rows` says how often each ranking occurs."""
        self._rankings, self._locate = rankings, locate
        self._counts: Counter[str] = Counter(chain.from_iterable(rankings))
        for ranking, count in zip(rankings, rows, strict=True):
            if count > 1:
                self._counts.update(dict.fromkeys(ranking, count - 1))
        if self._counts:
            check_size(
                sum(rows), len(set(map(fold, self._counts))), locate(next(iter(self._counts)))
            )
        meant = self._as_declared(declared) if declared else self._in_one_case()
        self.names = declared or sorted(set(meant.values()), key=natural_key)
        self.index = {spelling: self.names.index(name) for spelling, name in meant.items()}

    def check_spelling(self, *, expect_complete: bool, letters: bool | None = False) -> None:
        """Ask about names that may be slips."""
        counts: Counter[str] = Counter()
        for spelling, count in self._counts.items():
            counts[self.names[self.index[spelling]]] += count
        longest = max(map(len, self._rankings), default=0)
        if longest == len(counts):
            return
        by_count = [name for name, _ in counts.most_common()]
        for name in by_count:
            self._check_not_several(name, letters)
        usual, extra = by_count[:longest], by_count[longest:]
        # Rankings that are complete but for a few rare names are hardly incomplete ones.
        are_rare = 3 * sum(counts[name] for name in extra) <= counts[usual[-1]]
        if expect_complete and longest > 1 and are_rare:
            close = get_close_matches(extra[0], usual, n=1)
            self._ask_if_slip(
                extra[0], repr(close[0]) if close else f"one of {format_names(usual)}"
            )
            return
        for place, name in enumerate(by_count):
            commoner = [other for other in by_count[:place] if counts[other] >= 3 * counts[name]]
            for other in get_close_matches(name, commoner, n=1, cutoff=0.8):
                if differ_in_letters(name, other) and self._apart(name, other):
                    self._ask_if_slip(name, repr(other))

    def _ask_if_slip(self, name: str, meant: str) -> None:
        answers = {
            "correct it": "if it is a slip",
            f"--unranked {quote(name)}": "if it stands for no answer",
            "--labels NAMES": "with all the labels, if it is one",
        }
        ask(self._locate(name), f"{name!r} looks like a slip for {meant}", answers)

    def _check_not_several(self, name: str, letters: bool | None) -> None:
        """A name made of other labels, none of which ever stands beside it, is a tie misspelt."""
        words = re.split(r"\s*[,;~<|≻\s]\s*", name.strip("{}()[]"))
        if len(words) > 1 and all(self._apart(name, word) for word in words):
            cure = "write = between ties, or list all labels with --labels if it is one"
        elif letters is None and len(name) > 1 and name.isalpha() and self._is_run(name):
            cure = "pass --letters if tied one-letter labels are run together, else --no-letters"
        else:
            return
        raise InputError(f"{self._locate(name)}: {name!r} looks like several labels: {cure}")

    def _is_run(self, name: str) -> bool:
        known = [letter for letter in name if letter in self._counts]
        is_set = len(set(name)) == len(name) and 2 * len(known) >= len(name)
        return is_set and all(self._apart(name, letter) for letter in known)

    def _apart(self, name: str, other: str) -> bool:
        """Whether `other` is a label that no ranking has together with `name`."""
        together = (name in ranking and other in ranking for ranking in self._rankings)
        return other in self._counts and not any(together)

    def _in_one_case(self) -> dict[str, str]:
        """The commonest spelling stands for the others, unless a ranking has both, as Co and CO."""
        commonest: dict[str, str] = {}
        meant = {}
        for name, _ in self._counts.most_common():
            first = commonest.setdefault(fold(name), name)
            meant[name] = first if first == name or self._apart(name, first) else name
        return meant

    def _as_declared(self, declared: list[str]) -> dict[str, str]:
        folded = {fold(name): name for name in declared}
        meant = {
            name: name if name in declared else folded.get(fold(name)) for name in self._counts
        }
        for name in (name for name, known in meant.items() if known is None):
            is_run = set(name) <= set(declared)
            cure = "pass --letters if it is a tie" if is_run else "correct it, or declare it"
            place = self._locate(name)
            raise InputError(f"{place}: {name!r} is not among {format_names(declared)}: {cure}")
        return {name: known for name, known in meant.items() if known}


def differ_in_letters(name: str, other: str) -> bool:
    """Return whether two similar names differ by more than a number, as L12 and L13 do not."""
    return re.sub(r"\d", "", name) != re.sub(r"\d", "", other)


def check_size(rows: int, labels: int, place: str) -> None:
    if labels > MAX_LABELS:
        raise InputError(
            f"{place}: there are {labels:,} labels, and the limit is {MAX_LABELS}: check that "
            "this is the target, or keep fewer labels"
        )
    if rows * labels > MAX_POSITIONS:
        raise InputError(
            f"{place}: there are {rows:,} rows of {labels} labels, and the limit on their product "
            f"is {MAX_POSITIONS:,}: use a sample"
        )
