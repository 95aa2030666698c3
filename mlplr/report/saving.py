"""Saving figures and reports over mlplr's own earlier ones, and over no other file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlplr.io.writing import replace_together
from mlplr.outputs.kinds import OutputKind
from mlplr.outputs.protection import check_output
from mlplr.report.canvas import is_own_figure
from mlplr.report.latex import FIRST_LINE

PAGE = "index.html"
_FOOTER = re.compile(rb"<footer>Made by mlplr \S+ Beside this page: ([^<]*)\.</footer>")


def save_report(
    files: Mapping[str, bytes], folder: Path, inputs: Sequence[Path], *, overwrite: bool
) -> None:
    """Write a report's files, and delete those of an earlier report that this one lacks."""
    for name in files:
        check_output(folder / name, inputs, _REPORT_FILE, overwrite)
    earlier = _listed_beside(folder / PAGE)
    replace_together({folder / name: content for name, content in files.items()})
    for path in folder.iterdir():
        is_stale = path.name in earlier and path.name not in files
        if is_stale and path.is_file() and _is_report_file(path):
            path.unlink()


def _listed_beside(page: Path) -> list[str]:
    """Return the files that a report's page names in its footer; none for any other file."""
    footer = _FOOTER.search(page.read_bytes()) if page.is_file() else None
    return footer[1].decode(errors="replace").split(", ") if footer else []


def _is_report_file(path: Path) -> bool:
    if path.suffix == ".html":
        return bool(_listed_beside(path))
    if path.suffix == ".tex":
        return path.read_bytes().startswith(FIRST_LINE.encode())
    return is_own_figure(path)


FIGURE = OutputKind("a figure that mlplr drew", is_own_figure)
_REPORT_FILE = OutputKind("part of a report that mlplr wrote", _is_report_file)
