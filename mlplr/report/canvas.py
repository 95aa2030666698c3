"""Render Matplotlib figures in one style, and so that the same input gives the same bytes.

`mlplr.report.recognition` knows mlplr's figures by this style: by the colours `BLUE` and `INK`, the
resolution, the type of font and the lack of a date. A change to those needs a change there.
"""

import io
import logging
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mlplr.errors import InputError
from mlplr.io.writing import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing: TypeAlias = Callable[["Figure"], None]  # a function that draws on an empty figure

BLUE = "#0072B2"
INK = "#222222"  # nearly black
DPI = 200
# Okabe and Ito's colour-blind-safe palette. The markers tell series apart in greyscale.
_COLOURS = [BLUE, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
_MARKERS = "osD^vP*X"
# Each supported format, with the metadata that keeps the date out of its files.
_METADATA_BY_FORMAT: dict[str, dict[str, None]] = {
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
    "text.parse_math": False,  # A dollar sign in a name starts no formula.
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3 fonts.
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "mlplr",  # Otherwise the ids of elements are random.
}
# The control characters other than tab, line feed and carriage return.
_FORBIDDEN_IN_XML = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
# Matplotlib warns "Glyph 27700 (...) missing from font(s)", with the character's code point.
_MISSING_GLYPH = re.compile(r"Glyph (\d+)")


def plot_style(series: int) -> dict[str, Any]:
    """Return the colour and the marker of the series with this index, as keywords of `plot`."""
    return {"color": _COLOURS[series % len(_COLOURS)], "marker": _MARKERS[series % len(_MARKERS)]}


def check_figure_format(path: Path) -> str:
    """Return "svg", "pdf" or "png" from a file's suffix, and refuse any other."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in _METADATA_BY_FORMAT:
        raise InputError(f"{path}: the name of a figure must end in .svg, .pdf or .png")
    return suffix


def save_figure(draw: Drawing, path: Path) -> None:
    """Draw a figure into a file, in the format that its suffix names."""
    content = figure_bytes(draw, check_figure_format(path))
    with replacing(path) as stream:
        stream.write(content)


def figure_bytes(draw: Drawing, format: str) -> bytes:
    """Return the content of a figure's file.

    Characters that the default font lacks are drawn in another, if the machine has one.
    """
    content, missing_characters = _render(draw, format, fallback_fonts=())
    if missing_characters:
        fallback_fonts = _find_fonts_with(missing_characters)
        if fallback_fonts:
            content, _ = _render(draw, format, fallback_fonts)
    if format == "svg":
        return _FORBIDDEN_IN_XML.sub(b" ", content)
    return content


def _render(
    draw: Drawing, format: str, fallback_fonts: tuple[str, ...]
) -> tuple[bytes, frozenset[str]]:
    """Return the content of a figure's file, and the characters that its fonts lack."""
    from matplotlib import style
    from matplotlib.figure import Figure

    stream = io.BytesIO()
    fonts = {"font.family": ["sans-serif", *fallback_fonts]}
    metadata = _METADATA_BY_FORMAT[format]
    with style.context(["default", _STYLE, fonts]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure(layout="constrained")
        draw(figure)
        figure.savefig(stream, format=format, dpi=DPI, bbox_inches="tight", metadata=metadata)
    return stream.getvalue(), _missing_characters(caught)


def _missing_characters(caught: list[warnings.WarningMessage]) -> frozenset[str]:
    characters = []
    for warning in caught:
        match = _MISSING_GLYPH.match(str(warning.message))
        if match:
            characters.append(chr(int(match[1])))
    return frozenset(character for character in characters if character.isprintable())


@cache
def _find_fonts_with(characters: frozenset[str]) -> tuple[str, ...]:
    """Register system fonts that have these characters with Matplotlib, and return their names."""
    from matplotlib import font_manager

    families = []
    missing = set(characters)
    for path in sorted(font_manager.findSystemFonts()):
        # Matplotlib raises one of these for a font that is not made of outlines.
        with suppress(RuntimeError, OSError, NotImplementedError):
            font = font_manager.get_font(path)
            covered = {character for character in missing if font.get_char_index(ord(character))}
            if covered:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= covered
    if missing:
        _warn_once("no font here has some letters of the names in a figure: install one that has")
    return tuple(families)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
