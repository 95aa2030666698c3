"""A lock that lets one run at a time write a file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mlplr.errors import InputError


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    """Hold the lock of a file, after waiting for any other run that holds it."""
    if path is None:
        yield
        return
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")
    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).info("Waiting for another run that is writing %s...", path)
        lock.acquire()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        yield
    finally:
        lock.release()
