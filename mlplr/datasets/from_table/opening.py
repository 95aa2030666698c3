"""A file's rows of data, on request without those that cannot be read."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.totals import check_no_totals
from mlplr.errors import BadRows, InputError, format_names
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.sheet import MAX_BAD_ROWS
from mlplr.questions import not_asking

Result = TypeVar("Result")


def read_rows(path: Path, options: ReadOptions, read: Callable[[Sheet], Result]) -> Result:
    """What `read` makes of the file's table."""
    skip = _bad_lines(path, options, read) if options.skip_bad_rows else set()
    try:
        return read(_opened(path, options, skip))
    except BadRows as error:
        cure = (
            "; --skip-bad-rows leaves such rows out" if error.spoilt and error.path == path else ""
        )
        raise InputError(f"{error}{cure}") from error


def _opened(path: Path, options: ReadOptions, skip: set[int]) -> Sheet:
    sheet = read_sheet(
        path,
        sheet=options.sheet,
        encoding=options.encoding,
        decimal=options.decimal,
        header=options.header,
        header_rows=options.header_rows,
        skip=skip,
    )
    check_no_totals(sheet)
    sheet.skipped = skip
    return sheet


def _bad_lines(path: Path, options: ReadOptions, read: Callable[[Sheet], object]) -> set[int]:
    skip: set[int] = set()
    faults: list[BadRows] = []
    while True:
        try:
            with _quietly(), not_asking():
                sheet = _opened(path, options, skip)
                if len(skip) > max(MAX_BAD_ROWS * (len(sheet) + len(skip)), 1):
                    raise InputError(f"{faults[0]} (too many rows are bad to leave them out)")
                read(sheet)
            break
        except BadRows as error:
            if error.path != path or error.lines <= skip:
                raise InputError(str(error)) from error
            faults.append(error)
            skip |= error.lines
    for fault in faults:
        message = "left out line%s %s, for %s"
        lines = format_names(sorted(fault.lines), most=100)
        logging.getLogger(__name__).info(message, "s" * (len(fault.lines) > 1), lines, fault)
    return skip


@contextmanager
def _quietly() -> Iterator[None]:
    """Only the reading that stands may write notes."""
    logger = logging.getLogger("mlplr")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
