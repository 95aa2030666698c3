"""Match the names that users type, list and quote them in messages, and name unnamed columns."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from io import StringIO
from itertools import chain

from mlplr.errors import InputError

_MAX_CHOICES_LISTED = 25
_MAX_QUOTED_CHARACTERS = 60
# A comma, unless the next bracket after it is a closing one.
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()]*\))")
_QUOTED_NAME = re.compile(r'(^|,)\s*"')


def match_name(name: str, known: Iterable[str], kind: str) -> str:
    """Return the known name that equals `name`, ignoring letter case and outer spaces.

    If there is none, raise an error that suggests the closest name or lists the choices.
    `kind` is what that message calls the name, such as "dataset".
    """
    known = list(known)
    if name in known:
        return name
    known_by_key = {known_name.casefold(): known_name for known_name in known}
    key = name.strip().casefold()
    if key in known_by_key:
        return known_by_key[key]
    close_keys = get_close_matches(key, known_by_key, n=1)
    if close_keys:
        suggestion = known_by_key[close_keys[0]]
        raise InputError(f"unknown {kind} {name!r}: did you mean {suggestion!r}?")
    choices = format_names(known, limit=_MAX_CHOICES_LISTED)
    raise InputError(f"unknown {kind} {name!r}: choose from {choices}")


def split_names(text: str) -> list[str]:
    """Split a list of names at its commas, except within brackets as in `CA(epochs=9,hidden=2)`."""
    return [name.strip() for name in _COMMA_OUTSIDE_BRACKETS.split(text)]


def split_quoted(text: str) -> list[str]:
    """Split a list of names at its commas, except within double quotes as in CSV."""
    lines = csv.reader(StringIO(text, newline=""), skipinitialspace=True)
    return [name.strip() for name in chain.from_iterable(lines)]


def split_lists(items: Sequence[str], known_names: Collection[str]) -> list[str]:
    """Split each item at its commas, unless it is a known name that happens to hold a comma."""
    names = []
    for item in items:
        if item in known_names:
            names.append(item)
        elif _QUOTED_NAME.search(item):
            names.extend(split_quoted(item))
        else:
            names.extend(split_names(item))
    return names


def format_names(names: Iterable[object], limit: int = 8) -> str:
    """Join at most `limit` names for a message, and count the rest: "a, b and 3 more"."""
    texts = [str(name) for name in names]
    listed = ", ".join(texts[:limit])
    if len(texts) > limit:
        return f"{listed} and {len(texts) - limit} more"
    return listed


def excerpt(text: str) -> str:
    """Return the start of a text in quotes, for an error message."""
    return repr(text[:_MAX_QUOTED_CHARACTERS])


def default_feature_names(n_features: int) -> list[str]:
    """Return the names of columns that came without any: A1, A2 and so on."""
    return [f"A{index + 1}" for index in range(n_features)]


def default_label_names(n_labels: int) -> list[str]:
    """Return the names of labels that came without any: L1, L2 and so on."""
    return [f"L{index + 1}" for index in range(n_labels)]
