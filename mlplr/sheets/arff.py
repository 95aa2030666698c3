"""WEKA's ARFF, and WEKA-LR's xarff, which adds `@attribute L RANKING {a,b,c}`."""

import re
from pathlib import Path

from mlplr.errors import InputError
from mlplr.sheets.cells import clean
from mlplr.sheets.records import Records
from mlplr.sheets.sheet import Declared, Sheet, rectangular

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\w*)\s*(?:\{{(.*)\}})?", re.I)
_VALUE = re.compile(rf",\s*+((?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*+)")


def is_arff(lines: list[str]) -> bool:
    first = next(filter(None, map(_statement, lines)), "")
    return bool(re.match(r"@(relation|attribute)\s", first, re.IGNORECASE))


def read_arff(path: Path, lines: list[str], decimal: str | None) -> Sheet:
    names: list[str] = []
    declared = Declared()
    for number, line in enumerate(map(_statement, lines), start=1):
        if line.lower().startswith("@data"):
            records = _records(path, [_statement(row) for row in lines[number:]], number + 1)
            return rectangular(Sheet(records, names, decimal=decimal, declared=declared))
        if attribute := _ATTRIBUTE.match(line):
            name, kind, values = attribute.groups("")
            if kind.lower() == "ranking":
                declared.rankings[len(names)] = list(filter(None, map(clean, _values(values))))
            elif kind.lower() in ("numeric", "real", "integer"):
                declared.numeric.add(len(names))
            else:
                declared.text.add(len(names))
            names.append(clean(_unquoted(name)))
        elif line and not line.lower().startswith("@relation"):
            raise InputError(f"{path}, line {number}: expected @attribute NAME TYPE, or @data")
    raise InputError(f"{path} has no @data line: check that it was saved or copied whole")


def _records(path: Path, lines: list[str], start: int) -> Records:
    for number, line in enumerate(lines, start):
        if line.startswith("{"):
            raise InputError(f"{path}, line {number} is sparse ARFF: save it with every value")
    if any("'" in line or '"' in line for line in lines):
        return Records.of_cells(path, enumerate(map(_values, lines), start), ",")
    return Records.of_lines(path, lines, ",", start)


def _statement(line: str) -> str:
    line = line.strip()
    return "" if line.startswith("%") else line


def _values(line: str) -> list[str]:
    return [_unquoted(value) for value in _VALUE.findall(f",{line}")]


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value
