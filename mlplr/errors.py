"""The errors for bad input, and helpers for the names that users type and that messages list."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

OUT_OF_MEMORY = "out of memory: split the data, or close other programs, or use a larger machine"
_MAX_CHOICES_LISTED = 25
# A comma, unless the next bracket after it is a closing one.
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()]*\))")


class InputError(ValueError):
    """The error that mlplr raises for input that the user can correct.

    That input may be a file, an array, a name or a parameter. The message says what is wrong,
    where it is (such as the file, line and column), and how to correct it. The command line
    prints the message without a traceback.

    This is a subclass of ``ValueError``, which is what scikit-learn raises for bad input.

    Examples
    --------
    >>> from mlplr import InputError, load_dataset
    >>> try:
    ...     load_dataset("irsi")
    ... except InputError as error:
    ...     print(error)
    unknown dataset 'irsi': did you mean 'iris'?
    >>> issubclass(InputError, ValueError)
    True
    """


class BadRows(InputError):
    """An error in some rows of a file, without which the rest could be read.

    Attributes
    ----------
    path : Path
        The file.
    lines : set of int
        The line numbers of the bad rows, counted from 1.
    spoilt : bool
        Whether the rows are malformed under any reading options. Only then should a message
        suggest leaving them out.
    """

    def __init__(self, message: str, path: object, lines: Iterable[int], spoilt: bool) -> None:
        super().__init__(message)
        self.path = path
        self.lines = set(lines)
        self.spoilt = spoilt

    def __reduce__(self) -> tuple[type, tuple[str]]:
        # An exception is unpickled from its message alone, which `__init__` would not accept.
        return InputError, (str(self),)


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
    choices = format_names(known, most=_MAX_CHOICES_LISTED)
    raise InputError(f"unknown {kind} {name!r}: choose from {choices}")


def split_names(text: str) -> list[str]:
    """Split a list of names at its commas, except within brackets as in `CA(epochs=9,hidden=2)`."""
    return [name.strip() for name in _COMMA_OUTSIDE_BRACKETS.split(text)]


def format_names(names: Iterable[object], most: int = 8) -> str:
    """Join at most `most` names for a message, and count the rest: "a, b and 3 more"."""
    texts = [str(name) for name in names]
    listed = ", ".join(texts[:most])
    if len(texts) > most:
        return f"{listed} and {len(texts) - most} more"
    return listed
