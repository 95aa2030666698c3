"""Save reports and figures, replacing mlplr's own earlier ones and no other file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mlplr.io.writing import replace_together
from mlplr.outputs.kinds import OutputKind
from mlplr.outputs.protection import check_output
from mlplr.report.recognition import files_listed_in, is_own_figure, is_own_report_file

PAGE = "index.html"
FIGURE = OutputKind("a figure that mlplr drew", is_own_figure)
_REPORT_FILE = OutputKind("part of a report that mlplr wrote", is_own_report_file)


def save_report(
    files: Mapping[str, bytes], folder: Path, inputs: Sequence[Path], *, overwrite: bool
) -> None:
    """Write a report's files, and delete those of an earlier report that this one lacks.

    `files` holds each file's content by name. `inputs` are never replaced, even with `overwrite`.
    """
    for name in files:
        check_output(folder / name, inputs, _REPORT_FILE, overwrite)
    earlier_names = files_listed_in(folder / PAGE)
    replace_together({folder / name: content for name, content in files.items()})
    for path in folder.iterdir():
        is_stale = path.name in earlier_names and path.name not in files
        if is_stale and path.is_file() and is_own_report_file(path):
            path.unlink()
