"""Whether a file may be written, which is asked before the work."""

from collections.abc import Iterable
from pathlib import Path

from mlplr.errors import InputError
from mlplr.files import check_writable, protect_inputs
from mlplr.results import holds_results


def check_output(path: Path | None, inputs: Iterable[str | Path]) -> None:
    """Refuse, before the work, an output that cannot be written or that would destroy something."""
    if path:
        protect_inputs(path, inputs)
        check_writable(path)
        if path.is_file() and holds_results(path):
            raise InputError(f"{path} is a results file, and would be lost: write elsewhere")
