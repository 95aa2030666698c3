"""Fetch the bytes of a table from a file or from standard input, and unpack them if gzipped."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mlplr.errors import InputError
from mlplr.io.tables.records import MAX_BYTES, MAX_ROWS, check_size

STANDARD_INPUT = Path("-")
_GZIP_SIGNATURE = b"\x1f\x8b"
_CHUNK_BYTES = 2**22


def shown_path(path: Path) -> Path:
    """Return what messages call this source."""
    return Path("standard input") if path == STANDARD_INPUT else path


def unpacked_path(path: Path) -> Path:
    """Return the path without a final .gz."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def table_name(path: Path) -> str:
    """Return the name of the table in a file, which is `runs` for runs.csv and runs.csv.gz."""
    return unpacked_path(path).stem


def read_content(path: Path) -> bytes:
    """Return the unpacked bytes of a file or, if `path` is -, of standard input."""
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("- means standard input, which is empty: pipe a table into it")
        content = _read_once(sys.stdin.buffer)
    else:
        check_size(path, path.stat().st_size, MAX_BYTES, "bytes")
        content = path.read_bytes()
    if content.startswith(_GZIP_SIGNATURE):
        return _unpack(shown_path(path), content)
    return content


# A pipe cannot be rewound, but `--skip-bad-rows` opens its table several times.
@lru_cache(maxsize=1)
def _read_once(stream: BinaryIO) -> bytes:
    return b"".join(_chunks_within_limits(shown_path(STANDARD_INPUT), stream))


def _unpack(path: Path, packed: bytes) -> bytes:
    try:
        # The first pass keeps nothing, so that too large a table is refused before it fills memory.
        with gzip.GzipFile(fileobj=BytesIO(packed)) as stream:
            for _ in _chunks_within_limits(path, stream):
                pass
            stream.rewind()
            return stream.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be unpacked ({error}): check that it was saved or copied whole"
        ) from error


def _chunks_within_limits(path: Path, stream: BinaryIO | gzip.GzipFile) -> Iterator[bytes]:
    """Yield the content of a stream of unknown size, and raise an error once it is too large."""
    n_bytes = 0
    n_rows = -1  # The header does not count.
    for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
        n_bytes += len(chunk)
        n_rows += chunk.count(b"\n")
        if n_bytes > MAX_BYTES or n_rows > MAX_ROWS:
            limit = f"{MAX_BYTES:,} bytes" if n_bytes > MAX_BYTES else f"{MAX_ROWS:,} rows"
            raise InputError(f"{path} holds more than the limit of {limit}: use a sample")
        yield chunk
