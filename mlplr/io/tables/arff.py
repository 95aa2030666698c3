"""Read WEKA's ARFF format, and WEKA-LR's xarff, which adds `@attribute L RANKING {a,b,c}`.

In ARFF, an attribute is any column, whether a feature or the target. A nominal attribute is a
categorical column, which lists its values in place of a type. A % starts a comment.
"""

import logging
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlplr._names import format_names
from mlplr.errors import BadRows, InputError
from mlplr.io.tables.cells import clean, to_number
from mlplr.io.tables.declared import Declared
from mlplr.io.tables.java_dates import JavaDateFormat
from mlplr.io.tables.records import Records
from mlplr.io.tables.shape import make_rectangular
from mlplr.io.tables.sheet import Sheet

WEIGHT_COLUMN = "{weight}"  # the last column of a file whose rows have sample weights

# In these patterns, *+ never backtracks, which keeps them fast on very long lines.
# Text in single or double quotes, within which a backslash escapes the next character.
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ATTRIBUTE_TYPE = re.compile(
    r"(\w*)"  # the type's name, which a nominal attribute lacks,
    r"\s*(?:\{(.*)\}|(.*))"  # and either the values in braces or a date format
)
_HEADER_START = re.compile(r"@(relation|attribute)\s", re.IGNORECASE)
# A comma and the value after it, which is either quoted as a whole or runs to the next comma.
_COMMA_AND_VALUE = re.compile(rf",\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*+)")
# A quoted value, or one that runs to the next comma or space.
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
# All before the first % outside quotes. A quote opens only at a value's start, so not in O'Neill.
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_NUMBER_IN_BRACES = r"\{\s*([\d.eE+-]+)\s*\}"
# A sample weight, such as {0.5}, after the last value of a row.
_WEIGHT = re.compile(rf"(?:(?<=[^\s,])[\s,]++|(?<=[}}'\"])){_NUMBER_IN_BRACES}$")
# An attribute's weight follows its type. With nothing before it, {1} is a nominal type.
_ATTRIBUTE_WEIGHT = re.compile(rf"(?<=\S)\s*+{_NUMBER_IN_BRACES}$")
# A row without a space, a comment, a quote or a brace can simply be split at its commas.
_SPECIAL_CHARACTER = re.compile(r"""[\s%'"{]""")
_BACKSLASH_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_CHARACTERS = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC_TYPES = ("numeric", "real", "integer", "date")
_MISSING_VALUES = ("?", "")
_DATE_ZERO = "1970-01-01T00:00:00"  # WEKA counts time from here.


class _Attribute(NamedTuple):
    """What an `@attribute` line declares about a column."""

    name: str
    type: str  # in lower case, and empty for a nominal attribute
    values: list[str]  # the categories of a nominal attribute, or the labels of a ranking
    date_format: JavaDateFormat | None

    @property
    def is_nominal(self) -> bool:
        return not self.type and bool(self.values)


def is_arff(lines: list[str]) -> bool:
    """Tell whether the first line that is neither empty nor a comment starts an ARFF header."""
    for line in lines:
        content = _strip_comment(line)
        if content:
            return bool(_HEADER_START.match(content))
    return False


def read_arff(
    path: Path,
    lines: list[str],
    decimal: str | None,
    named_formats: tuple[str, ...],
    skip: Collection[int],
) -> Sheet:
    """Return the table in the lines of an ARFF file. The options are those of `read_sheet`.

    If some row has a sample weight other than 1, all the weights follow in `WEIGHT_COLUMN`.
    """
    attributes, n_header_lines = _parse_header(path, lines)
    data_lines = [
        (line_number, line.strip())
        for line_number, line in enumerate(lines[n_header_lines:], start=n_header_lines + 1)
        if line_number not in skip
    ]
    numbered_rows = (
        (line_number, _parse_row(path, line_number, line, attributes))
        for line_number, line in data_lines
    )
    records = Records.from_cells(path, numbered_rows, file_separator=",")
    names = [attribute.name for attribute in attributes]
    declared = _declared_types(attributes)
    sheet = Sheet(records, names, decimal=decimal, declared=declared, named_formats=named_formats)
    make_rectangular(sheet)
    weights = _find_weights(data_lines)
    if weights:
        sheet = with_weights(sheet, weights)
    for column, attribute in enumerate(attributes):
        if attribute.is_nominal:
            _log_undeclared_value(sheet, column, attribute.values)
    return sheet


