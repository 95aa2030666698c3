"""Open a file as a sheet and read it, leaving out its bad rows under `--skip-bad-rows`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.totals import check_no_totals
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import BadRows, InputError
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.sheet import MAX_BAD_ROW_SHARE
from mlplr.io.tables.source import shown_path
from mlplr.questions import not_asking

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


def open_and_read(path: Path, options: ReadOptions, read: Callable[[Sheet], Result]) -> Result:
    """Open a file, and return what `read` returns for its sheet.

    A row is bad if reading it raises `BadRows`, so `--skip-bad-rows` calls `read` several times.
    """
    bad_lines = _find_bad_lines(path, options, read) if options.skip_bad_rows else set()
    try:
        return read(_open(path, options, bad_lines))
    except BadRows as error:
        message = str(error)
        if error.malformed and error.path == shown_path(path):
            message += "; --skip-bad-rows leaves such rows out"
        raise InputError(message) from error


def _open(path: Path, options: ReadOptions, skipped_lines: set[int]) -> Sheet:
    sheet = read_sheet(
        path,
        sheet=options.sheet,
        encoding=options.encoding,
        decimal=options.decimal,
        date_format=options.date_format,
        header=options.header,
        header_rows=options.header_rows,
        skip=skipped_lines,
    )
    check_no_totals(sheet)
    sheet.skipped = skipped_lines
    return sheet


def _find_bad_lines(path: Path, options: ReadOptions, read: Callable[[Sheet], object]) -> set[int]:
    """Return the line numbers of the bad rows, by rereading without them until no row fails."""
    bad_lines: set[int] = set()
    errors: list[BadRows] = []
    while True:
        try:
            with _without_logging(), not_asking():
                sheet = _open(path, options, bad_lines)
                n_rows = len(sheet) + len(bad_lines)
                if len(bad_lines) > max(MAX_BAD_ROW_SHARE * n_rows, 1):
                    raise InputError(f"{errors[0]} (too many rows are bad to leave them out)")
                read(sheet)
            break
        except BadRows as error:
            # Skipping cures neither a row of another file nor one that is skipped already.
            if error.path != shown_path(path) or error.lines <= bad_lines:
                raise InputError(str(error)) from error
            errors.append(error)
            bad_lines |= error.lines
    for cause in errors:
        noun = "lines" if len(cause.lines) > 1 else "line"
        line_numbers = format_names(sorted(cause.lines), limit=100)
        logger.info("left out %s %s, for %s", noun, line_numbers, cause)
    return bad_lines


@contextmanager
def _without_logging() -> Iterator[None]:
    """Silence the log during a trial pass, since the final pass logs the same messages."""
    package_logger = logging.getLogger("mlplr")
    level = package_logger.level
    package_logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        package_logger.setLevel(level)
