"""A digest of a third-party estimator's code, which shows when its stored rows are outdated."""

import hashlib
import inspect
from functools import cache
from pathlib import Path

from mlplr.results.schema import UNKNOWN_SOURCE

# mlplr's own rankers have a revision, and the rest is the framework that all estimators share.
_UNTRACKED_PACKAGES = {"mlplr", "sklearn", "builtins", "abc", "typing"}


@cache  # A process keeps running the code that it imported, whatever becomes of the file.
def source_digest(estimator_class: type) -> str:
    """Return a digest of the files that define a class and its bases, or "" for mlplr's own."""
    classes = [
        base
        for base in inspect.getmro(estimator_class)
        if base.__module__.partition(".")[0] not in _UNTRACKED_PACKAGES
    ]
    if not classes:
        return ""
    digest = hashlib.sha256()
    for base in classes:
        try:
            source = Path(inspect.getfile(base)).read_bytes()
        except (TypeError, OSError):  # A class in a notebook has no file.
            return UNKNOWN_SOURCE
        digest.update(source.replace(b"\r\n", b"\n"))
    # The letter keeps a spreadsheet from taking it for a number.
    return f"c{digest.hexdigest()[:12]}"