def _parse_header(path: Path, lines: list[str]) -> tuple[list[_Attribute], int]:
    """Return the attributes, and the number of lines up to and including `@data`."""
    attributes: list[_Attribute] = []
    for line_number, line in enumerate(lines, start=1):
        content = _strip_comment(line)
        if not content or content.lower().startswith("@relation"):
            continue
        if content.lower().startswith("@data"):
            return attributes, line_number
        attribute = _parse_attribute(content)
        if attribute is None or attribute.type == "relational":
            raise InputError(
                f"{path}, line {line_number}: expected @data, or @attribute with a name and a "
                "type that is not relational"
            )
        attributes.append(attribute)
    raise InputError(f"{path} has no @data line: check that it was saved or copied whole")


def _parse_attribute(line: str) -> _Attribute | None:
    match = _ATTRIBUTE.match(line)
    if not match:
        return None
    name, declaration = match.groups()
    # No method weights its features, so an attribute's weight is dropped.
    declaration = _ATTRIBUTE_WEIGHT.sub("", declaration)
    type_name, value_list, date_pattern = _ATTRIBUTE_TYPE.findall(declaration)[0]
    type_name = type_name.lower()
    raw_values = _split_at_commas(value_list) if "," in value_list else _TOKEN.findall(value_list)
    values = [clean(_unquote(value)) for value in raw_values if value.strip()]
    date_format = None
    if type_name == "date" and _unquote(date_pattern):
        date_format = JavaDateFormat(_unquote(date_pattern))
    return _Attribute(clean(_unquote(name)), type_name, values, date_format)


def _declared_types(attributes: list[_Attribute]) -> Declared:
    declared = Declared()
    for column, attribute in enumerate(attributes):
        if attribute.type == "ranking":
            declared.rankings[column] = attribute.values
        elif attribute.type in _NUMERIC_TYPES:
            declared.numeric.add(column)
        else:
            declared.text.add(column)
        if attribute.date_format:
            declared.date_formats[column] = attribute.date_format
    return declared


def _find_weights(data_lines: list[tuple[int, str]]) -> dict[int, str]:
    """Return the sample weights other than 1, by line number."""
    weights = {}
    for line_number, line in data_lines:
        if "{" not in line:
            continue
        match = _WEIGHT.search(_strip_comment(line))
        if match and to_number(match[1], ".") != 1:
            weights[line_number] = match[1]
    return weights


def with_weights(sheet: Sheet, weights: dict[int, str]) -> Sheet:
    """Return the sheet with a last column of these weights. A row that has none weighs 1."""
    records = sheet.records
    rows = [
        row + records.separator + weights.get(line_number, "1")
        for row, line_number in zip(records.rows, records.lines, strict=True)
    ]
    numeric_columns = {*sheet.declared.numeric, len(sheet.names)}
    return replace(
        sheet,
        records=replace(records, rows=rows),
        names=[*sheet.names, WEIGHT_COLUMN],
        declared=replace(sheet.declared, numeric=numeric_columns),
    )


