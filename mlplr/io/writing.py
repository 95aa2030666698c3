"""Writing files so that nothing is lost, and so that text stays text in a spreadsheet."""

import csv
import io
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from mlplr.errors import InputError

SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Text that itself starts with apostrophes gains one more, so that reading undoes writing exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DRAFTS: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: the old one stays until the new one is complete."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    _DRAFTS.add(draft)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
            _flush(stream)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if isinstance(error.__cause__, OSError):  # Of another file, which it names already.
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        _discard(draft)


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until all the new ones are on the disk."""
    with ExitStack() as drafts:
        for path, content in contents.items():
            (stream := drafts.enter_context(replacing(path))).write(content)
            _flush(stream)


def discard_drafts() -> None:
    """For a process that must end at once, wherever it is."""
    for draft in list(_DRAFTS):
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _DRAFTS.discard(draft)


def _flush(stream: BinaryIO) -> None:
    """Or a power cut could leave an empty file in the old one's place."""
    stream.flush()
    os.fsync(stream.fileno())


@contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """Add to a file that a run resumes from."""
    try:
        with path.open("ab") as stream:
            yield stream
    except OSError as error:
        reason = f"{error.strerror}; finished rows are kept, and the next run resumes"
        raise OSError(error.errno, reason, str(path)) from error


def expand_home(path: str | Path) -> Path:
    """With a leading ~ expanded. Unlike pathlib's, this leaves a name such as ~$book.xlsx alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def protect_inputs(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that is one of the inputs, or that is named as a spreadsheet."""
    if output and output.suffix.lower() in SPREADSHEETS:
        raise InputError(f"{output}: mlplr writes no spreadsheets, so choose another file name")
    if output and (target := output.resolve()).exists():
        for path in map(expand_home, inputs):
            if path.exists() and path.samefile(target):
                raise InputError(f"{output} is also an input, and would be lost: write elsewhere")


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work, if `replacing` would."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder")


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def unescape_formula(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    """Rows as CSV, with every cell guarded. None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def csv_text(frame: Any, *, header: bool = True) -> str:
    """A DataFrame as guarded CSV, without its index."""
    cells = frame.astype(object).where(frame.notna(), None)
    return csv_lines(chain([frame.columns] * header, cells.itertuples(index=False, name=None)))
