"""Parse rankings that a program wrote as lists, such as `["c", "a", "b"]`, best label first.

A list within the list is a tie. A number is a label's name, and not a position.
"""

import ast
import json
import math
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from unicodedata import normalize

from mlplr._names import excerpt
from mlplr.datasets.from_table.labels import MAX_SAMPLED_CELLS
from mlplr.errors import InputError
from mlplr.io.tables import is_missing
from mlplr.rankings.notation import positions_of_groups

_PYTHON_ITEM = re.compile(
    r"""
    (?P<numpy> np\.\w+\( )?           # NumPy 2 writes np.int64(3) for 3.
    (?P<literal>
        ' (?: [^'\\] | \\. )*+ '
      | " (?: [^"\\] | \\. )*+ "
      | [\d.]++
      | nan
    )
    (?(numpy) \) )
    \s*+ ,?
    """,
    re.VERBOSE,
)
_UNQUOTED_LIST = re.compile(r"\[(?P<items>[^\[\]]*)\]")  # [c, a, b]
# What `json.loads` and `ast.literal_eval` raise on text that is malformed or nested too deeply.
_PARSER_ERRORS = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def are_lists(cells: list[str], separator: str | None) -> bool:
    """Return whether most cells are lists, and some list has several items.

    Lists of one item prove nothing, since a label may have a name such as `[Pd]`.
    """
    sample = [cell for cell in cells[:MAX_SAMPLED_CELLS] if not is_missing(cell)]
    loaded = [_load_list(cell, separator) for cell in sample]
    lengths = [len(items) for items in loaded if items is not None]
    return len(lengths) >= len(sample) / 2 and max(lengths, default=0) > 1


def parse_list(
    cell: str, separator: str | None, is_marker: Callable[[str], bool]
) -> dict[str, int]:
    """Return the position of each label in a list. Nulls and markers are left out."""
    items = _load_list(cell, separator)
    if items is None:
        raise InputError(f'{excerpt(cell)} is not a list, as the others are: write ["a", "b"]')
    groups = []
    for item in items:
        tied_items = item if isinstance(item, list | tuple) else [item]
        names = [_label_name(tied_item) for tied_item in tied_items]
        groups.append([name for name in names if name and not is_marker(name)])
    return positions_of_groups(groups)


def _load_list(cell: str, separator: str | None) -> list[object] | None:
    """Return the items of a list as JSON or Python writes it, or without quotes. Else None."""
    if not cell.startswith(("[", "(")):
        return None
    for load in (json.loads, _load_python):
        with suppress(*_PARSER_ERRORS):
            items = load(cell)
            return list(items) if isinstance(items, list | tuple) else None
    unquoted = _UNQUOTED_LIST.fullmatch(cell)
    if not unquoted:
        return None
    names = [name.strip() for name in unquoted["items"].split(separator or ",")]
    has_stray_quote = any(name.startswith(("'", '"')) for name in names)
    return None if has_stray_quote else [name for name in names if name not in ("null", "nan")]


def _load_python(cell: str) -> object:
    # NumPy prints an array without commas, and Python would read ['a' 'b'] as ['ab'].
    with_commas = _PYTHON_ITEM.sub(_literal_and_comma, cell)
    with warnings.catch_warnings(action="ignore"):  # Python warns of an escape such as \d.
        return ast.literal_eval(with_commas)


def _literal_and_comma(item: re.Match[str]) -> str:
    return "None," if item["literal"] == "nan" else item["literal"] + ","


def _label_name(item: object) -> str:
    """Return an item as text, which is empty for a null."""
    if isinstance(item, str):
        return normalize("NFC", item.strip())
    if item is None:
        return ""
    if isinstance(item, float):
        return "" if math.isnan(item) else str(item).removesuffix(".0")
    if isinstance(item, int):
        return str(item)
    raise InputError(
        f"{excerpt(str(item))} is not a label: list names or numbers, with a tie as in "
        '["a", ["b", "c"]]'
    )
