"""Standard output that takes all that a command writes, or else makes the command fail."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def whole_writes() -> Iterator[None]:
    """Exit with status 1 if standard output takes only part of what the block writes."""
    raw = getattr(sys.stdout, "buffer", None)
    # With PYTHONUNBUFFERED, Python drops the rest of a short write in silence. A buffer tries
    # again, and so meets the error.
    if isinstance(raw, io.FileIO):
        buffer = io.BufferedWriter(io.FileIO(raw.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffer, sys.stdout.encoding, line_buffering=True)
    try:
        yield
    finally:
        _flush_or_exit()


def _flush_or_exit() -> None:
    if sys.stdout is None:
        return
    try:
        sys.stdout.flush()
    except OSError as error:
        # Python would otherwise try once more as it exits, and end with status 120.
        with suppress(OSError):
            sys.stdout.close()
        raise SystemExit(1) from error
