"""Recognise the figures and reports that any release of mlplr wrote, and so may overwrite."""

import io
import re
from pathlib import Path

import numpy as np

from mlplr.report.canvas import BLUE, DPI, INK
from mlplr.report.latex import FIRST_LINE

# The footer of page.html. The pattern captures the names of the report's other files.
_FOOTER = re.compile(rb"<footer>Made by mlplr \S+ Beside this page: ([^<]*)\.</footer>")
_METRES_PER_INCH = 0.0254
_MIN_LINE_LENGTH = 0.1  # as a fraction of the image's width


def is_own_report_file(path: Path) -> bool:
    """Return whether a file is the page, a LaTeX table or a figure of one of mlplr's reports."""
    if path.suffix == ".html":
        return bool(files_listed_in(path))
    if path.suffix == ".tex":
        return path.read_bytes().startswith(FIRST_LINE.encode())
    return is_own_figure(path)


def files_listed_in(page: Path) -> list[str]:
    """Return the file names in the footer of a report's page, and none for any other file."""
    if not page.is_file():
        return []
    footer = _FOOTER.search(page.read_bytes())
    if footer is None:
        return []
    return footer[1].decode(errors="replace").split(", ")


def is_own_figure(path: Path) -> bool:
    """Return whether a file has the traits that `mlplr.report.canvas` gives a figure.

    They differ from Matplotlib's defaults: no date, and mlplr's fonts, colours or resolution.
    Every figure uses the colour `BLUE` or `INK`.
    """
    content = path.read_bytes()
    if b"Matplotlib" not in content:
        return False
    if content.startswith(b"%PDF"):
        return _is_own_pdf(content)
    if content.startswith(b"\x89PNG"):
        return _is_own_png(content)
    return _is_own_svg(content)


def _is_own_pdf(content: bytes) -> bool:
    has_date = b"/CreationDate" in content
    has_truetype_font = b"/CIDFontType2" in content
    return has_truetype_font and not has_date


def _is_own_svg(content: bytes) -> bool:
    has_date = b"<dc:date>" in content
    has_own_colour = any(colour.lower().encode() in content for colour in (BLUE, INK))
    return has_own_colour and not has_date


def _is_own_png(content: bytes) -> bool:
    from matplotlib.colors import to_rgb
    from matplotlib.image import imread

    # A PNG file gives its resolution in the chunk `pHYs`.
    dots_per_metre = round(DPI / _METRES_PER_INCH)
    if b"pHYs" + dots_per_metre.to_bytes(4) not in content:
        return False
    try:
        pixels = imread(io.BytesIO(content))[..., :3]  # of shape (height, width, 3), without alpha
    except (OSError, SyntaxError):  # Pillow raises either for a damaged file.
        return False
    is_blue = np.isclose(pixels, to_rgb(BLUE), atol=1e-3).all(axis=-1)
    is_ink = np.isclose(pixels, to_rgb(INK), atol=1e-3).all(axis=-1)
    # Any anti-aliased black text has a few pixels of the grey `INK`, so require a horizontal line.
    has_ink_line = (is_ink.mean(axis=1) > _MIN_LINE_LENGTH).any()
    return bool(is_blue.any() or has_ink_line)
