"""The one kind of error that is the user's to mend, and the matching of names that users type."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

OUT_OF_MEMORY = "out of memory: split the data, or close other programs, or use a larger machine"


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cure."""


def match_name(name: str, known: Iterable[str], kind: str) -> str:
    """The known name that equals `name` but for letter case. A near miss gets a suggestion."""
    known = list(known)
    if name in known:
        return name
    spellings = {other.casefold(): other for other in known}
    wanted = name.strip().casefold()
    if wanted in spellings:
        return spellings[wanted]
    if close := get_close_matches(wanted, spellings, n=1):
        raise InputError(f"unknown {kind} {name!r}: did you mean {spellings[close[0]]!r}?")
    raise InputError(f"unknown {kind} {name!r}: choose from {format_names(known, most=25)}")


def split_names(text: str) -> list[str]:
    """A comma list. A comma within brackets, as in `CA(epochs=9,hidden=2)`, belongs to its name."""
    return [name.strip() for name in re.split(r",(?![^()]*\))", text)]


def format_names(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    words = [str(name) for name in names]
    more = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


class BadRows(InputError):
    """A fault of some lines of a file, without which the rest could be read.

    They are `spoilt` if no reading could make sense of them, so that leaving them out is advice.
    """

    def __init__(self, message: str, path: object, lines: Iterable[int], spoilt: bool) -> None:
        super().__init__(message)
        self.path, self.lines, self.spoilt = path, set(lines), spoilt

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return InputError, (str(self),)
