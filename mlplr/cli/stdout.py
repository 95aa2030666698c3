"""Make a command fail if its standard output is cut short, as on a full disk."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def exit_on_partial_write() -> Iterator[None]:
    """Exit with status 1 if standard output takes only part of what the block writes."""
    binary_stream = getattr(sys.stdout, "buffer", None)
    # With PYTHONUNBUFFERED, this stream is a raw file, and Python silently drops the rest of a
    # partial write. A buffered writer tries again, and so raises the error.
    if isinstance(binary_stream, io.FileIO):
        raw_file = io.FileIO(binary_stream.fileno(), "w", closefd=False)
        buffer = io.BufferedWriter(raw_file)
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
        # If the stream stayed open, Python would flush it again at exit, and end with status 120.
        with suppress(OSError):
            sys.stdout.close()
        raise SystemExit(1) from error
