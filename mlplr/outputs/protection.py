"""Check, before a command starts its work, that its output would not overwrite a user's data.

A command replaces only an empty file, or mlplr's own output of the same kind.
"""

from collections.abc import Iterable
from pathlib import Path

from mlplr.errors import InputError
from mlplr.io.writing import check_writable, protect_inputs
from mlplr.outputs.kinds import OutputKind
from mlplr.results.reading import holds_results


def check_output(
    path: Path | None,
    inputs: Iterable[str | Path],
    kind: OutputKind,
    overwrite: bool | None = None,
) -> None:
    """Raise an error if `path` cannot be written, or holds something that must not be replaced.

    An input of the command and a results file are never replaced. Any other file that is not of
    this `kind` is replaced only with `overwrite`, which is the value of the --overwrite flag. None
    means that there is no such flag, so that the error does not suggest it.
    """
    if path is None:
        return
    protect_inputs(path, inputs)
    check_writable(path)
    target = path.resolve()
    if not target.is_file() or target.stat().st_size == 0:
        return
    if holds_results(target):
        raise InputError(f"{path} is a results file, and would be lost: write elsewhere")
    if overwrite or kind.recognises(target):
        return
    cure = "delete it first" if overwrite is None else "pass --overwrite to replace it"
    raise InputError(f"{path} is not {kind.name}, and would be lost: write elsewhere, or {cure}")
