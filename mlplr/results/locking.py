"""A file lock, which lets only one run at a time write a file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mlplr.io.writing import check_regular_file


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    """Hold a file's lock, after waiting for any other run that holds it. None locks nothing."""
    if path is None:
        yield
        return
    check_regular_file(path)
    target = path.resolve()  # All symbolic links to a file must share its lock.
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).info("Waiting for another run that is writing %s...", path)
        lock.acquire()
    except OSError as error:
        # The message should name the user's file, and not the hidden lock file.
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        yield
    finally:
        lock.release()
