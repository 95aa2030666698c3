"""Figures in one style, which give the same bytes from the same input."""

import io
import logging
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mlplr.errors import InputError
from mlplr.io.writing import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing: TypeAlias = Callable[["Figure"], None]

# Okabe and Ito's colours, which survive colour blindness; the markers survive a grey print.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
_MARKERS = "osD^vP*X"
INK = "#222222"
_DPI = 200
_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # a dollar sign in a name is no formula
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "mlplr",
}


def plot_style(series: int) -> dict[str, Any]:
    """The colour and marker of the n-th series."""
    return {"color": _COLOURS[series % len(_COLOURS)], "marker": _MARKERS[series % len(_MARKERS)]}


def figure_format(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in _UNDATED:
        raise InputError(f"{path}: the name of a figure must end in .svg, .pdf or .png")
    return suffix


def is_own_figure(path: Path) -> bool:
    """Return whether a file has the traits that `figure_bytes` gives a figure, in any release.

    They differ from Matplotlib's defaults: no date, and mlplr's fonts, colours or resolution.
    """
    content = path.read_bytes()
    if b"Matplotlib" not in content:
        return False
    if content.startswith(b"%PDF"):
        return b"/CreationDate" not in content and b"/CIDFontType2" in content
    colours = [_COLOURS[0].lower(), INK]  # Every figure has one of these.
    if content.startswith(b"\x89PNG"):
        return _is_own_bitmap(content, colours)
    return b"<dc:date>" not in content and any(colour.encode() in content for colour in colours)


def _is_own_bitmap(content: bytes, colours: list[str]) -> bool:
    from matplotlib.colors import to_rgb
    from matplotlib.image import imread

    dots_per_metre = round(_DPI / 0.0254)
    if b"pHYs" + dots_per_metre.to_bytes(4) not in content:
        return False
    try:
        pixels = imread(io.BytesIO(content))[..., :3]
    except (OSError, SyntaxError):  # Pillow raises either for a damaged file.
        return False
    blue, ink = (np.isclose(pixels, to_rgb(colour), atol=1e-3).all(axis=-1) for colour in colours)
    # The smoothed edges of any black text have a few pixels of that grey, but never a line.
    return bool(blue.any() or (ink.mean(axis=1) > 0.1).any())


def figure_bytes(draw: Drawing, format: str) -> bytes:
    """Letters that the usual font lacks are drawn in another, if the machine has one."""
    content, lacking = _drawn(draw, format, ())
    if lacking and (families := _fonts_with(lacking)):
        content = _drawn(draw, format, families)[0]
    # XML allows no control character.
    return re.sub(rb"[\0-\x08\x0b\x0c\x0e-\x1f]", b" ", content) if format == "svg" else content


def _drawn(draw: Drawing, format: str, families: tuple[str, ...]) -> tuple[bytes, frozenset[str]]:
    from matplotlib import style
    from matplotlib.figure import Figure

    stream, fonts = io.BytesIO(), {"font.family": ["sans-serif", *families]}
    with style.context(["default", _STYLE, fonts]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure(layout="constrained")
        draw(figure)
        figure.savefig(
            stream, format=format, dpi=_DPI, bbox_inches="tight", metadata=_UNDATED[format]
        )
    glyphs = (re.match(r"Glyph (\d+)", str(warning.message)) for warning in caught)
    letters = (chr(int(glyph[1])) for glyph in glyphs if glyph)
    return stream.getvalue(), frozenset(filter(str.isprintable, letters))


@cache
def _fonts_with(letters: frozenset[str]) -> tuple[str, ...]:
    from matplotlib import font_manager

    families, left = [], set(letters)
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(RuntimeError, OSError, NotImplementedError):  # A font that is no outline.
            font = font_manager.get_font(path)
            if found := {letter for letter in left if font.get_char_index(ord(letter))}:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                left -= found
    if left:
        _say_once("no font here has some letters of the names in a figure: install one that has")
    return tuple(families)


@cache
def _say_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def save_figure(draw: Drawing, path: Path) -> None:
    content = figure_bytes(draw, figure_format(path))
    with replacing(path) as stream:
        stream.write(content)
