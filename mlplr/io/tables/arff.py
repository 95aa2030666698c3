"""WEKA's ARFF, and WEKA-LR's xarff, which adds `@attribute L RANKING {a,b,c}`."""

import logging
import re
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mlplr.errors import BadRows, InputError, format_names
from mlplr.io.tables.cells import clean
from mlplr.io.tables.records import Records
from mlplr.io.tables.sheet import Declared, Sheet, rectangular

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\w*)\s*(?:\{{(.*)\}}|(.*))", re.I)
_BETWEEN_COMMAS = re.compile(rf",\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_WEIGHT = re.compile(r"(?<=\S)[\s,]+\{\s*[\d.eE+-]+\s*\}$")
_WEIGHT_OF_ONE = re.compile(r"\{\s*1(\.0*)?\s*\}")
_SPECIAL = re.compile(r"""[\s%'"{]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d"}
_JAVA_DATES |= {"HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "'": ""}


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: list[str]  # those of a nominal attribute or a ranking
    date_format: str


def is_arff(lines: list[str]) -> bool:
    first = next(filter(None, map(_statement, lines)), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def read_arff(path: Path, lines: list[str], decimal: str | None, skip: Collection[int]) -> Sheet:
    attributes, start = _header(path, lines)
    declared = Declared()
    for column, attribute in enumerate(attributes):
        if attribute.kind == "ranking":
            declared.rankings[column] = attribute.values
        elif attribute.kind in ("numeric", "real", "integer", "date"):
            declared.numeric.add(column)
        else:
            declared.text.add(column)
    data = [(n, line.strip()) for n, line in enumerate(lines[start:], start + 1) if n not in skip]
    weights = [_WEIGHT.search(_statement(line)) for _, line in data if "{" in line]
    declared.has_weights = any(not _WEIGHT_OF_ONE.search(found[0]) for found in weights if found)
    rows = ((number, _row(path, number, line, attributes)) for number, line in data)
    names = [attribute.name for attribute in attributes]
    sheet = rectangular(
        Sheet(Records.of_cells(path, rows, ","), names, True, decimal, None, declared)
    )
    for column, attribute in enumerate(attributes):
        if attribute.kind == "" and attribute.values:
            _check_nominal(sheet, column, attribute.values)
    return sheet


def _header(path: Path, lines: list[str]) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the line `@data`."""
    attributes: list[_Attribute] = []
    for number, line in enumerate(map(_statement, lines), start=1):
        if line.lower().startswith("@data"):
            return attributes, number
        if (found := _ATTRIBUTE.match(line)) and found[2].lower() != "relational":
            name, kind, values, rest = found.groups("")
            words = (
                _BETWEEN_COMMAS.findall(f",{values}") if "," in values else _WORD.findall(values)
            )
            listed = [clean(_unquoted(word)) for word in words if word.strip()]
            attributes.append(
                _Attribute(clean(_unquoted(name)), kind.lower(), listed, _unquoted(rest))
            )
        elif line and not line.lower().startswith("@relation"):
            raise InputError(
                f"{path}, line {number}: expected @data, or @attribute with a name and a type that "
                "is not relational"
            )
    raise InputError(f"{path} has no @data line: check that it was saved or copied whole")


def _row(path: Path, number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    if not _SPECIAL.search(line):
        cells = line.split(",")
    elif not (statement := _WEIGHT.sub("", _statement(line))):
        return []
    elif statement.startswith("{"):
        cells = _sparse(path, number, statement, attributes)
    else:
        # WEKA parts values at spaces too. Other writers leave a space or a % in one unquoted.
        readings = [_BETWEEN_COMMAS.findall(f",{statement}"), _WORD.findall(statement)]
        readings.append(_BETWEEN_COMMAS.findall(f",{line}"))
        words = next((each for each in readings if len(each) == len(attributes)), readings[0])
        cells = list(map(_unquoted, words))
    for column, attribute in enumerate(attributes[: len(cells)]):
        if attribute.date_format and attribute.kind == "date" and cells[column] not in ("?", ""):
            cells[column] = _iso(path, number, cells[column], attribute.date_format)
    return cells


def _sparse(path: Path, number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    """What a row leaves out is 0, or the first of the declared values."""
    cells = [
        a.values[0] if a.values and not a.kind else "?" if a.values else "0" for a in attributes
    ]
    words = _WORD.findall(line.strip("{}"))
    indices = [int(word) if word.isdecimal() else len(cells) for word in words[::2]]
    if len(words) % 2 or any(index >= len(cells) for index in indices):
        message = f"{path}, line {number}: write a sparse row as {{index value, index value}}"
        raise BadRows(message, path, [number], spoilt=True)
    for index, word in zip(indices, words[1::2], strict=True):
        cells[index] = _unquoted(word)
    return cells


def _iso(path: Path, number: int, cell: str, java_format: str) -> str:
    pattern = re.sub("|".join(_JAVA_DATES), lambda part: _JAVA_DATES[part[0]], java_format)
    try:
        return datetime.strptime(cell, pattern).isoformat()
    except ValueError as error:
        raise InputError(
            f"{path}, line {number}: {cell!r} cannot be read as {java_format}: write dates as "
            "2024-01-31, and declare no format"
        ) from error


def _check_nominal(sheet: Sheet, column: int, values: list[str]) -> None:
    codes, words = sheet.distinct(column)
    if odd := [code for code, word in enumerate(words) if word not in ("?", "", *values)]:
        place = sheet.place(int((codes == odd[0]).argmax()), column)
        message = "%s: %r is not among the declared %s, and is read as a value of its own"
        logging.getLogger(__name__).info(message, place, words[odd[0]], format_names(values))


def _statement(line: str) -> str:
    """A line without its comment."""
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (before[0] if before else line).strip()


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value := value.strip()):
        return value
    if value[1:-1] == "?":  # Only a bare one is a gap.
        return "'?'"
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
