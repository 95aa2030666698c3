"""Write files atomically, and check that an output path is safe to write to."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from mlplr.errors import InputError

SPREADSHEET_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# A draft is the temporary file that `replacing` writes. These are the ones now being written.
_DRAFTS: set[Path] = set()


def check_regular_file(path: Path) -> None:
    """Refuse to write to a folder, a device or the like."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces the file atomically when the block ends.

    The stream writes to a draft in the same folder. If the block fails, the old file is unchanged.
    """
    check_regular_file(path)
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    _DRAFTS.add(draft)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
            _flush_to_disk(stream)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        # An error from a nested `replacing` names its own file already.
        if isinstance(error.__cause__, OSError):
            raise
        # The user knows the file by `path`, not by the name of its draft.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        _discard(draft)


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Write several files, and replace none until all the new ones are on the disk."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stream = stack.enter_context(replacing(path))
            stream.write(content)
            _flush_to_disk(stream)


def discard_temporary_files() -> None:
    """Delete all unfinished drafts, for a process that must exit without its usual clean-up."""
    for draft in list(_DRAFTS):
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _DRAFTS.discard(draft)


def _flush_to_disk(stream: BinaryIO) -> None:
    # Without this, a power cut could leave an empty file in place of the old one.
    stream.flush()
    os.fsync(stream.fileno())


@contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream that appends to a file from which an interrupted run can resume."""
    try:
        with path.open("ab") as stream:
            yield stream
    except OSError as error:
        reason = f"{error.strerror}; finished rows are kept, and the next run resumes"
        raise OSError(error.errno, reason, str(path)) from error


def expand_home(path: str | Path) -> Path:
    """Return the path with a leading ~ replaced by the home folder.

    Unlike `Path.expanduser`, this leaves a name such as ~$book.xlsx alone.
    """
    return Path(os.path.expanduser(path))  # noqa: PTH111


def protect_inputs(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Raise an error if the output is one of the inputs, or has a spreadsheet's file extension."""
    if not output:
        return
    if output.suffix.lower() in SPREADSHEET_SUFFIXES:
        raise InputError(f"{output}: mlplr writes no spreadsheets, so choose another file name")
    target = output.resolve()
    if not target.exists():
        return
    for path in map(expand_home, inputs):
        if path.exists() and path.samefile(target):
            raise InputError(f"{output} is also an input, and would be lost: write elsewhere")


def check_writable(path: Path) -> None:
    """Raise an error now, rather than after the work, if `replacing` could not write this file."""
    # `replacing` creates any missing folders, so the nearest existing one decides.
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder")