def _parse_row(path: Path, line_number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    """Return the cells of a line of data, with dates in ISO 8601. A comment has no cells."""
    if _SPECIAL_CHARACTER.search(line):
        content = _WEIGHT.sub("", _strip_comment(line))
        if not content:
            return []
        if content.startswith("{"):
            cells = _parse_sparse_row(path, line_number, content, attributes)
        else:
            cells = _parse_dense_row(line, content, len(attributes))
    else:
        cells = line.split(",")
    for column, attribute in enumerate(attributes[: len(cells)]):
        if attribute.date_format and cells[column] not in (*_MISSING_VALUES, _DATE_ZERO):
            cells[column] = _to_iso_date(path, line_number, cells[column], attribute.date_format)
    return cells


def _parse_dense_row(line: str, content: str, n_columns: int) -> list[str]:
    """Return the cells of a row that lists all its values.

    `content` is the `line` without its comment and weight. Programs differ in how they write
    ARFF, so take the first way of splitting that gives a value for each column.
    """
    possible_splits = [
        _split_at_commas(content),  # Some programs leave a space in a value unquoted.
        _TOKEN.findall(content),  # WEKA separates values at spaces too.
        _split_at_commas(_WEIGHT.sub("", line)),  # Some programs leave a % in a value unquoted.
    ]
    complete_splits = (values for values in possible_splits if len(values) == n_columns)
    values = next(complete_splits, possible_splits[0])
    return [_unquote(value) for value in values]


def _parse_sparse_row(
    path: Path, line_number: int, content: str, attributes: list[_Attribute]
) -> list[str]:
    """Return all the cells of a row that is written as {index value, index value}."""
    tokens = _TOKEN.findall(content.strip("{}"))
    indices = tokens[0::2]
    values = tokens[1::2]
    are_valid = all(index.isdecimal() and int(index) < len(attributes) for index in indices)
    if len(indices) != len(values) or not are_valid:
        message = f"{path}, line {line_number}: write a sparse row as {{index value, index value}}"
        raise BadRows(message, path, [line_number], malformed=True)
    cells = [_omitted_value(attribute) for attribute in attributes]
    for index, value in zip(indices, values, strict=True):
        cells[int(index)] = _unquote(value)
    return cells


def _omitted_value(attribute: _Attribute) -> str:
    """Return the value of a column that a sparse row leaves out."""
    if attribute.is_nominal:
        return attribute.values[0]
    if attribute.type == "ranking":  # A ranking has no default, and so is missing.
        return "?"
    return _DATE_ZERO if attribute.type == "date" else "0"


def _to_iso_date(path: Path, line_number: int, cell: str, date_format: JavaDateFormat) -> str:
    try:
        return date_format.parse(cell).isoformat()
    except ValueError as error:
        raise InputError(
            f"{path}, line {line_number}: {cell!r} cannot be read as {date_format.pattern}: write "
            "dates as 2024-01-31, and declare no format"
        ) from error


def _log_undeclared_value(sheet: Sheet, column: int, declared_values: list[str]) -> None:
    """Log the first value of a nominal column that its `@attribute` line does not list."""
    values = sheet.values(column)
    for code, value in enumerate(values):
        if value not in _MISSING_VALUES and value not in declared_values:
            message = "%s: %r is not among the declared %s, and is read as a value of its own"
            place = sheet.place_of_value(column, code)
            logging.getLogger(__name__).info(message, place, value, format_names(declared_values))
            return


def _split_at_commas(text: str) -> list[str]:
    """Split at the commas outside quotes. The values keep their quotes."""
    return _COMMA_AND_VALUE.findall(f",{text}")


def _strip_comment(line: str) -> str:
    """Return the line without its comment and its outer spaces."""
    if "%" in line:
        before_comment = _BEFORE_COMMENT.match(line)
        if before_comment:
            line = before_comment[0]
    return line.strip()


def _unquote(value: str) -> str:
    """Return the value without its quotes, and with its backslash escapes resolved."""
    value = value.strip()
    if not re.fullmatch(_QUOTED, value):
        return value
    text = value[1:-1]
    if text == "?":  # Only an unquoted ? is a missing value, so this one must stay different.
        return "'?'"
    return _BACKSLASH_ESCAPE.sub(lambda match: _ESCAPED_CHARACTERS.get(match[1], match[1]), text)
