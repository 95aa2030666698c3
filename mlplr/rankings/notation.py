"""Rankings as text: `a>b=c` puts a first, and ties b with c.

A name that holds `>`, `=` or `"` stands in double quotes, within which a quote is doubled.
"""

import re
from collections.abc import Sequence
from functools import partial
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from mlplr.errors import InputError

# A name, quoted or bare, and the sign that follows it.
_STEP = re.compile(r'\s*+(?:"((?:[^"]|"")*+)"\s*+|(?!")([^>=]*+))([>=]|\Z)')
_NEEDS_QUOTES = re.compile(r'[>="]|^\s|\s$')


def write_rankings(y: ArrayLike, label_names: Sequence[str]) -> list[str]:
    """Each row of positions as text. Unobserved labels are left out."""
    positions = np.asarray(y, dtype=np.float64)
    order = positions.argsort(axis=1, kind="stable")
    ordered = np.take_along_axis(positions, order, axis=1)
    names = [_quote(name) for name in label_names]
    pieces = np.array([[sign + name for name in names] for sign in ("", ">", "=")], dtype=object)
    signs = np.zeros(order.shape, dtype=np.int8)
    signs[:, 1:] = np.where(ordered[:, 1:] == ordered[:, :-1], 2, 1)
    return ["".join(row) for row in np.where(np.isnan(ordered), "", pieces[signs, order]).tolist()]


def parse_ranking(text: str, *, letters: bool = False, separator: str = ">") -> dict[str, int]:
    """Each named label's dense position. With `letters`, `a>bc` means `a>b=c`."""
    positions: dict[str, int] = {}
    position = 1
    steps = _steps if separator == ">" else partial(_steps_between, separator)
    for word, sign in steps(text) if text.strip() else []:
        if not word:
            raise InputError(f"{text[:60]!r} lacks a label beside a sign: write it as a>b=c")
        for name in word.replace(" ", "") if letters else [word]:
            if name in positions:
                raise InputError(f"{name!r} is twice in one ranking: name each label once")
            positions[name] = position
        position += sign == ">"
    return positions


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """Sorts L2 before L10, and minds letter case only where nothing else differs."""
    parts = re.split(r"0*([0-9]+)", name.casefold())
    return [(len(part), part) if index % 2 else part for index, part in enumerate(parts)], name


def spelling_key(word: str) -> str:
    """Equal for the ways in which people type one word: `Red`, `red` and `red.`."""
    return " ".join(normalize("NFKC", word).casefold().split()).removesuffix(".")


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def _steps_between(separator: str, text: str) -> list[tuple[str, str]]:
    """With another sign in place of `>`, which may also end the list."""
    places = text.removesuffix(separator.strip()).split(separator)
    steps = []
    for place in filter(None, places) if separator.isspace() else places:
        *tied, last = map(str.strip, place.split("="))
        steps += [*((name, "=") for name in tied), (last, ">")]
    return steps


def _steps(text: str) -> list[tuple[str, str]]:
    """Each name with the sign after it, which is empty for the last."""
    if '"' not in text:
        parts = [*re.split(r"([>=])", text), ""]
        return list(zip(map(str.strip, parts[::2]), parts[1::2], strict=True))
    steps, start = [], 0
    while step := _STEP.match(text, start):
        quoted, bare, sign = step.groups()
        steps.append((bare.strip() if quoted is None else quoted.replace('""', '"'), sign))
        if not sign:
            return steps
        start = step.end()
    raise InputError(f'{text[:60]!r} has a stray quote: quote whole names, as in "a>1">b')
