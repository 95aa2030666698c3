"""Write and parse rankings as text, and compare the names in them.

`a>b=c` puts a first, and ties b with c. A name that holds a sign (`>` or `=`) or `"` stands in
double quotes, within which a quote is doubled.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from mlplr._names import excerpt
from mlplr.errors import InputError

# A label's name, and the sign that follows it.
_Token: TypeAlias = tuple[str, str]

# The quantifiers are possessive (*+), so that malformed text cannot cause backtracking.
_TOKEN = re.compile(
    r"""
    \s*+
    (?:
        " ( (?: [^"] | "" )*+ ) " \s*+    # a quoted name,
      | (?!") ( [^>=]*+ )                 # or a bare one,
    )
    ( [>=] | \Z )                         # and then a sign or the end of the text
    """,
    re.VERBOSE,
)
_NEEDS_QUOTES = re.compile(r'[>="]|^\s|\s$')  # a sign, a quote, or a space at either end
_NUMBER = re.compile(r"0*([0-9]+)")  # The group leaves out leading zeros.


def write_rankings(y: ArrayLike, label_names: Sequence[str]) -> list[str]:
    """Return each row of positions as text. Unobserved labels are left out."""
    positions = np.asarray(y, dtype=np.float64)
    orderings = positions.argsort(axis=1, kind="stable")
    sorted_positions = np.take_along_axis(positions, orderings, axis=1)

    # Every piece of text is made once and then looked up, which is fast for many rows.
    names = np.array([_quote(name) for name in label_names], dtype=object)
    names_with_signs = np.stack([names, ">" + names, "=" + names])
    no_sign, greater, equal = range(3)
    signs = np.full(orderings.shape, no_sign, dtype=np.int8)
    ties_previous = sorted_positions[:, 1:] == sorted_positions[:, :-1]
    signs[:, 1:] = np.where(ties_previous, equal, greater)

    pieces = np.where(np.isnan(sorted_positions), "", names_with_signs[signs, orderings])
    return ["".join(row) for row in pieces.tolist()]


def parse_ranking(text: str, *, letters: bool = False, separator: str = ">") -> dict[str, int]:
    """Return the position of each label that `text` names, numbered as in 1, 2, 2, 3.

    With `letters`, each letter is a label, and `a>bc` means `a>b=c`. `separator` stands for `>`.
    """
    if not text.strip():
        return {}
    tokens = _tokens(text) if separator == ">" else _tokens_with_separator(text, separator)

    positions: dict[str, int] = {}
    position = 1
    for word, sign in tokens:
        if not word:
            raise InputError(
                f"{excerpt(text)} lacks a label beside a sign: write it as a{separator}b=c or, "
                f"{_labels_cure(separator)}"
            )
        names = list(word.replace(" ", "")) if letters else [word]
        for name in names:
            if name in positions:
                raise _repeated_label_error(name, separator)
            positions[name] = position
        if sign == ">":
            position += 1
    return positions


def positions_of_groups(groups: Iterable[list[str]]) -> dict[str, int]:
    """Return the position of each label in groups of tied labels, of which the best comes first."""
    positions: dict[str, int] = {}
    for position, names in enumerate(filter(None, groups), start=1):
        for name in names:
            if name in positions:
                raise _repeated_label_error(name)
            positions[name] = position
    return positions


def label_quoter(labels: Collection[str], separator: str) -> Callable[[str], str]:
    """Return a function that quotes, in a ranking, those of `labels` that hold `separator` or `=`.

    A label whose pieces are all labels too is left alone, since the text may mean those.
    """
    sign = rf"{re.escape(separator)}|="
    compound_labels = []
    for label in sorted(labels, key=len, reverse=True):  # so that the longest match wins
        pieces = [piece.strip() for piece in re.split(sign, label)]
        if not all(piece in labels for piece in pieces):
            compound_labels.append(re.escape(label))
    if not compound_labels:
        return lambda text: text
    names = "|".join(compound_labels)
    whole_name = re.compile(rf"(^|{sign})\s*({names})(?=\s*(?:{sign}|\Z))", re.IGNORECASE)
    return partial(whole_name.sub, lambda match: match[1] + in_quotes(match[2]))


def in_quotes(name: str) -> str:
    """Return a name in double quotes, within which a sign or a separator is part of it."""
    return '"' + name.replace('"', '""') + '"'


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """Return a key that sorts L2 before L10, and uses letter case only if nothing else differs."""
    parts: list[str | tuple[int, str]] = []
    for index, part in enumerate(_NUMBER.split(name.casefold())):
        is_number = index % 2 == 1
        # Length and then digits order numbers by value, however long they are.
        parts.append((len(part), part) if is_number else part)
    return parts, name


def spelling_key(word: str) -> str:
    """Return a key that is equal for the ways to type one word, such as `Red`, `red` and `red.`."""
    folded = normalize("NFKC", word).casefold()
    single_spaced = " ".join(folded.split())
    return single_spaced.removesuffix(".")


def _repeated_label_error(name: str, separator: str = ">") -> InputError:
    cure = f"name each label once or, {_labels_cure(separator)}"
    return InputError(f"{name!r} is twice in one ranking: {cure}")


def _labels_cure(separator: str) -> str:
    return f"if labels hold {separator!r} or '=', list them all in double quotes with --labels"


def _quote(name: str) -> str:
    return in_quotes(name) if _NEEDS_QUOTES.search(name) else name


def _tokens(text: str) -> list[_Token]:
    """Return each name with the sign after it, which is empty for the last."""
    if '"' not in text:  # This common case has a faster way.
        parts = re.split(r"([>=])", text)
        names = map(str.strip, parts[::2])
        signs = [*parts[1::2], ""]
        return list(zip(names, signs, strict=True))

    return _tokens_with_quotes(text, _TOKEN)


def _tokens_with_quotes(text: str, token: re.Pattern[str]) -> list[_Token]:
    """Return the tokens of a text. `token` has groups for a quoted name, a bare one and a sign."""
    tokens = []
    start = 0
    while True:
        match = token.match(text, start)
        if not match:
            raise InputError(f'{excerpt(text)} has a stray quote: quote whole names, as in "a>1">b')
        quoted, bare, sign = match.groups()
        name = bare.strip() if quoted is None else quoted.replace('""', '"')
        tokens.append((name, sign if sign in ("=", "") else ">"))
        if not sign:
            return tokens
        start = match.end()


def _tokens_with_separator(text: str, separator: str) -> list[_Token]:
    """Return the tokens of a text that has `separator` in place of `>`, and perhaps at its end."""
    text = text.removesuffix(separator.strip())
    if '"' in text:
        # Unlike in `_TOKEN`, a bare name may start with a quote, as `"Best" brand` does.
        name = r'\s*+(?:"((?:[^"]|"")*+)"\s*?|(.*?))'
        token = re.compile(rf"{name}({re.escape(separator)}|=|\Z)", re.DOTALL)
        return _tokens_with_quotes(text, token)

    tied_groups = text.split(separator)
    if separator.isspace():  # Several spaces in a row are one separator.
        tied_groups = [group for group in tied_groups if group]

    tokens = []
    for group in tied_groups:
        names = [name.strip() for name in group.split("=")]
        tokens += [(name, "=") for name in names[:-1]]
        tokens.append((names[-1], ">"))
    return tokens
