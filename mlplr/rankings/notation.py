"""Write and parse rankings as text, and compare the names in them.

`a>b=c` puts a first, and ties b with c. A name that holds a sign (`>` or `=`) or `"` stands in
double quotes, within which a quote is doubled.
"""

import re
from collections.abc import Sequence
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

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
_MAX_QUOTED_CHARACTERS = 60  # in an error message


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
            excerpt = text[:_MAX_QUOTED_CHARACTERS]
            raise InputError(f"{excerpt!r} lacks a label beside a sign: write it as a>b=c")
        names = list(word.replace(" ", "")) if letters else [word]
        for name in names:
            if name in positions:
                raise InputError(f"{name!r} is twice in one ranking: name each label once")
            positions[name] = position
        if sign == ">":
            position += 1
    return positions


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


def _quote(name: str) -> str:
    if not _NEEDS_QUOTES.search(name):
        return name
    return '"' + name.replace('"', '""') + '"'


def _tokens(text: str) -> list[_Token]:
    """Return each name with the sign after it, which is empty for the last."""
    if '"' not in text:  # This common case has a faster way.
        parts = re.split(r"([>=])", text)
        names = map(str.strip, parts[::2])
        signs = [*parts[1::2], ""]
        return list(zip(names, signs, strict=True))

    tokens = []
    start = 0
    while match := _TOKEN.match(text, start):
        quoted, bare, sign = match.groups()
        name = bare.strip() if quoted is None else quoted.replace('""', '"')
        tokens.append((name, sign))
        if not sign:
            return tokens
        start = match.end()
    excerpt = text[:_MAX_QUOTED_CHARACTERS]
    raise InputError(f'{excerpt!r} has a stray quote: quote whole names, as in "a>1">b')


def _tokens_with_separator(text: str, separator: str) -> list[_Token]:
    """Return the tokens of a text that has `separator` in place of `>`, and perhaps at its end."""
    tied_groups = text.removesuffix(separator.strip()).split(separator)
    if separator.isspace():  # Several spaces in a row are one separator.
        tied_groups = [group for group in tied_groups if group]

    tokens = []
    for group in tied_groups:
        names = [name.strip() for name in group.split("=")]
        tokens += [(name, "=") for name in names[:-1]]
        tokens.append((names[-1], ">"))
    return tokens
