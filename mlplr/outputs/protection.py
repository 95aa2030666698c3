"""Refuse, before the work starts, an output file that would destroy something.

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
    """Refuse an output that cannot be written, or that would destroy something.

    `overwrite` is the flag of that name, or None if the output has no such flag.
    """
    if path is None:
        return
    protect_inputs(path, inputs)
    check_writable(path)
    target = path.resolve()
    if not target.is_file() or not target.stat().st_size:
        return
    if holds_results(target):
        raise InputError(f"{path} is a results file, and would be lost: write elsewhere")
    if overwrite or kind.recognises(target):
        return
    cure = "delete it first" if overwrite is None else "pass --overwrite to replace it"
    raise InputError(f"{path} is not {kind.name}, and would be lost: write elsewhere, or {cure}")
